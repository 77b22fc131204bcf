package zone

import (
	"math/rand/v2"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/stats"
)

// Name returns the zone's name.
func (z *Zone) Name() string { return z.env.host.Name }

// Start returns when network time is zero. For a persistent zone that is when it has loaded.
func (z *Zone) Start() clock.Instant { return z.env.ticker.start }

// Tick returns the tick that is running, or ran last.
func (z *Zone) Tick() clock.Tick { return z.env.ticker.tick }

// Now returns that tick's time.
func (z *Zone) Now() clock.NetworkTime { return z.env.ticker.time }

// Wall returns that tick's time as UTC.
func (z *Zone) Wall() clock.WallMillis { return z.env.ticker.wall() }

// Schedule returns how ticks convert to time.
func (z *Zone) Schedule() clock.Schedule { return z.env.ticker.schedule }

// Timeline returns how long the world has lived, over all its runs.
func (z *Zone) Timeline() save.Timeline { return z.env.ticker.timeline }

// SetRate asks for another tick rate.
func (z *Zone) SetRate(rate int) error {
	if err := checkRate(rate); err != nil {
		return err
	}
	z.env.ticker.wantedRate = rate
	return nil
}

// Rand returns the game's random numbers.
func (z *Zone) Rand() *rand.Rand { return z.rand }

// NextCutscene returns a run ID that the zone has not used. It saturates.
func (z *Zone) NextCutscene() uint32 {
	z.cutscenes = max(z.cutscenes, z.cutscenes+1)
	return z.cutscenes
}

// Close ends the zone once the game's code returns.
func (z *Zone) Close(reason string) {
	z.status.closing = protocol.Final(protocol.CodeClosed, "%s", reason)
}

// Players returns the players, in the order in which they joined.
func (z *Zone) Players() []*Player { return z.roster.players }

// Stats returns the zone's readings.
func (z *Zone) Stats() stats.Zone {
	s := z.env.stats
	s.Players = len(z.roster.players)
	s.Connected = z.roster.connected()
	s.Entities = z.world.count()
	return s
}
