package engine

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/save"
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

func (z *Zone) openOn(value []byte) error {
	defer z.contain()
	if len(value) == 0 {
		z.hooks = z.rules.Open(z)
		return nil
	}
	return new(save.Timeline).Load(value, z.saveStamp(), func(c save.Candidate) error {
		w, saved, err := z.rules.decodeWorld(c.Game)
		if err != nil {
			return err
		}
		z.world, z.timeline, z.loaded, z.loadedVersion = w, c.Timeline, true, saved.Version
		if z.hooks = z.rules.Open(z); z.hooks.Wake != nil {
			if err := z.hooks.Wake(c.Absence); err != nil {
				return err
			}
		}
		z.notify(WorldLoaded, nil, fmt.Sprintf("after an absence of %v", c.Absence))
		if len(saved.Skipped) > 0 {
			z.notify(SaveSkipped, nil, strings.Join(saved.Skipped, ", "))
		}
		return nil
	})
}

// Start returns when network time is zero. For a persistent zone that is when it has loaded.
func (z *Zone) Start() clock.Instant { return z.host.Start }

// Loaded reports whether the world came from a save, and of which version.
func (z *Zone) Loaded() (version uint64, ok bool) { return z.loadedVersion, z.loaded }
