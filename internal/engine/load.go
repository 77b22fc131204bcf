package engine

import (
	"context"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// loadWorld opens the zone on what the store holds. The zone stays loading until the game has accepted the world, and
// a zone that ends while loading writes nothing.
func (s *saver) loadWorld(value []byte, err error) {
	z := s.zone
	if z.ended != nil {
		return
	}
	if err != nil {
		z.end(z.unreadable(s.world.key, err))
		return
	}
	if len(value) > 0 || s.Reserve == nil {
		s.openWorld(value)
		return
	}
	s.reserving = true
	s.Go(func(ctx context.Context) {
		end, refusal := s.Reserve(ctx)
		s.later(func() { s.reserved(end, refusal) })
	})
}

func (s *saver) reserved(end func(used bool), refusal *wire.Goodbye) {
	s.reserving, s.reservation = false, end
	if refusal != nil {
		s.zone.end(refusal)
	}
	if s.zone.ended == nil {
		s.provisional = true
		s.openWorld(nil)
	}
}

func (s *saver) endReservation(used bool) {
	if s.reservation != nil {
		s.reservation(used)
		s.reservation = nil
	}
}

// establish has a provisional world saved from now on, since a player has joined it.
func (s *saver) establish() {
	if s != nil {
		s.provisional = false
	}
}

// closeIfUnwanted ends a provisional zone whose every hello has been refused. Left open, it would take the game's
// changes and save none of them.
func (s *saver) closeIfUnwanted() {
	z := s.zone
	if s.provisional && z.stats.RefusedJoins > 0 && len(s.entrants) == 0 {
		z.Stop(z.now, retryable(farewell(CodeClosed, "the zone was empty")))
	}
}

func (s *saver) openWorld(value []byte) {
	z := s.zone
	// The wait for the store is part of the absence, and not a run of dropped ticks.
	if z.host.Wall != 0 {
		z.host.Wall = z.wallAt(z.networkTime(z.now))
	}
	z.host.Start = z.now
	z.pacer = clock.NewPacer(z.schedule, z.now, clock.PacerOptions{})

	if err := z.openOn(value); err != nil {
		z.end(z.unloadable(s.world.key, err))
	}
	if z.ended != nil {
		return
	}
	// The first commit fences out any earlier owner, and makes the absence part of the save.
	s.loading, s.asked = false, true
	z.Run(z.now, func() {})
	for _, f := range s.postponed {
		z.Run(z.now, f)
	}
	s.postponed = nil
	s.admitWaiting(func(*entrant) bool { return true })
}

// Start returns when network time is zero. For a persistent zone that is when it has loaded.
func (z *Zone) Start() clock.Instant { return z.host.Start }
