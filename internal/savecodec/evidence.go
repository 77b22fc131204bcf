package savecodec

import (
	"fmt"
	"maps"
	"slices"
)

// A release that has retired a migration does not know of it, so the rows that it makes have no record of it. Nor have
// the rows from before the migration. This file tells the two apart by their fields.

// A verdict says on which side of a migration a row lies.
type verdict int

// Where later stages give different verdicts, the greater constant counts.
const (
	beforeMigration verdict = iota
	eitherSide
	afterMigration
)

// evidence is what is known of one row of a section.
type evidence struct {
	section *savedSection
	id      uint64
	// stages has each stage that can hold the section.
	stages []*candidate
	// carried has the saved fields that the writer did not declare. Those that this row has no value for are also absent.
	carried, absent map[*shape]bool
}

func newEvidence(s *savedSection, id uint64, stages []*candidate) *evidence {
	e := &evidence{section: s, id: id, stages: stages, carried: map[*shape]bool{}, absent: map[*shape]bool{}}
	if s.history == nil {
		return e
	}
	for path, below := range s.history.Carried {
		f := s.shape.fieldAt(path)
		if f == nil {
			continue
		}
		f.shape.addAll(e.carried)
		if id >= below {
			f.shape.addAll(e.absent)
		}
	}
	return e
}

// judge returns the verdict on a migration that the row has no record of. A save with no history is older than every
// release that writes one, so it is never from a release that was rolled back.
func (e *evidence) judge(t *Type, old *candidate) verdict {
	h := e.section.history
	if h == nil || old.stage.isCurrent() || h.wasWrittenBy(old.stage) || e.hadEarlierMigration(t, old.stage) {
		return beforeMigration
	}
	result := beforeMigration
	for _, later := range e.stages {
		if old.stage.leadsTo(later.stage) {
			result = max(result, e.compare(old, later))
		}
	}
	return result
}

// hadEarlierMigration reports whether the row is past a migration that leads to a stage. A chain is retired from its
// start, so the release that had that migration had not retired this stage's.
func (e *evidence) hadEarlierMigration(t *Type, old *stage) bool {
	return slices.ContainsFunc(t.migrations, func(m *stage) bool { return m.leadsTo(old) && e.id < e.section.history.Past[m.id] })
}

// compare weighs a migration's old struct against one later struct of its chain.
func (e *evidence) compare(old, later *candidate) verdict {
	h := e.section.history
	var (
		oldOnly    = e.present(old.matched, func(f *shape) bool { return !later.matched[f] })
		hasNew     = len(e.present(later.matched, func(f *shape) bool { return !old.accountsFor(f) })) > 0
		hasUnknown = e.hasUnknownField()
		// The row has all that the later struct declares, and nothing which that struct has renamed or dropped.
		isComplete = len(later.missing) == 0 && !later.isNewer && len(e.present(later.matched, nil)) == len(later.matched)
		// The section was once written by a release that had the migration, though before this row was made.
		followsMigration = h.Past[old.stage.id] > 0
		// The row is past a migration from the later struct, which this release does not have.
		isPastLater = e.id < h.Past[later.stage.id]
	)
	switch {
	case isPastLater && (len(oldOnly) == 0 || followsMigration):
		return afterMigration
	case isPastLater:
		// The game may instead have gone back to a struct that it once migrated from.
		return eitherSide
	case len(oldOnly) > 0 && hasNew && isComplete && !subset(oldOnly, e.carried):
		// The writer declared both structs' fields: a later release may have used a name again.
		return eitherSide
	case len(oldOnly) > 0:
		return beforeMigration
	case hasNew && (isComplete || followsMigration), hasUnknown && isComplete && followsMigration:
		return afterMigration
	case hasNew || hasUnknown:
		return eitherSide
	}
	return beforeMigration
}

// present returns those of the fields that the row has. If keep is not nil, they must also pass it.
func (e *evidence) present(fields map[*shape]bool, keep func(*shape) bool) map[*shape]bool {
	kept := maps.Clone(fields)
	maps.DeleteFunc(kept, func(f *shape, _ bool) bool { return e.absent[f] || keep != nil && !keep(f) })
	return kept
}

// hasUnknownField reports whether the writer declared a field that no stage declares or drops.
func (e *evidence) hasUnknownField() bool {
	var search func(s *shape) bool
	search = func(s *shape) bool {
		for s.elem != nil {
			s = s.elem
		}
		return slices.ContainsFunc(s.fields, func(f savedField) bool {
			isKnown := slices.ContainsFunc(e.stages, func(c *candidate) bool { return c.accountsFor(f.shape) })
			return !e.carried[f.shape] && (!isKnown || search(f.shape))
		})
	}
	return search(e.section.shape)
}

// addAll adds the shape and everything inside it to a set.
func (s *shape) addAll(set map[*shape]bool) {
	if s == nil {
		return
	}
	set[s] = true
	s.elem.addAll(set)
	for _, f := range s.fields {
		f.shape.addAll(set)
	}
}

func eitherSideError(s *savedSection, m *stage) error {
	var names []string
	for _, f := range s.shape.fields[:min(len(s.shape.fields), maxNamed)] {
		names = append(names, f.name)
	}
	return fmt.Errorf("%w: its fields %v may be from before the migration from %v, or from a later release that retired "+
		"that migration; if it is older, give a migration from exactly the struct that wrote it, with its tags and its "+
		"earlier migrations; if it is later, run that release, or take the migration out of this one", ErrAmbiguous, names, m)
}
