package predict

import (
	"cmp"
	"time"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// correctionFade is the time constant with which a correction fades from the screen.
const correctionFade = 80 * time.Millisecond

// A smoother places bodies on screen. Each is drawn one tick behind the pacer, between its last two ticks, so that it
// moves steadily at any frame rate.
type smoother struct {
	// lag is the length of that tick in this frame, and lagBefore in the last. They differ when the tick rate changes.
	lag, lagBefore time.Duration
	// fade is the time constant with which offsets shrink, and keep is the share of them that outlasts this frame.
	fade time.Duration
	keep float64
}

// advance starts a frame. A change of lag would make bodies jump, so it is played out at a tenth of real time.
func (s *smoother) advance(elapsed, tickInterval time.Duration) {
	s.lagBefore = cmp.Or(s.lag, tickInterval)
	s.lag = tickInterval
	s.fade = max(s.fade-elapsed, 10*(s.lag-s.lagBefore).Abs(), correctionFade)
	s.keep = float64(s.fade) / float64(s.fade+elapsed)
}

func (s *smoother) place(b *body, t *timeline) {
	layout := b.kind.Exact
	s.interpolate(b.pose, b, t, s.lag)
	if s.lagBefore != s.lag {
		// Between replays this record is free to use.
		withOldLag := b.uncorrected
		s.interpolate(withOldLag, b, t, s.lagBefore)
		layout.Absorb(b.offset, withOldLag, b.pose)
	}
	layout.Displace(b.pose, b.offset)
	for i := range b.offset {
		b.offset[i] *= s.keep
		// Left to fade, an offset would turn denormal and be slow.
		if b.offset[i]*b.offset[i] < 1e-24 {
			b.offset[i] = 0
		}
	}
}

// interpolate sets dst to a body as it was some time behind the pacer. One that has stopped is drawn where it is.
func (s *smoother) interpolate(dst state.Record, b *body, t *timeline, lag time.Duration) {
	dst.Set(b.current)
	if b.tick == t.tick {
		back := float64(lag) - t.pacer.Alpha()*float64(s.lag)
		b.kind.Exact.Blend(dst, b.previous, back/float64(t.schedule.IntervalAt(b.tick)))
	}
}

// Draw works out the pose of every body, for a frame that comes this long after the last.
func (p *Predictor) Draw(elapsed time.Duration) {
	p.smoother.advance(elapsed, p.TickInterval())
	if p.self != nil {
		p.smoother.place(p.self, &p.timeline)
	}
	for _, s := range p.effects.spawns {
		p.smoother.place(s.body, &p.timeline)
	}
}

// Pose returns the predicted pose of an entity that the server spawned, to be drawn in place of the view's.
func (p *Predictor) Pose(id state.ID) (scene.Pose, bool) {
	if p.self == nil || p.self.id != id {
		return scene.Pose{}, false
	}
	return p.self.drawn(), true
}

// IsSpawn reports whether an entity is a predicted spawn. Then the predictor alone says whether and where it is drawn.
func (p *Predictor) IsSpawn(id state.ID) bool { return p.effects.findSpawn(id) != nil }

// SpawnPose returns the pose of a predicted spawn of a kind, if it is to be drawn.
func (p *Predictor) SpawnPose(k *game.Kind, id state.ID) (scene.Pose, bool) {
	s := p.effects.findSpawn(id)
	if s == nil || s.body.kind != k || s.hidden {
		return scene.Pose{}, false
	}
	return s.body.drawn(), true
}

// EachSpawn yields the predicted spawns of a kind that are to be drawn, oldest first.
func (p *Predictor) EachSpawn(k *game.Kind, yield func(state.ID, scene.Pose) bool) {
	for _, s := range p.effects.spawns {
		if s.body.kind != k || s.hidden {
			continue
		}
		if !yield(s.body.id, s.body.drawn()) {
			return
		}
	}
}
