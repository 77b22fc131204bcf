package replica

import (
	"slices"
	"sync/atomic"
)

// listeners are the game's callbacks for one thing, in the order added. The zero value has none.
type listeners[F any] struct {
	// A removed callback leaves its slot empty. That is one atomic write, so any goroutine may do it, at any time.
	slots []*atomic.Pointer[F]
}

func (l *listeners[F]) add(f F) (remove func()) {
	l.dropEmptySlots()
	slot := new(atomic.Pointer[F])
	slot.Store(&f)
	l.slots = append(l.slots, slot)
	return func() { slot.Store(nil) }
}

// all yields the callbacks for one delivery: those that were there when it began, and have not been removed since.
// A nil list has none.
func (l *listeners[F]) all(yield func(F) bool) {
	if l == nil {
		return
	}
	l.dropEmptySlots()
	for _, slot := range l.slots {
		f := slot.Load()
		if f == nil {
			continue
		}
		if !yield(*f) {
			return
		}
	}
}

// dropEmptySlots works on a copy, since a delivery may be going through the old slice.
func (l *listeners[F]) dropEmptySlots() {
	if slices.ContainsFunc(l.slots, isEmpty[F]) {
		l.slots = slices.DeleteFunc(slices.Clone(l.slots), isEmpty[F])
	}
}

func isEmpty[F any](slot *atomic.Pointer[F]) bool { return slot.Load() == nil }

// listenersBy holds a list for each kind, event or message. The zero value has none.
type listenersBy[K comparable, F any] struct {
	lists map[K]*listeners[F]
}

func (by *listenersBy[K, F]) add(key K, f F) (remove func()) {
	if by.lists == nil {
		by.lists = map[K]*listeners[F]{}
	}
	if by.lists[key] == nil {
		by.lists[key] = new(listeners[F])
	}
	return by.lists[key].add(f)
}

// of returns nil for a key that has never had a callback.
func (by *listenersBy[K, F]) of(key K) *listeners[F] { return by.lists[key] }
