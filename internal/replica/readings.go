package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/stats"
)

// Game returns the replica's game. Without one of its own, that is nil until the first welcome.
func (r *Replica) Game() *game.Game { return r.game }

// Zone returns the name or room code of the zone that the replica is in, or is joining.
func (r *Replica) Zone() string { return r.greeter.zone }

// PlayerID returns the player's ID in that zone, or zero before the first welcome.
func (r *Replica) PlayerID() uint64 { return r.greeter.playerID }

// Now returns the time of the driver's last call.
func (r *Replica) Now() clock.Instant { return r.now }

// Synchronised reports whether a round trip has bounded the estimate of the server's time.
func (r *Replica) Synchronised() bool {
	return r.session != nil && r.session.clock.estimator.Stats().Synchronised
}

// ServerTimeAt converts a local instant to network time. It is not ok before the session's first snapshot.
func (r *Replica) ServerTimeAt(at clock.Instant) (t clock.NetworkTime, ok bool) {
	if r.session == nil || r.session.clock.anchored == 0 {
		return 0, false
	}
	t, _, ok = r.session.clock.estimator.Now(at)
	return t, ok
}

// Estimator returns the current session's estimator, or nil.
func (r *Replica) Estimator() *clock.Estimator {
	if r.session == nil {
		return nil
	}
	return &r.session.clock.estimator
}

// Wall returns the server's UTC now, counted from its newest anchor.
func (r *Replica) Wall() (clock.WallMillis, bool) {
	now, ok := r.ServerTimeAt(r.now)
	if !ok {
		return 0, false
	}
	c := &r.session.clock
	return c.wall.Add(now.Sub(c.wallAt)), true
}

// RenderTime returns the moment that the last frame drew.
func (r *Replica) RenderTime() (clock.NetworkTime, bool) {
	if r.session == nil {
		return 0, false
	}
	frame := r.session.view.Frame()
	return frame.Time, frame.Started
}

// PredictedTime returns the moment that prediction has reached, or without any the render clock's.
func (r *Replica) PredictedTime() (clock.NetworkTime, bool) {
	if r.session == nil {
		return 0, false
	}
	if t, ok := r.session.predictor.Time(); ok {
		return t, true
	}
	return r.RenderTime()
}

// Loaded returns the share of the entities in view that the last frame had.
func (r *Replica) Loaded() float64 {
	if r.session == nil {
		return 0
	}
	return r.session.view.Current().Loaded()
}

// Age returns for how long the view has had no sample of an entity that is moving.
func (r *Replica) Age(k *game.Kind, id state.ID) (age time.Duration, ok bool) {
	if r.session == nil || !r.session.view.Current().Exists() {
		return 0, false
	}
	current := r.session.view.Current()
	ticks, ok := current.Samples().Age(k.IndexIn(r.game), id)
	return time.Duration(ticks) * r.session.clock.schedule.IntervalAt(current.Tick), ok
}

// KindBytes returns how much of a kind's entities has come in this session.
func (r *Replica) KindBytes(k *game.Kind) uint64 {
	if r.session == nil {
		return 0
	}
	return r.session.kindBits[k.IndexIn(r.game)] / 8
}

// NewestTime returns the time of the newest snapshot that has arrived.
func (r *Replica) NewestTime() (clock.NetworkTime, bool) {
	if r.session == nil {
		return 0, false
	}
	newest := &r.session.decoder.newest
	return newest.Time, newest.Tick != 0
}

// Schedule returns how ticks convert to time, as the server sent it.
func (r *Replica) Schedule() (clock.Schedule, bool) {
	if r.session == nil {
		return clock.Schedule{}, false
	}
	return r.session.clock.schedule, true
}

// InputSequence returns that of the newest input sampled.
func (r *Replica) InputSequence() clock.InputSequence {
	if r.session == nil {
		return 0
	}
	return r.session.predictor.Sequence()
}

// ResetView sends the render clock to where it should be.
func (r *Replica) ResetView() {
	if r.session != nil {
		r.session.view.ResetClock()
	}
}

// SetDroppedCaptureLines takes that reading from the driver, which owns the capture.
func (r *Replica) SetDroppedCaptureLines(n uint64) { r.counters.DroppedCaptureLines = n }

// CountDroppedDatagrams counts what the driver's connection has just declined to send.
func (r *Replica) CountDroppedDatagrams(n uint64) { r.counters.DroppedDatagrams += n }

// Stats returns the replica's readings.
func (r *Replica) Stats() stats.Client {
	readings := *r.counters
	s := r.session
	if s == nil {
		return readings
	}
	readings.Clock = s.clock.estimator.Stats()
	readings.Pacer = s.predictor.PacerStats()
	readings.View = s.view.Stats()
	newest := s.decoder.newest
	readings.Quiet = newest.Still
	readings.Deferred = newest.Deferred
	if newest.Deferred > 0 {
		readings.DeferredAge = time.Duration(newest.Samples().MeanAge() * float64(s.clock.schedule.IntervalAt(newest.Tick)))
	}
	if now, ok := r.ServerTimeAt(r.now); ok {
		schedule := s.clock.schedule
		tick := schedule.TickAt(now)
		readings.ServerTime = now
		readings.IntoTick = now.Sub(schedule.TimeOf(tick))
		readings.TickInterval = schedule.IntervalAt(tick.Add(1))
	}
	frame := s.view.Frame()
	if then, ok := r.ServerTimeAt(frame.At); ok && frame.Started {
		readings.ViewDelay = then.Sub(frame.Time)
	}
	return readings
}
