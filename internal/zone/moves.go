package zone

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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

// A moveOrder is what the game has asked for. The players who are to go together share one.
type moveOrder struct {
	to Destination
	// begun says that the game's code has returned. From then on the game hears nothing of the players, unless the move fails.
	begun bool
	// refusal is set once it has failed.
	refusal *wire.Goodbye
}

// A move is an order that is being carried out.
type move struct {
	*moveOrder
	players []*Player
}

// moves are those that wait for their seats, and those whose failure the game has yet to hear of.
type moves struct {
	booking, failed []*move
}

// Move sends players of one zone to another, all or none, once the game's code returns. The last call for a player counts.
func Move(to Destination, players []*Player) {
	to.By = ByMove
	m := move{moveOrder: &moveOrder{to: to}}
	for _, p := range players {
		switch {
		case p.IsBot():
			p.Kick("")
		case p.move != m.moveOrder && p.life().mayMove():
			p.move = m.moveOrder
			p.env.hasMoveOrders = true
			m.players = append(m.players, p)
		}
	}
	// One that is moved by Join, and alone, has no place here to stay in and nobody to wait for.
	if to.Name != "" && len(m.players) == 1 && m.players[0].life().phase == joining {
		m.leaveForGood(m.players[0].env)
	}
}

// dropOthers forgets the players that have since been kicked, or moved elsewhere.
func (m *move) dropOthers() {
	m.players = slices.DeleteFunc(m.players, func(p *Player) bool { return p.move != m.moveOrder || !p.life().mayMove() })
}

func (m *move) seated() (players []*Player) {
	return slices.DeleteFunc(slices.Clone(m.players), (*Player).IsSpectator)
}

// leave sends the players on their way, each with its seat if it has one.
func (m *move) leave(e *env, zone string, seats map[*Player]string, mayReturn bool) {
	m.dropOthers()
	route := Route{Zone: zone, Params: m.to.Params, MustExist: m.to.MustExist || m.to.Name == ""}
	if protocol.QueueOf(e.rules.Game, zone) != nil {
		route.Party = e.newParty(len(m.seated()))
	}
	for _, p := range m.players {
		route.Seat = seats[p]
		if mayReturn {
			route.Home = e.newID()
		}
		p.Leave(route)
	}
}

// leaveForGood sends the players to a named zone, with no seats and no way back.
func (m *move) leaveForGood(e *env) { m.leave(e, m.to.Name, nil, false) }

// Leave sends the player on its way once the game's code returns, unless it is to go for good.
func (p *Player) Leave(route Route) {
	p.move = nil
	p.life().move(route)
}

// IsMoving reports whether the player waits to learn if it can go to another zone.
func (p *Player) IsMoving() bool { return p.move != nil && p.move.begun }

// beginMoves books the seats of the moves that the game has asked for.
func (z *Zone) beginMoves() {
	for _, m := range z.takeMoveOrders() {
		m.dropOthers()
		queue := protocol.QueueOf(z.world.game, m.to.Name)
		switch {
		case len(m.players) == 0:
		case queue != nil && len(m.seated()) > queue.Rules.TeamSize:
			z.failMove(m, PartyTooLarge(queue, len(m.seated())))
		case m.to.Name == z.Name() || m.to.Name != "" && z.status.closing != nil:
			m.leaveForGood(&z.env)
		default:
			z.bookMove(m)
		}
	}
}

func (z *Zone) takeMoveOrders() (asked []*move) {
	if !z.env.hasMoveOrders {
		return nil
	}
	z.env.hasMoveOrders = false
	byOrder := map[*moveOrder]*move{}
	for _, p := range z.roster.players {
		if p.move != nil && !p.move.begun {
			p.move.begun = true
			byOrder[p.move] = &move{moveOrder: p.move}
			asked = append(asked, byOrder[p.move])
		}
		if m := byOrder[p.move]; m != nil {
			m.players = append(m.players, p)
		}
	}
	return asked
}

// PartyTooLarge is the refusal of a party that no team of a queue has room for.
func PartyTooLarge(q *game.Queue, size int) *wire.Goodbye {
	return protocol.Final(protocol.CodeInvalid, "a party of %d is too large for the queue %q, whose teams have %d", size, q.Name, q.Rules.TeamSize)
}

func (z *Zone) bookMove(m *move) {
	request := Booking{To: m.to}
	request.To.Address = m.players[0].identity.Address
	seats := map[*Player]string{}
	for _, p := range m.seated() {
		seats[p] = z.env.newID()
		request.Seats = append(request.Seats, board.Seat{ID: seats[p], Holder: p.identity.Holder()})
	}
	patience := zonePatience
	if m.to.Name == "" {
		patience = RoomPatience
	}
	z.moves.booking = append(z.moves.booking, m)
	z.Book(request, patience, func(answer Booked) {
		z.moves.booking = slices.DeleteFunc(z.moves.booking, func(other *move) bool { return other == m })
		z.finishMove(m, answer, seats)
	})
}

func (z *Zone) finishMove(m *move, answer Booked, seats map[*Player]string) {
	mayReturn := z.status.closing == nil
	switch why := answer.Refusal; {
	case why == nil:
		m.leave(&z.env, answer.Zone, seats, mayReturn)
		z.Release(answer.Zone, unusedSeats(seats)...)
	case m.to.Name == "" || !isWorthRetrying(why):
		z.failMove(m, why)
	case why.Code == protocol.CodeShutdown && !z.status.draining:
		// The other zone may take minutes to finish, and this one is still good to play in.
		z.failMove(m, why)
	default:
		m.leave(&z.env, m.to.Name, seats, mayReturn)
	}
}

// unusedSeats returns those of the players who have not left to take them.
func unusedSeats(seats map[*Player]string) (ids []string) {
	for p, id := range seats {
		if route := p.life().route; route == nil || route.Seat != id {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// isWorthRetrying reports whether a refusal is likely to be over by the time that a client has tried a few times.
func isWorthRetrying(why *wire.Goodbye) bool {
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

// announceLostMove is for a player that leaves for another reason, while the game still believes that it is moving.
func (z *Zone) announceLostMove(p *Player, why *wire.Goodbye) {
	if order := p.move; order != nil {
		p.move = nil
		z.announceFailedMove(p, order.to.Name, cmp.Or(order.refusal, why))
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
			m.leaveForGood(&z.env)
		} else {
			waiting = z.status.closing.Code == protocol.CodeClosed
		}
	}
	return waiting
}
