package zone

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// This file has what package finding needs to run a zone that is no game's.

// A Service is what a zone does in place of a game.
type Service int

// The services.
const (
	NoService Service = iota
	QueueService
	RoomListService
)

// serviceRate is enough for a zone that has no world.
const serviceRate = 10

// ForService returns the rules of a zone that has the game's schema, and runs none of its steps or hooks.
func (r *Rules) ForService(service Service, open func(*Zone) Hooks) *Rules {
	s := *r
	s.Service = service
	s.Open = open
	s.Rate = min(r.Rate, serviceRate)
	s.Heartbeat = max(r.Heartbeat, min(time.Second, r.Timeout/4))
	s.CloseAfter = defaultCloseAfter
	s.MaxPlayers = 0
	s.MaxSpectators = 0
	return &s
}

// Instant returns the driver's time, as of its last call.
func (z *Zone) Instant() clock.Instant { return z.env.ticker.now }

// Warn gives the driver something to log, but only now and then for each kind.
func (z *Zone) Warn(what What, detail string) { z.env.complain(what, "", detail) }

// HeardAt returns when the player's client last spoke.
func (p *Player) HeardAt() clock.Instant { return p.session.heardAt }

// RoundTrip is zero until one has been measured.
func (p *Player) RoundTrip() time.Duration { return p.session.roundTrip.mean }

// IsLeaving reports whether the player has gone, or is about to.
func (p *Player) IsLeaving() bool { return p.life().isEnding() }

// IsCongested reports whether what a connected player was sent is still waiting to leave.
func (p *Player) IsCongested() bool { return p.session.socket.Congested() }

// SendPacket has fill add to an envelope, and sends that to a connected player on the reliable channel.
func (p *Player) SendPacket(fill func(*wire.ServerEnvelope)) {
	fill(p.env.envelope())
	p.session.socket.Transmit(p.env.encode(), true)
}
