package zone

import (
	"slices"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// This file has the second half of a move: the way to the other zone, and the way back.

// A Route takes one player to another zone. It is what the player's ticket says.
type Route struct {
	Zone string
	// Seat is the ID of the one that is held there, or empty.
	Seat   string
	Params string
	Party  Party
	// MustExist says that the zone is not to be opened again, if it closes before the player gets there.
	MustExist bool
	// Home is set if a player who is refused there is to come back. Its seat here is held under that ID until it has arrived.
	Home string
	// Waited is how long it had been in the queue that has matched it.
	Waited    time.Duration
	Spectator bool
}

// movedPrefix begins the code of a party that the server has made.
const movedPrefix = "tactus/"

// A Party is some players that a queue keeps together.
type Party struct {
	Code string
	Size int
}

// NewParty returns one for players that are moved together.
func (z *Zone) NewParty(size int) Party { return z.env.newParty(size) }

func (e *env) newParty(size int) Party { return Party{Code: movedPrefix + e.newID(), Size: size} }

// IsMoved reports whether a zone has sent the party, so that one who goes missing cannot come by itself.
func (p Party) IsMoved() bool { return strings.HasPrefix(p.Code, movedPrefix) }

// A Return is what a player who has been sent back brings along.
type Return struct {
	// Epoch and Player say who it was in the zone that it left.
	Epoch  clock.Epoch
	Player uint64
	Why    wire.Goodbye
	// Waited is its route's.
	Waited time.Duration
}

// A pose is where a player's entity was as the player left for another zone.
type pose struct {
	kind   *game.Kind
	values []float64
}

func poseOf(p *Player) pose {
	if p.body == nil {
		return pose{}
	}
	return pose{kind: p.body.kind, values: p.body.kind.Exact.Pose(p.body.value)}
}

// takeBack puts a player who has been sent back, and has joined again, where it was.
func (z *Zone) takeBack(p *Player, r *Return) {
	i := slices.IndexFunc(z.roster.closed, func(c *closedSession) bool { return c.credentials.player == r.Player })
	if i >= 0 && r.Epoch == z.env.host.Epoch && p.body != nil {
		// A persistent entity has stayed in the zone, and whatever has moved it since stands.
		if was := z.roster.closed[i].pose; was.kind == p.body.kind && was.kind.Saved == nil {
			was.kind.Exact.SetPose(z.Get(was.kind, p.body.id), was.values)
		}
	}
	if !p.life().isEnding() {
		z.announceFailedMove(p, p.identity.From, &r.Why)
	}
}

// sendOn ends the session of a player that is going to another zone. If it has a saved profile, its client is sent on
// only once that is durable.
func (z *Zone) sendOn(p *Player, was pose, profile *profile) {
	e := &z.env
	closed := p.session.close(e, nil)
	closed.pose = was
	closed.sendRest(e)
	z.roster.keepClosed(e, closed)
	if profile != nil {
		profile.moved = closed
	} else {
		closed.sendOn(redirectFor(e, p))
	}
}

func redirectFor(e *env, p *Player) wire.Redirect {
	route := *p.session.life.route
	route.Spectator = p.IsSpectator()
	if e.host.Move == nil {
		return wire.Redirect{Zone: route.Zone}
	}
	return e.host.Move(p, route)
}
