package football

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
)

// A client sends an input each tick, so one that has sent none for this long is hidden or cut off.
const quietAfter = 1500 * time.Millisecond

var botNames = [2][teamSize]string{{"Pip", "Juno", "Otto"}, {"Rex", "Mika", "Bruno"}}

// A seat is a place in a team. Its disc is steered by its human, or else by its bot. With neither it has no disc.
type seat struct {
	team       Team
	place      int
	disc       tactus.ID
	human, bot *tactus.Player
	name       string // the human's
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

// humans returns the names of a team's.
func (all seats) humans(team Team) (names []string) {
	for _, s := range all {
		if s.team == team && s.human != nil {
			names = append(names, s.name)
		}
	}
	return names
}

// vacancy returns a free seat in the team that the entrant has picked, or else in the one with fewer humans. There is
// always one, since the zone takes no more players than it has seats.
func (all seats) vacancy(entrant Entrant) *seat {
	team := Blue
	if len(all.humans(Orange)) < len(all.humans(Blue)) {
		team = Orange
	}
	if entrant.Picked && len(all.humans(entrant.Team)) < teamSize {
		team = entrant.Team
	}
	return all[slices.IndexFunc(all, func(s *seat) bool { return s.team == team && s.human == nil })]
}

// vacate keeps a human's disc from leaving with them.
func (all seats) vacate(p *tactus.Player) {
	s := all[slices.IndexFunc(all, func(s *seat) bool { return s.human == p })]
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

// update gives the disc to its driver.
func (s *seat) update(z *tactus.Zone) {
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
		d.Name = s.name
		d.Player = s.human.ID()
	}
}
