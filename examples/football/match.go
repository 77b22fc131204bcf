package football

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus"
)

const (
	teamSize      = 3
	maxSpectators = 50

	matchLength  = 2 * time.Minute
	countdown    = 3 * time.Second
	celebration  = 2500 * time.Millisecond
	intermission = 6 * time.Second
)

// Rules returns the football's rules, with at most so many bots in each team. Three fill every empty seat.
func Rules(botsPerTeam int) tactus.Rules {
	return tactus.Rules{
		Game:     Game,
		Settings: tactus.Settings{Rate: 60, MaxPlayers: 2 * teamSize, MaxSpectators: maxSpectators},
		Open: func(z *tactus.Zone) tactus.Match {
			*board.Get(z) = Board{Phase: Countdown, Until: z.Now().Add(countdown), Left: matchLength}
			m := &match{ball: balls.Spawn(z, Ball{}), seats: newSeats(z, botsPerTeam)}
			m.publish(z)
			return m
		},
	}
}

type match struct {
	ball  tactus.ID
	seats seats
	joins int
}

func (m *match) Join(_ *tactus.Zone, p *tactus.Player) error {
	entrant := entrants.Of(p)
	name, err := cleanName(entrant.Name)
	if err != nil {
		return err
	}
	m.joins++
	s := m.seats.vacancy(entrant)
	s.human = p
	s.name = cmp.Or(name, fmt.Sprint("Guest ", m.joins))
	return nil
}

func (m *match) Leave(_ *tactus.Zone, p *tactus.Player) { m.seats.vacate(p) }

// Drain does not wait for the match to end, since nothing is at stake in it.
func (m *match) Drain(z *tactus.Zone) { z.Restart("the server is shutting down") }

func (m *match) Tick(z *tactus.Zone) {
	ball := balls.Get(z, m.ball)
	referee(z, ball)
	for _, s := range m.seats {
		s.update(z)
	}
	steerBots(z, ball.Body)
	m.publish(z)
}

// publish lists the zone, unless a player has made it for friends.
func (m *match) publish(z *tactus.Zone) {
	if z.OpenedBy() == tactus.OpenedByCreateRoom {
		return
	}
	b := board.Get(z)
	listing.Publish(z, Summary{
		Phase:  b.Phase,
		Score:  b.Score,
		Blue:   strings.Join(m.seats.humans(Blue), ", "),
		Orange: strings.Join(m.seats.humans(Orange), ", "),
	})
}

// referee judges goals and blows the final whistle.
func referee(z *tactus.Zone, ball *Ball) {
	b := board.Get(z)
	if b.Phase != Playing {
		return
	}
	left := max(0, b.Until.Sub(z.Now()))
	if math.Abs(ball.Body.Pos.X) > halfLength+ballRadius {
		goal := goalOf(z, ball)
		goals.Emit(z, goal)
		b.Score[goal.Team]++
		b.KickOff = goal.Team.other()
		b.Phase = Celebrating
		b.Until = z.Now().Add(celebration)
		b.Left = left
	}
	if left == 0 && b.Score[Blue] != b.Score[Orange] {
		b.Phase = FullTime
		b.Until = z.Now().Add(intermission)
		b.Left = 0
	}
}

// goalOf credits a goal to the attacker who touched the ball last, even if it went in off a defender.
func goalOf(z *tactus.Zone, ball *Ball) Goal {
	goal := Goal{Team: Blue}
	if ball.Body.Pos.X < 0 {
		goal.Team = Orange
	}
	if scorer := discs.Get(z, ball.TouchedBy[goal.Team]); scorer != nil {
		goal.Scorer = scorer.Name
	}
	return goal
}
