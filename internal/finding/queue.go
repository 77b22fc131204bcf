package finding

import (
	"cmp"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/matching"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A queue matches the players of its zone.
type queue struct {
	zone     *zone.Zone
	declared *game.Queue
	rooms    rooms
	matcher  matching.Matcher

	parties []*party          // in the order in which they came
	byCode  map[string]*party // those of more than one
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
		byCode: map[string]*party{}, members: map[*zone.Player]*member{}, refilling: map[string]bool{},
	}
}

func (q *queue) hooks() zone.Hooks {
	return zone.Hooks{
		Join: q.join, Leave: q.leave, Welcomed: q.welcomed, Tick: q.tick, Drain: drain(q.zone),
		// One who is sent back simply waits on.
		MoveFailed: func(*zone.Player, string, *wire.Goodbye) {},
	}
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
			vacancy.Bars = func(ticket int) bool { return q.ready[ticket].hasAnyOf(v.Departed) }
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
