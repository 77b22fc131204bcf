package finding

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/matching"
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
			p.seats = append(p.seats, board.Seat{ID: q.zone.NewID(), Team: placed.Team, Rating: m.rating, Waited: waited})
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
	request := zone.Booking{To: to, Request: board.Request{Seats: p.seats, Queue: declared.Name}}
	q.zone.Book(request, zone.RoomPatience, func(answer zone.Booked) {
		q.withdraw(p)
		switch {
		case answer.Zone == "" && p.room != "":
			q.rooms.board.NoteFull(p.room)
		case answer.Refusal != nil:
			q.pausedUntil = q.zone.Instant().Add(pauseAfterFailure)
			q.zone.Warn(zone.MatchFailed, answer.Refusal.Reason)
		case p.all((*member).isPresent):
			for i, m := range p.members {
				m.player.Leave(zone.Route{Zone: answer.Zone, Seat: p.seats[i].ID, MustExist: true})
			}
		}
	})
}
