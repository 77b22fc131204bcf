package state

import (
	"sort"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// A Moment is the world as viewers could see it after one tick.
type Moment struct {
	Tick  clock.Tick
	Time  clock.NetworkTime
	Frame *Frame
}

// A History holds the moments of the recent past. Ticks that changed nothing share one frame.
type History struct {
	moments []Moment // oldest first
}

// Add appends a moment, and takes over the caller's reference to its frame. It releases the moments that are not needed
// to look back by keep.
func (h *History) Add(m Moment, keep time.Duration) {
	old := 0
	for old+1 < len(h.moments) && m.Time.Sub(h.moments[old+1].Time) >= keep {
		h.moments[old].Frame.Release()
		old++
	}
	kept := copy(h.moments, h.moments[old:])
	h.moments = append(h.moments[:kept], m)
}

// At returns the moment of a tick.
func (h *History) At(tick clock.Tick) (Moment, bool) {
	i := sort.Search(len(h.moments), func(i int) bool { return h.moments[i].Tick >= tick })
	if i == len(h.moments) || h.moments[i].Tick != tick {
		return Moment{}, false
	}
	return h.moments[i], true
}

// Around returns the moments on either side of a time. Outside the history both are its nearer end. There must be
// at least one moment.
func (h *History) Around(t clock.NetworkTime) (from, to Moment) {
	i := sort.Search(len(h.moments), func(i int) bool { return h.moments[i].Time > t })
	return h.moments[max(i-1, 0)], h.moments[min(i, len(h.moments)-1)]
}

// Empty reports whether no moment has been added.
func (h *History) Empty() bool { return len(h.moments) == 0 }
