package football

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
)

const (
	// A client sends an input each tick, so one that has sent none for this long is hidden or cut off.
	quietAfter = 1500 * time.Millisecond
	// A seat is kept for a quiet player for this long. After that a visitor who is waiting may have it.
	keepSeatFor = 20 * time.Second
)

var botNames = [2][teamSize]string{{"Pip", "Juno", "Otto"}, {"Rex", "Mika", "Bruno"}}

// A seat is a place in a team. Its disc is steered by its human, or else by its bot. With neither it has no disc.
type seat struct {
	team       Team
	place      int
	disc       tactus.ID
	human, bot *tactus.Player
}

type seats []*seat

func newSeats(z *tactus.Zone, botsPerTeam int) (all seats) {
	for place := range teamSize {
		for _, team := range []Team{Blue, Orange} {
			s := &seat{team: team, place: place}
			if place < botsPerTeam {
				s.bot = z.AddBot()
			}
			all = append(all, s)
		}
	}
	return all
}

// update seats those who are waiting, oldest first, and gives each disc to its driver.
func (all seats) update(z *tactus.Zone, names names) {
	for p := range z.Players() {
		if all.of(p) != nil || p.SinceInput() >= quietAfter {
			continue
		}
		if s := all.vacancy(); s != nil {
			s.human = p
		}
	}
	for _, s := range all {
		s.update(z, names)
	}
}

// of returns a human's seat, or nil.
func (all seats) of(p *tactus.Player) *seat {
	i := slices.IndexFunc(all, func(s *seat) bool { return s.human == p })
	if i < 0 {
		return nil
	}
	return all[i]
}

// vacancy returns a free seat in the team with fewer humans, or else one whose human is long gone, or nil.
func (all seats) vacancy() (best *seat) {
	var humans [2]int
	for _, s := range all {
		if s.human != nil {
			humans[s.team]++
		}
	}
	for _, s := range all {
		if s.human == nil && (best == nil || humans[s.team] < humans[best.team]) {
			best = s
		}
	}
	for _, s := range all {
		if best == nil && s.human.SinceInput() >= keepSeatFor {
			best = s
		}
	}
	return best
}

// vacate keeps a human's disc from leaving with them.
func (all seats) vacate(p *tactus.Player) {
	s := all.of(p)
	if s == nil {
		return
	}
	s.human = nil
	if p.Entity() == s.disc {
		p.Release()
	}
}

func (s *seat) driver() *tactus.Player {
	if s.human == nil || s.bot != nil && s.human.SinceInput() >= quietAfter {
		return s.bot
	}
	return s.human
}

func (s *seat) update(z *tactus.Zone, names names) {
	driver := s.driver()
	if driver == nil {
		discs.Despawn(z, s.disc)
		s.disc = 0
		return
	}
	if s.disc == 0 {
		d := Disc{Team: s.team, Place: s.place}
		d.Body.Pos = startOf(&d, board.Get(z).KickOff)
		s.disc = discs.Spawn(z, d)
	}
	if driver.Entity() != s.disc {
		stick.Control(driver, s.disc)
	}
	d := discs.Get(z, s.disc)
	d.Bot = driver.IsBot()
	d.Name = botNames[s.team][s.place]
	d.Player = 0
	if s.human != nil {
		d.Name = names[s.human]
		d.Player = s.human.ID()
	}
}
