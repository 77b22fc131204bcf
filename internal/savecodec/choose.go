package savecodec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A candidate is the result of planning to load a saved struct straight into one stage. It says how well they fit.
type candidate struct {
	planner
	err error
}

func planInto(s *savedSection, at *stage) *candidate {
	c := &candidate{planner: planner{stage: at, noHistory: s.history == nil, consumed: map[*shape]bool{}}}
	_, c.err = c.run(s.shape)
	return c
}

// choose returns the route by which a row of a section is loaded. A shared state's row has the ID 0.
//
// It tries the current struct, and the old struct of each migration that the row has not been through. Of those that
// can hold the save, it keeps the closest fits, and then takes the earliest in the chain of migrations. It refuses a row
// that may already be past that migration.
func (t *Type) choose(s *savedSection, id uint64) (*route, error) {
	current := planInto(s, t.current)
	var holding, fits, misfits []*candidate
	if current.err == nil {
		holding = append(holding, current)
	}
	for _, m := range t.migrations {
		if s.history.mayMistake(m, id) {
			return nil, eitherSideError(s, m)
		}
		if s.history.isPast(m, id) {
			continue
		}
		old := planInto(s, m)
		if old.err == nil {
			holding = append(holding, old)
		} else {
			misfits = append(misfits, old)
		}
	}
	row := newEvidence(s, id, holding)
	for _, c := range holding {
		switch {
		case c == current:
			fits = append(fits, c)
		case current.err != nil && !c.accountsFor(current.failedField):
			// It ignores the very field that the current struct cannot hold, so it does not help.
		case row.judge(t, c) == afterMigration:
			// A release that had retired the migration made the row.
		case len(c.matched) > 0 || !c.inexact:
			fits = append(fits, c)
		}
	}
	if len(fits) == 0 {
		return nil, current.err
	}
	// If a saved field is known only to a migration, and there has another type, no migration was written for this
	// save.
	for _, old := range misfits {
		known := func(f *candidate) bool { return f.accountsFor(old.failedField) }
		if !slices.ContainsFunc(fits, known) && !current.accountsFor(old.failedField) {
			return nil, old.err
		}
	}
	first, err := earliest(closest(fits, s.history))
	if err != nil {
		return nil, err
	}
	if row.judge(t, first) == eitherSide {
		return nil, eitherSideError(s, first.stage)
	}
	rt, err := newRoute(s, first.stage)
	if err != nil {
		return nil, err
	}
	rt.rivals, err = row.rivalRoutes(t, first, fits)
	return rt, err
}

// accountsFor reports whether the stage declares or drops a saved field.
func (c *candidate) accountsFor(saved *shape) bool { return c.matched[saved] || c.consumed[saved] }

// closest returns the candidates that fit best.
func closest(fits []*candidate, h *history) []*candidate {
	// The migration from the very struct that wrote the save comes first: fields that were only carried along may
	// make the save look like a later one.
	writers := filter(fits, func(c *candidate) bool { return h.wasWrittenBy(c.stage) })
	if len(writers) > 0 {
		// An earlier migration that is new to the save may still find its fields among those carried along.
		return filter(fits, func(c *candidate) bool {
			return slices.Contains(writers, c) || c.stage.leadsTo(writers[0].stage) && !subset(c.matched, writers[0].matched)
		})
	}
	exact := filter(fits, func(c *candidate) bool { return !c.inexact })
	switch {
	case len(exact) > 0 && exact[0].stage.isCurrent():
		return exact[:1]
	case len(exact) > 0:
		return exact
	}
	return filter(fits, func(c *candidate) bool {
		return !slices.ContainsFunc(fits, c.isBeatenBy)
	})
}

// isBeatenBy reports whether another stage declares more of the saved fields. The exception is a migration that is due:
// the save's history lacks it, and the save has all of its fields. That one must still run, and the later stages read
// the remaining fields.
func (c *candidate) isBeatenBy(other *candidate) bool {
	isDue := !c.noHistory && len(c.missing) == 0 && c.stage.leadsTo(other.stage)
	return !isDue && properSubset(c.matched, other.matched)
}

// earliest returns the candidate that precedes all the others. If none does, the save is ambiguous.
func earliest(fits []*candidate) (*candidate, error) {
	var names []string
	for _, c := range fits {
		if !slices.ContainsFunc(fits, func(other *candidate) bool { return other != c && !c.precedes(other) }) {
			return c, nil
		}
		names = append(names, c.stage.String())
	}
	return nil, fmt.Errorf("%w: it fits %s equally well; give one migration whose old struct has exactly the saved fields",
		ErrAmbiguous, strings.Join(names, " and "))
}

// precedes reports whether c is to be preferred to other: it is earlier in the same chain of migrations, or it declares
// the same saved fields and has fewer that the save lacks.
func (c *candidate) precedes(other *candidate) bool {
	sameFields := maps.Equal(c.matched, other.matched)
	if c.stage.leadsTo(other.stage) {
		// With no history, a save that lacks a field of the old struct may be from before the field was added, or
		// from after the migration removed it.
		return !c.noHistory || !sameFields || subset(c.missing, other.missing)
	}
	return sameFields && properSubset(c.missing, other.missing) && !other.stage.leadsTo(c.stage)
}

func filter(candidates []*candidate, keep func(*candidate) bool) []*candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !keep(c) })
}

func subset[K comparable](a, b map[K]bool) bool {
	for k := range a {
		if !b[k] {
			return false
		}
	}
	return true
}

func properSubset[K comparable](a, b map[K]bool) bool { return len(a) < len(b) && subset(a, b) }

// A router finds the route of each row of a section. A row's route depends only on which migrations it has been
// through and which carried fields it has. The history gives both as ranges of entity IDs, so one route serves each
// range.
type router struct {
	typ     *Type
	section *savedSection
	bounds  []uint64 // where those ranges end, rising
	routes  []*route // for the rows below each bound, and for the rest; nil until needed
}

func newRouter(t *Type, s *savedSection) *router {
	var bounds []uint64
	if s.history != nil && len(t.migrations) > 0 {
		bounds = slices.AppendSeq(bounds, maps.Values(s.history.Carried))
		bounds = append(bounds, s.history.Past[t.current.id])
		for _, m := range t.migrations {
			bounds = append(bounds, s.history.Past[m.id])
		}
	}
	slices.Sort(bounds)
	return &router{typ: t, section: s, bounds: bounds, routes: make([]*route, len(bounds)+1)}
}

func (r *router) routeOf(id uint64) (*route, error) {
	i, _ := slices.BinarySearch(r.bounds, id+1)
	if r.routes[i] != nil {
		return r.routes[i], nil
	}
	rt, err := r.typ.choose(r.section, id)
	r.routes[i] = rt
	return rt, err
}
