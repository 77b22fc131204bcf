package order

import (
	"math"
	"sort"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	// MaxStaged bounds the snapshots that wait for the render clock. Past it the oldest is dropped.
	MaxStaged = 4096
	// MaxMissing bounds the IDs that one receipt asks for. The rest follow once those are repaired.
	MaxMissing = 128
	// NoClock stands for the time when there is no estimate: every snapshot is due, and every gap has expired.
	NoClock clock.NetworkTime = math.MaxInt64
)

// A Stage is the client's reorder buffer for the log of events. It takes snapshots in any order and gives them out by
// ID, each once. The floor is the ID up to which it has done so.
//
// The staged IDs rise strictly and are all above the floor.
type Stage[T any] struct {
	floor          clock.SnapshotID // everything up to here has been applied or given up
	abandonedBelow clock.SnapshotID // gaps below this will never be filled
	staged         Queue[staged[T]]
}

type staged[T any] struct {
	id         clock.SnapshotID
	time       clock.NetworkTime
	gapKnownAt clock.NetworkTime // when the IDs missing just before this one, if any, were first known to be
	value      T
}

// NewStage returns a stage whose log has been applied up to floor.
func NewStage[T any](floor clock.SnapshotID) *Stage[T] { return &Stage[T]{floor: floor} }

// Floor returns the ID up to which the log has been applied.
func (s *Stage[T]) Floor() clock.SnapshotID { return s.floor }

// Len returns the number of snapshots that wait.
func (s *Stage[T]) Len() int { return s.staged.Len() }

// Put stages the snapshot of time t, which arrived at now. A snapshot that was seen before is not fresh. If the stage
// was full and dropped its oldest to make room, overflowed is true.
func (s *Stage[T]) Put(id clock.SnapshotID, t, now clock.NetworkTime, v T) (fresh, overflowed bool) {
	items := s.staged.Items()
	i := sort.Search(len(items), func(i int) bool { return items[i].id >= id })
	if id <= s.floor || i < len(items) && items[i].id == id {
		return false, false
	}
	gapKnownAt := now
	if i < len(items) {
		// This one splits a gap, and both halves keep its age.
		gapKnownAt = items[i].gapKnownAt
	} else if now == NoClock {
		gapKnownAt = math.MinInt64
	}
	s.staged.Insert(i, staged[T]{id: id, time: t, gapKnownAt: gapKnownAt, value: v})
	if s.staged.Len() <= MaxStaged {
		return true, false
	}
	s.floor = s.staged.Pop().id
	return true, true
}

// Forgo gives up on the gaps below a full sync. What is staged there is still applied.
func (s *Stage[T]) Forgo(below clock.SnapshotID) { s.abandonedBelow = max(s.abandonedBelow, below) }

// Next returns the next snapshot of the log, if it is here and the render clock has reached it.
func (s *Stage[T]) Next(render clock.NetworkTime) (v T, ok bool) {
	if s.staged.Len() == 0 {
		return v, false
	}
	head := &s.staged.Items()[0]
	if head.time > render || head.id > max(s.floor+1, s.abandonedBelow) {
		return v, false
	}
	s.floor = head.id
	return s.staged.Pop().value, true
}

// Missing appends the IDs that have been missing for the grace period, in rising order. It also returns when the
// next gap expires, which is NoClock if none is waiting.
func (s *Stage[T]) Missing(ids []clock.SnapshotID, now clock.NetworkTime, grace time.Duration) ([]clock.SnapshotID, clock.NetworkTime) {
	items := s.staged.Items()
	last := s.floor
	// IDs rise strictly, so there is no gap if the newest is as far above the floor as there are items.
	if len(items) == 0 || items[len(items)-1].id-last == clock.SnapshotID(len(items)) {
		return ids, NoClock
	}
	for i := range items {
		for id := max(last+1, s.abandonedBelow); id < items[i].id && len(ids) < MaxMissing; id++ {
			if expires := items[i].gapKnownAt.Add(grace); expires > now {
				return ids, expires
			}
			ids = append(ids, id)
		}
		last = items[i].id
	}
	return ids, NoClock
}
