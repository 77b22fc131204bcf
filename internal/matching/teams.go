package matching

import (
	"cmp"
	"math"
	"slices"
)

// packingSteps bounds the work of fitting parties into teams.
const packingSteps = 512

// A packer fits parties into teams.
type packer struct {
	sizes, teamOf, free []int
	steps               int
}

// pack returns a team for each party, or nil if it finds none. That lasts until the next call, and depends only on the
// sizes and their order.
func (p *packer) pack(rules *Rules, sizes []int) (teamOf []int) {
	p.sizes = sizes
	p.teamOf = slices.Grow(p.teamOf[:0], len(sizes)+1)[:len(sizes)]
	p.free = p.free[:0]
	for range min(rules.Teams, len(sizes)) {
		p.free = append(p.free, rules.TeamSize)
	}
	p.steps = packingSteps
	if !p.place(0) {
		return nil
	}
	return p.teamOf
}

// place tries the teams from a different one for each party, so that parties tend to play against each other.
func (p *packer) place(party int) bool {
	if party == len(p.sizes) {
		return true
	}
	triedFree := -1
	for i := range p.free {
		team := (party + i) % len(p.free)
		if p.free[team] < p.sizes[party] || p.free[team] == triedFree || p.steps == 0 {
			continue
		}
		p.steps--
		triedFree = p.free[team]
		p.teamOf[party] = team
		p.free[team] -= p.sizes[party]
		if p.place(party + 1) {
			return true
		}
		p.free[team] += p.sizes[party]
	}
	return false
}

// maxSwapRounds bounds the rounds of swaps that even the teams out.
const maxSwapRounds = 4

// teams deals a match's tickets out.
type teams struct {
	packer  packer
	sizes   []int
	members []member
	sides   []side
}

type member struct {
	ticket, size, team int
	// strength is the sum of its players' ratings.
	strength float64
}

type side struct {
	free     int
	strength float64
}

// deal places the parties as the search did, gives each single player, best first, to the weakest team that has a seat,
// and then swaps tickets for as long as that makes two teams more even.
func (t *teams) deal(rules *Rules, l *ladder, chosen []int32) []Placement {
	t.members = t.members[:0]
	t.sizes = t.sizes[:0]
	for _, i := range chosen {
		r := &l.rungs[i]
		t.members = append(t.members, member{ticket: int(r.ticket), size: int(r.size), strength: r.rating * float64(r.size)})
		if r.size > 1 {
			t.sizes = append(t.sizes, int(r.size))
		}
	}
	slices.SortStableFunc(t.members, func(a, b member) int {
		if a.size > 1 || b.size > 1 {
			return cmp.Compare(min(b.size, 2), min(a.size, 2))
		}
		return cmp.Compare(b.strength, a.strength)
	})
	t.sides = t.sides[:0]
	for range rules.Teams {
		t.sides = append(t.sides, side{free: rules.TeamSize})
	}
	for i, team := range t.packer.pack(rules, t.sizes) {
		t.seat(&t.members[i], team)
	}
	for i := len(t.sizes); i < len(t.members); i++ {
		t.seat(&t.members[i], t.weakestWithASeat())
	}
	swapped := rules.TeamSize > 1 && rules.Teams > 1
	for round := 0; swapped && round < maxSwapRounds; round++ {
		swapped = t.swapAll()
	}
	placements := make([]Placement, len(t.members))
	for i, m := range t.members {
		placements[i] = Placement{Ticket: m.ticket, Team: m.team}
	}
	return placements
}

func (t *teams) seat(m *member, team int) {
	m.team = team
	t.sides[team].free -= m.size
	t.sides[team].strength += m.strength
}

func (t *teams) weakestWithASeat() int {
	weakest := none
	for i, s := range t.sides {
		if s.free > 0 && (weakest == none || s.strength < t.sides[weakest].strength) {
			weakest = i
		}
	}
	return weakest
}

func (t *teams) swapAll() (swapped bool) {
	for i := range t.members {
		for j := range i {
			a, b := &t.members[i], &t.members[j]
			if a.team == b.team || a.size != b.size {
				continue
			}
			lead := t.sides[a.team].strength - t.sides[b.team].strength
			change := a.strength - b.strength
			if math.Abs(lead-2*change) < math.Abs(lead) {
				t.sides[a.team].strength -= change
				t.sides[b.team].strength += change
				a.team, b.team = b.team, a.team
				swapped = true
			}
		}
	}
	return swapped
}
