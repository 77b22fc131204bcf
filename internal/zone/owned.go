package zone

import (
	"cmp"
	"slices"
	"sort"
)

// An ownedSet has the entities that one player owns. A change only makes a note, and the set is put in order when it
// is next read, so a tick that changes many costs one pass and not one for each.
type ownedSet struct {
	// sorted is in the order in which a frame is built. It may still have entities that were removed.
	sorted []*entity
	// added may have an entity more than once, and entities that were removed again.
	added   []*entity
	removed int
}

// add is called once the set's player is the entity's owner.
func (s *ownedSet) add(e *entity) { s.added = append(s.added, e) }

// remove is called once the set's player is no longer some entity's owner.
func (s *ownedSet) remove() {
	s.removed++
	// Nothing reads a bot's set, which would otherwise grow for ever.
	if s.removed > (len(s.sorted)+len(s.added))/2 {
		s.tidy()
	}
}

// all returns the entities by kind and then by ID. They last until the next change.
func (s *ownedSet) all() []*entity {
	if len(s.added) > 0 || s.removed > 0 {
		s.tidy()
	}
	return s.sorted
}

// ofKind returns the part of all that is of one kind.
func (s *ownedSet) ofKind(kind int) []*entity {
	all := s.all()
	from := sort.Search(len(all), func(i int) bool { return all[i].kind.Index() >= kind })
	to := sort.Search(len(all), func(i int) bool { return all[i].kind.Index() > kind })
	return all[from:to]
}

func (s *ownedSet) tidy() {
	slices.SortFunc(s.added, compareEntities)
	s.sorted = merge(s.sorted, s.added, func(a, b *entity) bool { return compareEntities(a, b) < 0 })
	s.sorted = slices.Compact(s.sorted)
	s.sorted = slices.DeleteFunc(s.sorted, func(e *entity) bool { return e.owner == nil || &e.owner.owned != s })
	clear(s.added)
	s.added = s.added[:0]
	s.removed = 0
}

func compareEntities(a, b *entity) int {
	return cmp.Or(cmp.Compare(a.kind.Index(), b.kind.Index()), cmp.Compare(a.id, b.id))
}
