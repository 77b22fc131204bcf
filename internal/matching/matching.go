// Package matching decides who in a queue plays with whom. A pass is a pure function of the tickets and of how long
// each has waited.
package matching

import (
	"math"
	"time"
)

// Rules say what a match is, and how unlike its players may be.
type Rules struct {
	Teams, TeamSize int
	// Gap is the largest spread of a match for a ticket that has just come. It grows by GapPerSecond, up to MaxGap.
	Gap, GapPerSecond, MaxGap float64
	// RoundTripWeight is how much a millisecond between two round trips adds to the spread.
	RoundTripWeight float64
}

// Seats returns how many players a match has.
func (r *Rules) Seats() int { return r.Teams * r.TeamSize }

func (r *Rules) gapAfter(waited time.Duration) float64 {
	return min(r.Gap+r.GapPerSecond*waited.Seconds(), r.MaxGap)
}

// A Ticket is a party that waits. One player is a party of one.
type Ticket struct {
	Size int
	// Rating is the mean of its players', and RoundTrip the longest.
	Rating            float64
	RoundTrip, Waited time.Duration
}

// A Vacancy is the free seats of one team in a match that has begun.
type Vacancy struct {
	Free int
	// Rating is the mean of that match's players.
	Rating float64
	Waited time.Duration
	// Bars, if set, reports whether the ticket at an index may not have a seat.
	Bars func(ticket int) bool
}

// A Placement puts a ticket in a team. Both are indexes.
type Placement struct{ Ticket, Team int }

// A Refill gives a ticket seats of a vacancy. Both are indexes.
type Refill struct{ Ticket, Vacancy int }

// A Matcher runs passes, and keeps their memory. It is not safe for concurrent use.
type Matcher struct {
	Rules

	ladder  ladder
	search  search
	teams   teams
	matches [][]Placement
}

// Pass refills the vacancies and then makes matches. Both lists must have the longest wait first, and are served in that
// order. No ticket is used twice. The matches last until the next call.
func (m *Matcher) Pass(tickets []Ticket, vacancies []Vacancy) (matches [][]Placement, refills []Refill) {
	m.ladder.build(tickets, &m.Rules)
	matches = m.matches[:0]
	for i, v := range vacancies {
		refills = m.refill(refills, tickets, v, i)
	}
	for i := range tickets {
		if m.ladder.players < m.Seats() {
			break
		}
		if i%prefetchCount == 0 {
			m.ladder.prefetch(i)
		}
		anchor := m.ladder.rungOf[i]
		if anchor == none {
			continue
		}
		chosen := m.search.around(&m.Rules, &m.ladder, anchor, m.gapAfter(tickets[i].Waited))
		if chosen == nil {
			continue
		}
		matches = append(matches, m.teams.deal(&m.Rules, &m.ladder, chosen))
		for _, rung := range chosen {
			m.ladder.remove(rung)
		}
	}
	m.matches = matches
	return matches, refills
}

// refill gives a vacancy the tickets that have waited longest of those near its rating.
func (m *Matcher) refill(refills []Refill, tickets []Ticket, v Vacancy, index int) []Refill {
	for v.Free > 0 {
		oldest := int32(none)
		walk := m.ladder.walkFromRating(v.Rating)
		for range m.reach() {
			next := walk.next(math.Inf(1))
			if next == none {
				break
			}
			r := &m.ladder.rungs[next]
			gap := m.gapAfter(max(v.Waited, tickets[r.ticket].Waited))
			fits := int(r.size) <= v.Free && math.Abs(r.rating-v.Rating) <= gap
			fits = fits && (v.Bars == nil || !v.Bars(int(r.ticket)))
			if fits && (oldest == none || r.ticket < m.ladder.rungs[oldest].ticket) {
				oldest = next
			}
		}
		if oldest == none {
			break
		}
		r := &m.ladder.rungs[oldest]
		refills = append(refills, Refill{Ticket: int(r.ticket), Vacancy: index})
		v.Free -= int(r.size)
		m.ladder.remove(oldest)
	}
	return refills
}

// reach is how many tickets of the nearest ratings one search looks at. It keeps a pass linear in the tickets.
func (r *Rules) reach() int { return 16 + 2*r.Seats() }
