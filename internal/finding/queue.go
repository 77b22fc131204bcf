package finding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/matching"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxRating keeps sums of ratings finite, and far from the limits of a float32.
const maxRating = 1e15

// A queue matches the players of its zone.
type queue struct {
	zone     *zone.Zone
	declared *game.Queue
	rooms    rooms
	matcher  matching.Matcher

	parties []*party              // in the order in which they came
	byCode  map[zone.Party]*party // those of more than one
	members map[*zone.Player]*member

	proposals []*proposal
	// refilling has the rooms that a proposal is for, whose vacancy is not offered twice.
	refilling map[string]bool
	// pausedUntil keeps a server that cannot open rooms from being asked in every tick.
	pausedUntil clock.Instant

	// These are memory for a pass.
	ready   []*party
	tickets []matching.Ticket
}

func newQueue(z *zone.Zone, b *board.Board, declared *game.Queue) *queue {
	return &queue{
		zone: z, declared: declared, rooms: rooms{board: b}, matcher: matching.Matcher{Rules: declared.Rules},
		byCode: map[zone.Party]*party{}, members: map[*zone.Player]*member{}, refilling: map[string]bool{},
	}
}

func (q *queue) hooks() zone.Hooks {
	return zone.Hooks{Join: q.join, Leave: q.leave, Welcomed: q.welcomed, Tick: q.tick, Drain: drain(q.zone)}
}

func (q *queue) join(p *zone.Player) error {
	m := &member{player: p, joinedAt: q.zone.Instant()}
	if q.declared.Rating != nil {
		m.rating = q.declared.Rating(unsafe.Pointer(p))
	}
	if math.IsNaN(m.rating) || math.Abs(m.rating) > maxRating {
		q.zone.Warn(zone.BadState, fmt.Sprintf("the queue %q was given a rating of %g", q.declared.Name, m.rating))
		return errors.New("the server has no rating for the player")
	}
	code := p.Identity().Party
	m.party = q.byCode[code]
	switch {
	case m.party == nil:
		m.party = q.addParty(code)
	case m.party.missing() == 0 && code.Moved:
		// The others have given up on it.
		m.party = q.addParty(zone.Party{})
	case m.party.missing() == 0:
		return fmt.Errorf("the party has its %d players already", code.Size)
	}
	m.party.members = append(m.party.members, m)
	q.members[p] = m
	return nil
}

func (q *queue) addParty(code zone.Party) *party {
	p := &party{code: code, size: max(code.Size, 1), createdAt: q.zone.Instant(), since: clock.Never}
	q.parties = append(q.parties, p)
	if p.size > 1 {
		q.byCode[code] = p
	}
	return p
}

func (q *queue) leave(p *zone.Player) {
	m := q.members[p]
	delete(q.members, p)
	party := m.party
	party.members = slices.DeleteFunc(party.members, func(other *member) bool { return other == m })
	if party.code.Moved {
		party.size--
	}
	if len(party.members) == 0 {
		delete(q.byCode, party.code)
	}
}

func (q *queue) welcomed(p *zone.Player) {
	m := q.members[p]
	m.tell(q.statusOf(m), q.zone.Instant())
}

func (q *queue) statusOf(m *member) wire.QueueStatus {
	return wire.QueueStatus{Waiting: uint32(len(q.members)), Missing: uint32(m.party.missing()), Found: m.party.isProposed}
}

func (q *queue) tick() {
	now := q.zone.Instant()
	q.parties = slices.DeleteFunc(q.parties, func(p *party) bool { return len(p.members) == 0 })
	q.proposals = slices.DeleteFunc(q.proposals, q.advance)
	if now >= q.pausedUntil {
		q.pass(now)
	}
	for _, p := range q.parties {
		for _, m := range p.members {
			m.tellIfChanged(q.statusOf(m), now)
		}
	}
}

// pass proposes a match to each set of parties that the matcher finds.
func (q *queue) pass(now clock.Instant) {
	q.ready = q.ready[:0]
	q.tickets = q.tickets[:0]
	for _, p := range q.parties {
		p.settle(now)
		if ticket, ok := p.ticket(now); ok {
			q.ready = append(q.ready, p)
			q.tickets = append(q.tickets, ticket)
		}
	}
	if len(q.tickets) == 0 {
		return
	}
	teams := q.vacantTeams(now)
	vacancies := make([]matching.Vacancy, len(teams))
	for i, t := range teams {
		vacancies[i] = t.Vacancy
	}
	matches, refills := q.matcher.Pass(q.tickets, vacancies)
	for _, r := range refills {
		team := teams[r.Vacancy]
		q.propose(team.room, team.Waited, matching.Placement{Ticket: r.Ticket, Team: team.team})
	}
	for _, placements := range matches {
		q.propose("", 0, placements...)
	}
}

type vacantTeam struct {
	matching.Vacancy
	room string
	team int
}

// vacantTeams has the longest wait first, and of one room's teams the emptiest.
func (q *queue) vacantTeams(now clock.Instant) (teams []vacantTeam) {
	q.rooms.refresh()
	for i := range q.rooms.all {
		room := &q.rooms.all[i]
		v := room.Vacancy
		if v == nil || v.Queue != q.declared.Name || q.refilling[room.Name] {
			continue
		}
		for team, free := range v.Free {
			// The game may have left the room fewer seats than its teams have.
			vacancy := matching.Vacancy{Free: min(free, room.Seats-room.Players), Rating: v.Rating, Waited: max(now.Sub(v.Since), 0)}
			if vacancy.Free > 0 {
				teams = append(teams, vacantTeam{Vacancy: vacancy, room: room.Name, team: team})
			}
		}
	}
	slices.SortStableFunc(teams, func(a, b vacantTeam) int {
		return cmp.Or(cmp.Compare(b.Waited, a.Waited), cmp.Compare(b.Free, a.Free))
	})
	return teams
}
