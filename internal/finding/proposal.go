package finding

import (
	"cmp"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/matching"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/zone"
)

const (
	// answerWait is how long the players of a match have to show that they are still there.
	answerWait = 3 * time.Second
	// pauseAfterFailure is how long a queue makes no match after a room has failed to open.
	pauseAfterFailure = 2 * time.Second
)

// A proposal is a match whose players are still in the queue. They leave it only once all have answered and have a
// seat. So if one fails to, the others have lost nothing but those seconds.
type proposal struct {
	// room is the one to refill, or empty for a new one.
	room     string
	members  []*member
	seats    []board.Seat
	deadline clock.Instant
}

// propose is given how long the room, if any, has waited.
func (q *queue) propose(room string, waited time.Duration, placements ...matching.Placement) {
	now := q.zone.Instant()
	for _, placed := range placements {
		waited = max(waited, q.tickets[placed.Ticket].Waited)
	}
	p := &proposal{room: room, deadline: now.Add(answerWait)}
	for _, placed := range placements {
		party := q.ready[placed.Ticket]
		party.isProposed = true
		for _, m := range party.members {
			m.askedAt = now
			m.tell(q.statusOf(m), now)
			p.members = append(p.members, m)
			p.seats = append(p.seats, board.Seat{ID: q.zone.NewID(), Holder: m.holder, Team: placed.Team, Rating: m.rating, Waited: waited})
		}
	}
	if room != "" {
		q.refilling[room] = true
	}
	q.proposals = append(q.proposals, p)
}

func (p *proposal) all(holds func(*member) bool) bool {
	return !slices.ContainsFunc(p.members, func(m *member) bool { return !holds(m) })
}

// advance reports whether a proposal has stopped waiting for answers.
func (q *queue) advance(p *proposal) (over bool) {
	switch {
	case !p.all((*member).isPresent):
		q.withdraw(p)
	case p.all((*member).hasAnswered):
		q.book(p)
	case q.zone.Instant() >= p.deadline:
		q.withdraw(p)
	default:
		return false
	}
	return true
}

func (q *queue) withdraw(p *proposal) {
	delete(q.refilling, p.room)
	for _, m := range p.members {
		m.party.isProposed = false
	}
}

func (q *queue) book(p *proposal) {
	declared := q.declared
	to := zone.Destination{Name: p.room, MustExist: p.room != "", By: zone.ByQueue, Params: declared.Params}
	to.Lineup = &board.Lineup{Queue: declared.Name, Teams: declared.Rules.Teams, TeamSize: declared.Rules.TeamSize}
	// A new room counts against one player's address: the one that has gone longest without being refused a room.
	payer := slices.MinFunc(p.members, func(a, b *member) int { return cmp.Compare(a.pausedUntil, b.pausedUntil) })
	to.Address = payer.player.Identity().Address
	request := zone.Booking{To: to, Request: board.Request{Seats: p.seats, Queue: declared.Name}}
	q.zone.Book(request, zone.RoomPatience, func(answer zone.Booked) {
		q.withdraw(p)
		pausedUntil := q.zone.Instant().Add(pauseAfterFailure)
		switch why := answer.Refusal; {
		case why != nil && p.room != "":
			q.rooms.board.NoteFull(p.room)
		case why != nil && why.Code == protocol.CodeLimit:
			payer.pausedUntil = pausedUntil
		case why != nil:
			q.pausedUntil = pausedUntil
			q.zone.Warn(zone.MatchFailed, why.Reason)
		case p.all((*member).isPresent):
			q.send(p, answer.Zone)
		default:
			q.zone.Release(answer.Zone, p.seatIDs()...)
		}
	})
}

// send has the players leave for their seats. Those of one party who are sent back wait for each other.
func (q *queue) send(p *proposal, room string) {
	parties := map[*party]zone.Party{}
	for i, m := range p.members {
		if _, ok := parties[m.party]; !ok {
			parties[m.party] = q.zone.NewParty(m.party.size)
		}
		seat := p.seats[i]
		m.player.Leave(zone.Route{Zone: room, Seat: seat.ID, MustExist: true, Home: q.zone.NewID(), Party: parties[m.party], Waited: seat.Waited})
	}
}

func (p *proposal) seatIDs() (ids []string) {
	for _, seat := range p.seats {
		ids = append(ids, seat.ID)
	}
	return ids
}
