package engine

import (
	"github.com/tactus-netcode/tactus/clock"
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
