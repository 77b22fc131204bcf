package zone

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// viewAllowance is the view delay that a client is granted beyond what the server can measure of its link.
const viewAllowance = 200 * time.Millisecond

// A View is a moment of the past, as a player saw it. The zero View is the present.
type View struct {
	past    bool
	time    clock.NetworkTime
	between protocol.ViewClaim // if set, the interpolation to repeat
	// stream is set if the player was drawing any entity from an older sample, which only that knows.
	stream *snapshot.Stream
}

// ViewAt returns the view of a time.
func ViewAt(t clock.NetworkTime) View { return View{past: true, time: t} }

// verifyView turns what the input of a tick claims into a view that the game can rely on.
func (s *session) verifyView(e *env, c protocol.ViewClaim, tick clock.Tick) View {
	if c.From == 0 {
		return View{}
	}
	if !s.stream.WasShown(c.From) || !s.stream.WasShown(c.To) {
		e.stats.RefusedViews++
		return View{}
	}
	schedule := &e.ticker.schedule
	from := schedule.TimeOf(c.From)
	to := schedule.TimeOf(c.To)
	seen := from.Add(to.Sub(from) / protocol.FractionSteps * time.Duration(c.Fraction))

	link := s.linkStats()
	plausible := link.RTT + 4*link.Jitter + max(link.InputEarliness, 0) + max(viewAllowance, 3*schedule.IntervalAt(tick))
	oldest := max(e.ticker.time.Add(-e.rules.MaxRewind), schedule.TimeOf(tick).Add(-plausible))
	if seen < oldest {
		e.stats.ClampedRewinds++
		return ViewAt(oldest)
	}
	v := View{past: true, time: seen, between: c}
	if s.stream.WasPartial(c.From) || s.stream.WasPartial(c.To) {
		v.stream = &s.stream
	}
	return v
}

// TimeOf returns the time that a view shows, within the cap.
func (z *Zone) TimeOf(v View) clock.NetworkTime {
	now := z.env.ticker.time
	if !v.past {
		return now
	}
	return max(now.Add(-z.env.rules.MaxRewind), min(v.time, now))
}

// Seen loads each entity of a kind, as a view shows it, into the struct at value and yields its ID. The present is
// the world as the last tick left it.
func (z *Zone) Seen(k *game.Kind, v View, value unsafe.Pointer, yield func(state.ID) bool) {
	kind := k.IndexIn(z.world.game)
	from, to, fraction := z.frames.around(&v, z.TimeOf(v))
	row := k.Viewed.NewRecord()
	shownNext := k.Viewed.NewRecord()
	fromPartial := v.stream != nil && v.stream.WasPartial(v.between.From)
	toPartial := v.stream != nil && v.stream.WasPartial(v.between.To)
	cursor := 0
	for i, id := range from.Tables[kind].IDs {
		if !fromPartial || !v.stream.Show(row, kind, id, v.between.From) {
			row.Set(from.Tables[kind].Row(i))
		}
		next, ok := to.Tables[kind].Seek(&cursor, id)
		if toPartial && v.stream.Show(shownNext, kind, id, v.between.To) {
			next = shownNext
		}
		if ok && fraction > 0 {
			k.Viewed.Blend(row, next, fraction)
		}
		k.Viewed.Load(value, row)
		if !yield(id) {
			return
		}
	}
}

// around returns the two frames that a view lies between, and how far it is from the first to the second. The time is
// the view's, within the cap. If those are not the ticks that the player drew, it clears the view's stream.
func (f *frames) around(v *View, t clock.NetworkTime) (from, to *state.Frame, fraction float64) {
	a, hasFrom := f.history.At(v.between.From)
	b, hasTo := f.history.At(v.between.To)
	if hasFrom && hasTo && t == v.time {
		return a.Frame, b.Frame, float64(v.between.Fraction) / protocol.FractionSteps
	}
	v.stream = nil
	if !v.past || f.history.Empty() {
		return f.newest, f.newest, 0
	}
	a, b = f.history.Around(t)
	if a.Tick != b.Tick {
		fraction = float64(t.Sub(a.Time)) / float64(b.Time.Sub(a.Time))
	}
	return a.Frame, b.Frame, fraction
}
