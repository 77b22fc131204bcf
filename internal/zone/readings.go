package zone

import (
	"math/rand/v2"
	"time"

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

// Interval returns the time from this tick to the next.
func (z *Zone) Interval() time.Duration { return z.env.ticker.schedule.IntervalAt(z.Tick().Add(1)) }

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

// Restart ends the zone once the game's code returns, with a goodbye after which its clients connect again.
func (z *Zone) Restart(reason string) {
	code := protocol.CodeClosed
	if z.status.draining {
		code = protocol.CodeShutdown
	}
	z.status.closing = protocol.Retryable(code, "%s", reason)
}

// Players returns the players and the spectators, in the order in which they joined.
func (z *Zone) Players() []*Player { return z.roster.players }

// Stats returns the zone's readings.
func (z *Zone) Stats() stats.Zone {
	s := z.env.stats
	// A zone that has failed still counts those that it had.
	spectators := min(z.seating.status.Spectators, len(z.roster.players))
	players := len(z.roster.players) - spectators
	switch z.env.rules.Service {
	case NoService:
		s.Players = players
		s.Spectators = spectators
		s.Connected = z.roster.connected()
		s.Entities = z.world.count()
	case QueueService:
		s.Queued = players
	case RoomListService:
		s.Browsing = spectators
	}
	return s
}
