package zone

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tactus-netcode/tactus/internal/state"
)

// An eventIndex finds the events of a tick that may concern a player, at the cost of that player's view. Asking about
// each would cost players times events. It may find too many, so [event.concerns] has the last word.
type eventIndex struct {
	forAll   []int32
	byPlayer multimap
	events   subjectIndex
	spawns   subjectIndex
	// ended has, by kind, the places of the events whose entities have despawned.
	ended []endedEvents
	found []int32
}

type endedEvents struct {
	grid   state.Grid
	events []int32 // by row of the grid
}

// build indexes a log whose events have been located.
func (x *eventIndex) build(l *eventLog, w *world, meanRadius float64) {
	x.forAll = x.forAll[:0]
	x.byPlayer.reset(len(l.events))
	x.events.reset(len(w.tables), len(l.events))
	x.spawns.reset(len(w.tables), len(l.worldSpawns))
	if x.ended == nil {
		x.ended = make([]endedEvents, len(w.tables))
	}
	for kind := range x.ended {
		x.ended[kind].grid.Reset()
		x.ended[kind].events = x.ended[kind].events[:0]
	}
	for i := range l.events {
		x.add(int32(i), &l.events[i])
	}
	for i, spawn := range l.worldSpawns {
		x.spawns.add(int32(i), spawn.entity)
	}
	mean := area{radius: meanRadius}
	for kind := range x.ended {
		// Any radius here gives the right answer.
		x.ended[kind].grid.Index(cmp.Or(max(mean.radiusFor(&w.tables[kind]), 0), 1))
	}
}

func (x *eventIndex) add(i int32, ev *event) {
	switch {
	case ev.only != nil:
		x.byPlayer.add(ev.only.id, i)
		return
	case ev.about == nil:
		x.forAll = append(x.forAll, i)
		return
	}
	x.events.add(i, ev.about)
	if ev.cause.Player != nil {
		x.byPlayer.add(ev.cause.Player.id, i)
	}
	if ev.located {
		ended := &x.ended[ev.about.kind.Index()]
		ended.grid.Add(ev.x, ev.y)
		ended.events = append(ended.events, i)
	}
}

// eventsFor returns places in the log's events, rising. They last until the next call of either method.
func (x *eventIndex) eventsFor(p *Player) []int32 {
	found := append(x.found[:0], x.forAll...)
	found = x.byPlayer.appendValues(found, p.id)
	found = x.events.appendSeen(found, p)
	for kind := range x.ended {
		ended := &x.ended[kind]
		radius := p.area.radiusFor(&p.world.tables[kind])
		if len(ended.events) == 0 || radius <= 0 || !p.area.located {
			continue
		}
		first := len(found)
		found = ended.grid.Near(found, p.area.x, p.area.y, radius)
		for i := first; i < len(found); i++ {
			found[i] = ended.events[found[i]]
		}
	}
	return x.inOrder(found)
}

// spawnsFor is eventsFor for the world step's spawns.
func (x *eventIndex) spawnsFor(p *Player) []int32 {
	return x.inOrder(x.spawns.appendSeen(x.found[:0], p))
}

func (x *eventIndex) inOrder(found []int32) []int32 {
	slices.Sort(found)
	x.found = slices.Compact(found)
	return x.found
}

// A subjectIndex finds items by the entity that each is about.
type subjectIndex struct {
	byEntity multimap
	kinds    []subjectKind
}

type subjectKind struct {
	items []int32
	// anyGone says that one of them is about an entity that has despawned.
	anyGone bool
}

func (x *subjectIndex) reset(kinds, items int) {
	x.byEntity.reset(items)
	if x.kinds == nil {
		x.kinds = make([]subjectKind, kinds)
	}
	for i := range x.kinds {
		x.kinds[i] = subjectKind{items: x.kinds[i].items[:0]}
	}
}

func (x *subjectIndex) add(item int32, about *entity) {
	x.byEntity.add(uint64(about.id), item)
	k := &x.kinds[about.kind.Index()]
	k.items = append(k.items, item)
	k.anyGone = k.anyGone || about.value == nil
}

// appendSeen appends at least the items whose entities [Player.sees].
func (x *subjectIndex) appendSeen(found []int32, p *Player) []int32 {
	// Asking about one item costs about as much as looking up this many entities.
	const lookupsPerItem = 16
	for kind := range x.kinds {
		k := &x.kinds[kind]
		seen := &p.session.interest.kinds[kind]
		if seen.all || len(k.items)*lookupsPerItem <= len(seen.ids) {
			found = append(found, k.items...)
			continue
		}
		for _, id := range seen.ids {
			found = x.byEntity.appendValues(found, uint64(id))
		}
		if !k.anyGone {
			continue
		}
		if last, ok := p.session.stream.LastSight(); ok {
			for id := range idsIn(last, kind) {
				found = x.byEntity.appendValues(found, uint64(id))
			}
		}
	}
	return found
}

// A multimap is a hash table with any number of values for a key. Unlike a map of slices, it allocates nothing when
// it is filled again.
type multimap struct {
	// heads, and each entry's next, are one more than a place in entries, or zero for none.
	heads   []int32
	entries []multimapEntry
}

type multimapEntry struct {
	key         uint64
	value, next int32
}

// reset empties the table, and sizes it for some entries.
func (m *multimap) reset(entries int) {
	// Most keys that are looked up are not there, and a sparse table says so at once.
	size := 8 << bits.Len(uint(entries))
	m.heads = slices.Grow(m.heads[:0], size)[:size]
	clear(m.heads)
	m.entries = m.entries[:0]
}

// head needs no hash function, since the keys are IDs, which count up.
func (m *multimap) head(key uint64) *int32 { return &m.heads[key&uint64(len(m.heads)-1)] }

func (m *multimap) add(key uint64, value int32) {
	head := m.head(key)
	m.entries = append(m.entries, multimapEntry{key: key, value: value, next: *head})
	*head = int32(len(m.entries))
}

func (m *multimap) appendValues(values []int32, key uint64) []int32 {
	for at := *m.head(key); at != 0; at = m.entries[at-1].next {
		if m.entries[at-1].key == key {
			values = append(values, m.entries[at-1].value)
		}
	}
	return values
}
