package savecodec

import (
	"fmt"
	"hash/fnv"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A Migration loads a struct as it used to be, and converts it.
type Migration struct {
	from, to reflect.Type
	convert  func(dst, old unsafe.Pointer)
	earlier  []Migration
}

// Migrate returns the migration from Old to New, for [Declare]. The earlier migrations lead to Old.
func Migrate[Old, New any](convert func(Old) New, earlier ...Migration) Migration {
	return Migration{
		from:    reflect.TypeFor[Old](),
		to:      reflect.TypeFor[New](),
		convert: func(dst, old unsafe.Pointer) { *(*New)(dst) = convert(*(*Old)(old)) },
		earlier: earlier,
	}
}

// A stage is a struct that a save can be loaded into: the game's current one, or the old struct of a migration.
type stage struct {
	root        *node
	fingerprint uint64

	// The rest concerns a migration.
	next    *stage
	convert func(dst, old unsafe.Pointer)
	// id names the migration in a history. It is the fingerprint, plus one for each earlier stage with the same.
	id uint64
}

func newStage(root *node) *stage {
	sum := fingerprint(root)
	return &stage{root: root, fingerprint: sum, id: sum}
}

func (s *stage) String() string { return s.root.typ.String() }

func (s *stage) isCurrent() bool { return s.next == nil }

// leadsTo reports whether migrations lead from one stage to another.
func (s *stage) leadsTo(later *stage) bool {
	return s.next != nil && (s.next == later || s.next.leadsTo(later))
}

func (t *Type) addMigrations(migrations []Migration, next *stage) error {
	for _, m := range migrations {
		if m.to != next.root.typ {
			return fmt.Errorf("a migration of %v returns %v", next, m.to)
		}
		root, err := describeRoot(m.from)
		if err != nil {
			return fmt.Errorf("a migration of %v: %w", next, err)
		}
		s := newStage(root)
		if s.fingerprint == next.fingerprint {
			return fmt.Errorf("the migration from %v to %v has the same saved fields on both sides, so no save shows whether "+
				"it is due; rename a field whose meaning changes, such as Gold to Cents, and set it in the migration", s, next)
		}
		s.next = next
		s.convert = m.convert
		for later := next; later != nil; later = later.next {
			if later.fingerprint == s.fingerprint {
				later.id++
			}
		}
		t.migrations = append(t.migrations, s)
		if err := t.addMigrations(m.earlier, s); err != nil {
			return err
		}
	}
	return nil
}

// fingerprint is the same for types that have the same saved fields, in any order. Saves hold it, so it never changes.
func fingerprint(n *node) uint64 {
	h := fnv.New64a()
	h.Write(appendShape(nil, sorted(n)))
	return h.Sum64()
}

func sorted(n *node) *node {
	if n == nil {
		return nil
	}
	c := *n
	c.elem = sorted(n.elem)
	c.fields = slices.Clone(n.fields)
	for i := range c.fields {
		c.fields[i].node = sorted(c.fields[i].node)
	}
	slices.SortFunc(c.fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	return &c
}

// A route loads a saved struct into one stage, and migrates it from there to the current one. Each later stage also
// reads the saved fields that it is the first to declare.
type route struct {
	first    *stage
	plans    []*plan         // one for each stage
	consumed map[*shape]bool // the saved fields that leave nothing to carry
	rivals   []*route        // other ways in which the rows could be meant
}

func newRoute(s *savedSection, first *stage) (*route, error) {
	rt := &route{first: first, consumed: map[*shape]bool{}}
	var migrated *stage
	for at := first; at != nil; at = at.next {
		pl := planner{stage: at, migrated: migrated, noHistory: s.history == nil, consumed: rt.consumed}
		p, err := pl.run(s.shape)
		if err != nil {
			return nil, err
		}
		rt.plans = append(rt.plans, p)
		migrated = at
	}
	return rt, nil
}

// read fills the zero struct at dst, and returns what is left to carry, or nil.
func (rt *route) read(r *reader, dst unsafe.Pointer) *leftover {
	start := r.rest
	last := rt.plans[len(rt.plans)-1]
	if rt.first.isCurrent() {
		last.read(r, dst)
	} else {
		rt.migrate(r, dst)
	}
	if !last.carries || r.err != nil {
		return nil
	}
	r.rest = start
	return rt.collect(r, last, dst)
}

// migrate reads the row into the first stage, and converts it stage by stage into dst. After each conversion it reads
// the row again, for the fields that the new stage is the first to declare.
func (rt *route) migrate(r *reader, dst unsafe.Pointer) {
	start := r.rest
	at := rt.first
	defer func() {
		if cause := recover(); cause != nil {
			r.stop(fmt.Errorf("the migration from %v panicked: %v", at, cause))
		}
	}()
	old := reflect.New(at.root.typ).UnsafePointer()
	rt.plans[0].read(r, old)
	for _, p := range rt.plans[1:] {
		if r.err != nil {
			return
		}
		value := dst
		if !at.next.isCurrent() {
			value = reflect.New(at.next.root.typ).UnsafePointer()
		}
		at.convert(value, old)
		r.rest = start
		p.read(r, value)
		old = value
		at = at.next
	}
}
