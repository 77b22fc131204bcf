package engine

import (
	"slices"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// viewAllowance is the view delay that a client is granted beyond what the server can measure of its link.
const viewAllowance = 200 * time.Millisecond

// A View is a moment of the past, as a player saw it. The zero View is the present.
type View struct {
	past    bool
	time    clock.NetworkTime
	between claim // if set, the interpolation to repeat
}

// ViewAt returns the view of a time.
func ViewAt(t clock.NetworkTime) View { return View{past: true, time: t} }

// TimeOf returns the time that a view shows, within the cap.
func (z *Zone) TimeOf(v View) clock.NetworkTime {
	if !v.past {
		return z.time
	}
	return max(z.time.Add(-z.rules.MaxRewind), min(v.time, z.time))
}

// show notes that the client is being told the state at a tick, so that it may claim to have drawn it.
func (s *session) show(tick clock.Tick) {
	// Enough for the longest rewind at the highest rate, however far apart the snapshots were.
	most := int(s.zone.rules.MaxRewind.Seconds()*float64(s.zone.schedule.RateAt(tick))) + baselineWindow
	if n := s.shown.Len(); n > 0 && s.shown.Items()[n-1] >= tick {
		return
	}
	for s.shown.Push(tick); s.shown.Len() > most; {
		s.shown.Pop()
	}
}

// wasShown looks from the newest tick back, since a view is nearly always of the last few.
func (s *session) wasShown(tick clock.Tick) bool {
	for _, shown := range slices.Backward(s.shown.Items()) {
		if shown <= tick {
			return shown == tick
		}
	}
	return false
}

// verify turns what the input of a tick claims into a view that the game can rely on.
func (s *session) verify(c claim, tick clock.Tick) View {
	if c.from == 0 {
		return View{}
	}
	z := s.zone
	if !s.wasShown(c.from) || !s.wasShown(c.to) {
		z.stats.RefusedViews++
		return View{}
	}
	from, to := z.schedule.TimeOf(c.from), z.schedule.TimeOf(c.to)
	seen := from.Add(to.Sub(from) / fractionSteps * time.Duration(c.fraction))
	m := s.measured
	plausible := m.RTT + 4*m.Jitter + max(m.InputEarliness, 0) + max(viewAllowance, 3*z.schedule.IntervalAt(tick))
	if oldest := max(z.time.Add(-z.rules.MaxRewind), z.schedule.TimeOf(tick).Add(-plausible)); seen < oldest {
		z.stats.ClampedRewinds++
		return ViewAt(oldest)
	}
	return View{past: true, time: seen, between: c}
}

// Seen loads each entity of a kind, as a view shows it, into the struct at value and yields its ID. The present is
// the world as the last tick left it.
func (z *Zone) Seen(k *Kind, v View, value unsafe.Pointer, yield func(state.ID) bool) {
	kind := k.in(z.rules.Game)
	from, to, fraction := z.rewind(v)
	row, cursor := k.viewed.NewRecord(), 0
	for i, id := range from.Tables[kind].IDs {
		row.Set(from.Tables[kind].Row(i))
		if next, ok := to.Tables[kind].Seek(&cursor, id); ok && fraction > 0 {
			k.viewed.Blend(row, next, fraction)
		}
		if k.viewed.Load(value, row); !yield(id) {
			return
		}
	}
}

func (z *Zone) rewind(v View) (from, to *state.Frame, fraction float64) {
	t := z.TimeOf(v)
	a, hasFrom := z.history.At(v.between.from)
	b, hasTo := z.history.At(v.between.to)
	switch {
	case hasFrom && hasTo && t == v.time:
		return a.Frame, b.Frame, float64(v.between.fraction) / fractionSteps
	case !v.past || z.history.Empty():
		return z.frame, z.frame, 0
	}
	if a, b = z.history.Around(t); a.Tick != b.Tick {
		fraction = float64(t.Sub(a.Time)) / float64(b.Time.Sub(a.Time))
	}
	return a.Frame, b.Frame, fraction
}
