package replica

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/stats"
)

// Game returns the replica's game. Without one of its own, that is nil until the first welcome.
func (r *Replica) Game() *game.Game { return r.game }

// Zone returns the name or room code of the zone that the replica is in, or is joining.
func (r *Replica) Zone() string { return r.zone }

// PlayerID returns the player's ID in that zone, or zero before the first welcome.
func (r *Replica) PlayerID() uint64 { return r.playerID }

// Now returns the time of the driver's last call.
func (r *Replica) Now() clock.Instant { return r.now }

// Synchronised reports whether a round trip has bounded the estimate of the server's time.
func (r *Replica) Synchronised() bool {
	return r.world != nil && r.world.estimator.Stats().Synchronised
}

// ServerTimeAt converts a local instant to network time. It is not ok before the world's first snapshot.
func (r *Replica) ServerTimeAt(at clock.Instant) (t clock.NetworkTime, ok bool) {
	if r.world == nil || r.world.anchored == 0 {
		return 0, false
	}
	t, _, ok = r.world.estimator.Now(at)
	return t, ok
}

// Estimator returns the current world's estimator, or nil.
func (r *Replica) Estimator() *clock.Estimator {
	if r.world == nil {
		return nil
	}
	return &r.world.estimator
}

// Wall returns the server's UTC now, counted from its newest anchor.
func (r *Replica) Wall() (clock.WallMillis, bool) {
	now, ok := r.ServerTimeAt(r.now)
	if !ok {
		return 0, false
	}
	return r.world.wall.Add(now.Sub(r.world.wallAt)), true
}

// RenderTime returns the moment that the last frame drew.
func (r *Replica) RenderTime() (clock.NetworkTime, bool) {
	if r.world == nil {
		return 0, false
	}
	return r.world.frame.Time, r.world.framed
}

// NewestTime returns the time of the newest snapshot that has arrived.
func (r *Replica) NewestTime() (clock.NetworkTime, bool) {
	if r.world == nil {
		return 0, false
	}
	return r.world.newest.time, r.world.newest.tick != 0
}

// Schedule returns how ticks convert to time, as the server sent it.
func (r *Replica) Schedule() (clock.Schedule, bool) {
	if r.world == nil {
		return clock.Schedule{}, false
	}
	return r.world.schedule, true
}

// ResetView sends the render clock to where it should be.
func (r *Replica) ResetView() {
	if r.world != nil {
		r.world.clock.Reset()
	}
}

// Stats returns the replica's readings.
func (r *Replica) Stats() stats.Client {
	s, w := r.stats, r.world
	if w == nil {
		return s
	}
	s.Clock, s.Pacer, s.View, s.Quiet = w.estimator.Stats(), w.pacer.Stats(), w.clock.Stats(), w.newest.still
	if now, ok := r.ServerTimeAt(r.now); ok {
		tick := w.schedule.TickAt(now)
		s.ServerTime, s.IntoTick, s.TickInterval = now, now.Sub(w.schedule.TimeOf(tick)), w.schedule.IntervalAt(tick.Add(1))
	}
	if then, ok := r.ServerTimeAt(w.framedAt); ok && w.framed {
		s.ViewDelay = then.Sub(w.frame.Time)
	}
	return s
}
