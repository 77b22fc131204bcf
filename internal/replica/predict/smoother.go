package predict

import (
	"cmp"
	"time"

	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// gapTime is how long an entity takes to get from one timeline to the other. It is well over the usual distance between
// them, so that the entity slows down or speeds up, and does not turn back.
const gapTime = 500 * time.Millisecond

// A smoother places bodies on screen. Each is drawn one tick behind the prediction, between its last two ticks, so that
// it moves steadily at any frame rate.
type smoother struct {
	elapsed time.Duration // since the last frame
	// lag is the length of that tick in this frame, and lagBefore in the last. They differ when the tick rate changes.
	lag, lagBefore time.Duration
	// leastFade is the shortest time constant with which offsets may shrink, after such a change.
	leastFade time.Duration
}

// advance starts a frame. A change of lag would make bodies jump, so it is played out at a tenth of real time.
func (s *smoother) advance(elapsed, tickInterval time.Duration) {
	s.elapsed = elapsed
	s.lagBefore = cmp.Or(s.lag, tickInterval)
	s.lag = tickInterval
	s.leastFade = max(s.leastFade-elapsed, 10*(s.lag-s.lagBefore).Abs())
}

// place works out the pose of a body that the predictor has claimed. Its corrections shrink with a time constant.
func (s *smoother) place(b *body, t *timeline, fade time.Duration) {
	layout := b.kind.Exact
	// Between replays this record is free to use.
	next := b.uncorrected
	if s.lagBefore != s.lag {
		withOldLag := layout.NewRecord()
		s.interpolate(withOldLag, b, t, s.lagBefore)
		s.interpolate(next, b, t, s.lag)
		layout.Absorb(b.offset, withOldLag, next)
	}
	s.interpolate(next, b, t, s.lag)
	fade = max(fade, s.leastFade)
	if fade == 0 || !b.shown || b.changesTimeline {
		clear(b.offset)
	}
	layout.Displace(next, b.offset)
	shrink(b.offset, fade, fade+s.elapsed)
	s.closeGap(b, scene.Pose{Layout: layout, Record: next})
}

// closeGap sets a body's pose to where its timeline has it, plus what is left of the gap to the other timeline.
func (s *smoother) closeGap(b *body, to scene.Pose) {
	layout := to.Layout
	teleported := layout.Mark(b.pose.Record, state.MarkTeleports) != layout.Mark(to.Record, state.MarkTeleports)
	switch {
	case teleported || !b.shown:
		b.gapLeft = 0
	case b.changesTimeline:
		clear(b.gap)
		layout.Absorb(b.gap, b.pose.Record, to.Record)
		b.gapLeft = gapTime
	default:
		left := max(0, b.gapLeft-s.elapsed)
		shrink(b.gap, left, b.gapLeft)
		b.gapLeft = left
	}
	b.changesTimeline = false
	b.pose.Layout = layout
	b.pose.Record.Set(to.Record)
	if b.gapLeft > 0 {
		layout.Displace(b.pose.Record, b.gap)
	}
}

// shrink scales an offset by the ratio of two times.
func shrink(offset []float64, to, from time.Duration) {
	if from == 0 {
		return
	}
	keep := float64(to) / float64(from)
	for i := range offset {
		offset[i] *= keep
		// Left to fade, an offset would turn denormal and be slow.
		if offset[i]*offset[i] < 1e-24 {
			offset[i] = 0
		}
	}
}

// interpolate sets dst to a body as it was some time behind the prediction. One that has stopped is drawn where it is.
func (s *smoother) interpolate(dst state.Record, b *body, t *timeline, lag time.Duration) {
	dst.Set(b.current)
	if b.tick == t.head() {
		back := float64(lag) - t.pacer.Alpha()*float64(s.lag)
		b.kind.Exact.Blend(dst, b.previous, back/float64(t.schedule.IntervalAt(b.tick)))
	}
}
