package savecodec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A trial is the planning of a saved struct straight into one stage.
type trial struct {
	planner
	err error
}

func try(s *savedSection, at *stage) *trial {
	t := &trial{planner: planner{stage: at, undated: s.history == nil, done: map[*shape]bool{}}}
	_, t.err = t.run(s.shape)
	return t
}

// choose returns the stage that a row of a section is loaded into. A shared state's row has the ID 0.
func (t *Type) choose(s *savedSection, id uint64) (*stage, error) {
	current := try(s, t.current)
	var fits, misfits []*trial
	if current.err == nil {
		fits = append(fits, current)
	}
	for _, m := range t.migrations {
		if s.history.isPast(m, id) {
			continue
		}
		old := try(s, m)
		switch {
		case old.err != nil:
			misfits = append(misfits, old)
		case current.err != nil && !old.accountsFor(current.misfit):
		case len(old.taken) > 0 || !old.inexact:
			fits = append(fits, old)
		}
	}
	if len(fits) == 0 {
		return nil, current.err
	}
	// A field that only a migration knows, in another type, shows that the save is one for which there is no migration.
	for _, old := range misfits {
		known := func(f *trial) bool { return f.accountsFor(old.misfit) }
		if !slices.ContainsFunc(fits, known) && !current.accountsFor(old.misfit) {
			return nil, old.err
		}
	}
	return earliest(closest(fits, s.history))
}

// accountsFor reports whether the stage declares or drops a saved field.
func (t *trial) accountsFor(saved *shape) bool { return t.taken[saved] || t.done[saved] }

// closest returns the trials that fit best.
func closest(fits []*trial, h *history) []*trial {
	// The migration from the very struct that wrote the save comes first: fields that were only carried along may
	// make the save look like a later one.
	writers := filter(fits, func(t *trial) bool { return h.wasWrittenBy(t.stage) })
	if len(writers) > 0 {
		// An earlier migration that is new to the save may still find its fields among those carried along.
		return filter(fits, func(t *trial) bool {
			return slices.Contains(writers, t) || t.stage.leadsTo(writers[0].stage) && !subset(t.taken, writers[0].taken)
		})
	}
	exact := filter(fits, func(t *trial) bool { return !t.inexact })
	switch {
	case len(exact) > 0 && exact[0].stage.isCurrent():
		return exact[:1]
	case len(exact) > 0:
		return exact
	}
	return filter(fits, func(t *trial) bool {
		return !slices.ContainsFunc(fits, t.isBeatenBy)
	})
}

// isBeatenBy reports whether another stage declares more of the save. That does not count against a migration that the
// save has yet to pass and has every field of, since the later stages still read the rest.
func (t *trial) isBeatenBy(other *trial) bool {
	isDue := !t.undated && len(t.missing) == 0 && t.stage.leadsTo(other.stage)
	return !isDue && properSubset(t.taken, other.taken)
}

// earliest returns the stage that the save must come before all the others.
func earliest(fits []*trial) (*stage, error) {
	var names []string
	for _, t := range fits {
		if !slices.ContainsFunc(fits, func(other *trial) bool { return other != t && !t.precedes(other) }) {
			return t.stage, nil
		}
		names = append(names, t.stage.String())
	}
	return nil, fmt.Errorf("%w: it fits %s equally well; give one migration whose old struct has exactly the saved fields",
		ErrAmbiguous, strings.Join(names, " and "))
}

func (t *trial) precedes(other *trial) bool {
	sameFields := maps.Equal(t.taken, other.taken)
	if t.stage.leadsTo(other.stage) {
		// With no history, a save that lacks a field of the old struct may be from before the field was added, or
		// from after the migration removed it.
		return !t.undated || !sameFields || subset(t.missing, other.missing)
	}
	return sameFields && properSubset(t.missing, other.missing) && !other.stage.leadsTo(t.stage)
}

func filter(trials []*trial, keep func(*trial) bool) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !keep(t) })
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

// A router finds the route of each row of a section. Rows differ only in the migrations that they are past, which
// change at a few entity IDs.
type router struct {
	typ     *Type
	section *savedSection
	bounds  []uint64 // those IDs, rising
	routes  []*route // for the rows below each bound, and for the rest; nil until needed
}

func newRouter(t *Type, s *savedSection) *router {
	var bounds []uint64
	if s.history != nil {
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
	first, err := r.typ.choose(r.section, id)
	if err != nil {
		return nil, err
	}
	r.routes[i], err = newRoute(r.section, first)
	return r.routes[i], err
}
