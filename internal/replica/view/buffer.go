package view

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// maxWaiting and maxWaitingAge bound the snapshots that wait for the render clock, as when frames have stopped. Past
// either the oldest go.
const (
	maxWaiting    = 1024
	maxWaitingAge = 4 * time.Second
)

// A buffer holds the snapshots around the render clock.
type buffer struct {
	// before and current are the last two that the clock has reached.
	before, current scene.DecodedSnapshot
	waiting         order.Queue[scene.DecodedSnapshot]
	// passed holds older ones while reports may still refer to them.
	passed []scene.DecodedSnapshot
}

func (b *buffer) add(s scene.DecodedSnapshot) {
	for b.waiting.Len() >= maxWaiting || b.waiting.Len() > 2 && s.Time.Sub(b.waiting.Items()[0].Time) > maxWaitingAge {
		b.dropOldest()
	}
	b.waiting.Push(s.Retain())
}

// dropOldest drops a snapshot that waits. The next one inherits its lists of who entered and left, as far as they still
// apply, so that those entities are not taken to have spawned or despawned.
func (b *buffer) dropOldest() {
	dropped := b.waiting.Pop()
	next := &b.waiting.Items()[0]
	next.Left = inherit(next.Left, dropped.Left, func(id uint64) bool {
		return !contains(next.Entered, id) && hasEntity(b.current, id)
	})
	next.Entered = inherit(next.Entered, dropped.Entered, func(id uint64) bool { return hasEntity(*next, id) })
	dropped.Release()
}

// inherit returns a new sorted list of own, and of those in older that still apply.
func inherit(own, older []uint64, applies func(uint64) bool) []uint64 {
	all := slices.Clone(own)
	for _, id := range older {
		if applies(id) {
			all = append(all, id)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func contains(sorted []uint64, id uint64) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

func hasEntity(s scene.DecodedSnapshot, id uint64) bool {
	return s.Exists() && slices.ContainsFunc(s.Viewed.Tables, func(t state.Table) bool {
		_, found := t.Find(state.ID(id))
		return found
	})
}

// newest returns the snapshot that was added last.
func (b *buffer) newest() scene.DecodedSnapshot {
	if n := b.waiting.Len(); n > 0 {
		return b.waiting.Items()[n-1]
	}
	return b.current
}

// isDue reports whether the render clock has reached a snapshot that waits. The very first is due at once, so that
// there is something to draw.
func (b *buffer) isDue(render clock.NetworkTime) bool {
	return b.waiting.Len() > 0 && (!b.current.Exists() || b.waiting.Items()[0].Time <= render)
}

// advance makes the oldest snapshot that waits the current one. Both results last until releasePassed.
func (b *buffer) advance() (from, to scene.DecodedSnapshot) {
	b.passed = append(b.passed, b.before)
	b.before = b.current
	b.current = b.waiting.Pop()
	return b.before, b.current
}

func (b *buffer) releasePassed() {
	for _, s := range b.passed {
		s.Release()
	}
	clear(b.passed)
	b.passed = b.passed[:0]
}

// around returns the current snapshot and its neighbours. Any of them may not exist. The bootstrap has no time, so
// nothing is interpolated from it, and it has no next.
func (b *buffer) around() (before, current, next scene.DecodedSnapshot) {
	if b.current.Tick != 0 && b.waiting.Len() > 0 {
		next = b.waiting.Items()[0]
	}
	return b.before, b.current, next
}
