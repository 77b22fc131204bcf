package snapshot

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
)

// shownTicks are the recent ticks whose state the client was told, oldest first.
type shownTicks struct{ ticks order.Queue[shownTick] }

type shownTick struct {
	tick    clock.Tick
	partial bool
}

func (s *shownTicks) add(shown shownTick, keep int) {
	if n := s.ticks.Len(); n > 0 && s.ticks.Items()[n-1].tick >= shown.tick {
		return
	}
	s.ticks.Push(shown)
	for s.ticks.Len() > keep {
		s.ticks.Pop()
	}
}

// find looks from the newest tick back, since a view is nearly always of the last few.
func (s *shownTicks) find(tick clock.Tick) (shownTick, bool) {
	for _, shown := range slices.Backward(s.ticks.Items()) {
		if shown.tick <= tick {
			return shown, shown.tick == tick
		}
	}
	return shownTick{}, false
}

// WasShown reports whether the client was lately told the state at a tick, and so may claim to have drawn it.
func (s *Stream) WasShown(tick clock.Tick) bool {
	_, ok := s.shown.find(tick)
	return ok
}
