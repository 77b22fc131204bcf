package zone

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A move first books its seats, and only then do its players leave. So one that is refused leaves them where they are.
// The other zone's Join cannot be asked ahead, since it needs what this zone's Leave makes of the profile. A player whom
// that refuses is sent back.

const (
	// zonePatience is how long a move waits for its seats. Its players then go without, and may be sent back.
	zonePatience = time.Second
	// RoomPatience is how long a move waits for a new room, without which it cannot go.
	RoomPatience = 6 * time.Second
)

// A Route takes one player to another zone. It is what the player's ticket says.
type Route struct {
	Zone string
	// Seat is the ID of the one that is held there, or empty.
	Seat   string
	Params string
	Party  Party
	// MustExist says that the zone is not to be opened again, if it closes before the player gets there.
	MustExist bool
	// MayReturn says that a player who is refused there is to come back.
	MayReturn bool
}

// A Party is some players that a queue keeps together.
type Party struct {
	Code string
	Size int
	// Moved says that a zone has sent them, so that one who goes missing cannot come by itself.
	Moved bool
}

// A Return is what a player who has been sent back brings along.
type Return struct {
	// Epoch and Player say who it was in the zone that it left.
	Epoch  clock.Epoch
	Player uint64
	Why    wire.Goodbye
}

// A move is some players that the game has sent somewhere together.
type move struct {
	to      Destination
	players []*Player
	// begun says that the game's code has returned. From then on the game hears nothing of the players, unless the move fails.
	begun   bool
	refusal *wire.Goodbye
}

// moves are those that have not been carried out yet.
type moves struct {
	asked, booking, failed []*move
}

// Move sends players of one zone to another, all or none, once the game's code returns. The last call for a player counts.
func Move(to Destination, players []*Player) {
	m := &move{to: to}
	for _, p := range players {
		switch {
		case p.IsBot():
			p.Kick("")
		case p.move != m && p.life().mayMove():
			p.move = m
			m.players = append(m.players, p)
		}
	}
	if len(m.players) == 0 {
		return
	}
	first := m.players[0]
	m.to.By = ByMove
	m.to.Address = first.identity.Address
	// One that is moved by Join has no place here to stay in.
	if to.Name != "" && slices.ContainsFunc(m.players, func(p *Player) bool { return p.life().phase == joining }) {
		m.leave(first.env, Route{Zone: to.Name}, nil)
		return
	}
	first.moves.asked = append(first.moves.asked, m)
}

// dropOthers forgets the players that have since been kicked, or moved elsewhere.
func (m *move) dropOthers() {
	m.players = slices.DeleteFunc(m.players, func(p *Player) bool { return p.move != m || !p.life().mayMove() })
}

func (m *move) seated() (players []*Player) {
	return slices.DeleteFunc(slices.Clone(m.players), (*Player).IsSpectator)
}

// leave sends the players on their way, each with its seat if it has one.
func (m *move) leave(e *env, route Route, seats map[*Player]string) {
	m.dropOthers()
	route.Params = m.to.Params
	if protocol.QueueOf(e.rules.Game, route.Zone) != nil {
		route.Party = Party{Code: e.newID(), Size: len(m.seated()), Moved: true}
	}
	for _, p := range m.players {
		route.Seat = seats[p]
		p.Leave(route)
	}
}

// Leave sends the player on its way once the game's code returns, unless it is to go for good.
func (p *Player) Leave(route Route) {
	p.move = nil
	p.life().move(route)
}

// IsMoving reports whether the player waits to learn if it can go to another zone.
func (p *Player) IsMoving() bool { return p.move != nil && p.move.begun }

// beginMoves books the seats of the moves that the game has asked for.
func (z *Zone) beginMoves() {
	asked := z.moves.asked
	z.moves.asked = nil
	for _, m := range asked {
		m.begun = true
		m.dropOthers()
		queue := protocol.QueueOf(z.world.game, m.to.Name)
		switch {
		case len(m.players) == 0:
		case queue != nil && len(m.seated()) > queue.Rules.TeamSize:
			z.failMove(m, PartyTooLarge(queue, len(m.seated())))
		case m.to.Name == z.Name() || m.to.Name != "" && z.status.closing != nil:
			m.leave(&z.env, Route{Zone: m.to.Name}, nil)
		default:
			z.bookMove(m)
		}
	}
}

// PartyTooLarge is the refusal of a party that no team of a queue has room for.
func PartyTooLarge(q *game.Queue, size int) *wire.Goodbye {
	return protocol.Final(protocol.CodeInvalid, "a party of %d is too large for the queue %q, whose teams have %d", size, q.Name, q.Rules.TeamSize)
}

func (z *Zone) bookMove(m *move) {
	request := Booking{To: m.to}
	seats := map[*Player]string{}
	for _, p := range m.seated() {
		seats[p] = z.env.newID()
		request.Seats = append(request.Seats, board.Seat{ID: seats[p]})
	}
	patience := zonePatience
	if m.to.Name == "" {
		patience = RoomPatience
	}
	z.moves.booking = append(z.moves.booking, m)
	z.Book(request, patience, func(answer Booked) {
		z.moves.booking = slices.DeleteFunc(z.moves.booking, func(other *move) bool { return other == m })
		mayReturn := z.status.closing == nil
		switch why := answer.Refusal; {
		case why == nil:
			m.leave(&z.env, Route{Zone: answer.Zone, MustExist: m.to.Name == "", MayReturn: mayReturn}, seats)
		case m.to.Name != "" && isPassing(why):
			m.leave(&z.env, Route{Zone: m.to.Name, MayReturn: mayReturn}, seats)
		default:
			z.failMove(m, why)
		}
	})
}

// isPassing reports whether a refusal is likely to be over by the time that a client has tried a few times.
func isPassing(why *wire.Goodbye) bool {
	return why.Retry && why.Code != protocol.CodeFull && why.Code != protocol.CodeLimit
}

// failMove tells the game only at the next tick, so that a hook which tries again cannot loop.
func (z *Zone) failMove(m *move, why *wire.Goodbye) {
	m.refusal = why
	z.moves.failed = append(z.moves.failed, m)
}

func (z *Zone) announceFailedMoves() {
	failed := z.moves.failed
	z.moves.failed = nil
	for _, m := range failed {
		m.dropOthers()
		for _, p := range m.players {
			p.move = nil
		}
		for _, p := range m.players {
			z.announceFailedMove(p, m.to.Name, m.refusal)
			z.deliverHeld(p, false)
		}
	}
}

func (z *Zone) announceFailedMove(p *Player, to string, why *wire.Goodbye) {
	z.env.stats.FailedMoves++
	if z.hooks.MoveFailed == nil {
		z.env.complain(MoveFailed, "", fmt.Sprintf("player %d to %q: %s", p.id, to, why.Reason))
		return
	}
	z.hooks.MoveFailed(p, to, why)
}

// hurryMoves is for a zone that is closing, in which nobody can stay. It reports whether any still wait for a new room.
func (z *Zone) hurryMoves() (waiting bool) {
	for _, m := range z.moves.booking {
		if m.to.Name != "" {
			m.leave(&z.env, Route{Zone: m.to.Name}, nil)
		} else {
			waiting = z.status.closing.Code == protocol.CodeClosed
		}
	}
	return waiting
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
	if e.host.Move == nil {
		return wire.Redirect{Zone: route.Zone}
	}
	return e.host.Move(p, route)
}
