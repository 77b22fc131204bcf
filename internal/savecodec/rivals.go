package savecodec

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A struct may have the same fields at two times in a game's life. A row with those fields can then be read in two ways,
// and nothing shows which is right. The second way is a rival of the row's route. The row loads only if both give the
// same struct, which they do unless a migration changes a field that it keeps.

// rivalRoutes returns the rivals of the route from first. A save with no history has none: the release that wrote it ran
// migrations without a note, so it is taken by its fields, as that release took it.
func (e *evidence) rivalRoutes(t *Type, first *candidate, fits []*candidate) ([]*route, error) {
	s := e.section
	if s.history == nil {
		return nil, nil
	}
	var rivals []*route
	for _, c := range fits {
		// The row may be older than it looks: the struct gained fields, and this migration took them away again.
		if c.stage.leadsTo(first.stage) && subset(first.matched, c.matched) {
			rt, err := newRoute(s, c.stage)
			if err != nil {
				return nil, err
			}
			rivals = append(rivals, rt)
		}
	}
	// Or it may be newer than it looks, if the game has gone back to fields that it had.
	if e.knowsOfLater(first.stage) && !e.hadEarlierMigration(t, first.stage) {
		rt, err := newRereadingRoute(s, first.stage)
		if err != nil {
			return nil, eitherSideError(s, first.stage)
		}
		rivals = append(rivals, rt)
	}
	return rivals, nil
}

// knowsOfLater reports whether the writer seems to have come after a later struct of a migration's chain: it had a
// migration from that struct, or it dropped a field which that struct brought in.
func (e *evidence) knowsOfLater(old *stage) bool {
	h := e.section.history
	for later := old.next; later != nil; later = later.next {
		isNewInLater := func(path string) bool {
			declared, _ := later.root.lookUp(path)
			declaredBefore, droppedBefore := old.root.lookUp(path)
			return declared && !declaredBefore && !droppedBefore
		}
		if e.id < h.Past[later.id] || slices.ContainsFunc(h.Dropped, isNewInLater) {
			return true
		}
	}
	return false
}

// lookUp reports whether a type declares or drops the field at a path, such as "Bag.Count".
func (n *node) lookUp(path string) (declared, dropped bool) {
	for n.elem != nil {
		n = n.elem
	}
	name, inner, isNested := strings.Cut(path, ".")
	i := slices.IndexFunc(n.fields, func(f field) bool { return f.name == name })
	if isNested && i >= 0 {
		return n.fields[i].node.lookUp(inner)
	}
	return i >= 0, slices.Contains(n.dropped, name)
}

// newRereadingRoute returns a route on which each stage reads all the saved fields that it declares, even those that an
// earlier stage has read. So it keeps a saved value, or refuses the row, where a migration has changed that value.
func newRereadingRoute(s *savedSection, first *stage) (*route, error) {
	rt := &route{first: first}
	var migrated *stage
	for at := first; at != nil; at = at.next {
		rt.consumed = map[*shape]bool{}
		pl := planner{stage: at, migrated: migrated, consumed: rt.consumed}
		p, err := pl.run(s.shape)
		if err != nil {
			return nil, err
		}
		rt.plans = append(rt.plans, p)
		migrated = at
	}
	return rt, nil
}

// disagreeingRival returns a rival that does not load a row as the struct at loaded, or nil.
func (rt *route) disagreeingRival(row []byte, root *node, loaded unsafe.Pointer) *route {
	for _, rival := range rt.rivals {
		var w Writer
		r := &reader{rest: row}
		other := reflect.New(root.typ).UnsafePointer()
		rival.read(r, other)
		if r.err != nil || !bytes.Equal(w.value(nil, root, other), w.value(nil, root, loaded)) {
			return rival
		}
	}
	return nil
}
