package arena

import (
	"errors"
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

const (
	firstCountdown = 3 * time.Second
	intermission   = 6 * time.Second
	roundLength    = 2 * time.Minute
	wreckTime      = 1500 * time.Millisecond
	shieldTime     = 2 * time.Second
	fullHP         = 100
)

var callSigns = []string{
	"Kestrel", "Comet", "Vega", "Mistral", "Nova", "Heron", "Quasar", "Lynx", "Zephyr", "Orion", "Swift", "Ember",
}

// Rules returns the arena's rules. A room whose players ask for bots calls sendBots, once, on the zone's goroutine.
// It may be nil.
func Rules(sendBots func(zone string) error) tactus.Rules {
	return tactus.Rules{Game: Game, Open: func(z *tactus.Zone) tactus.Match {
		m := &match{respawnAt: map[tactus.ID]clock.NetworkTime{}, talk: talk{}}
		*level.Get(z) = floor
		m.countDown(z, firstCountdown, Pilot{})
		m.talk.listen(z)
		invite.Handle(z, func(*tactus.Player, struct{}) (none struct{}, err error) {
			if sendBots == nil || m.invited {
				return none, errors.New("there are no more bots for this room")
			}
			err = sendBots(z.Name())
			m.invited = err == nil
			return none, err
		})
		return m
	}}
}

type match struct {
	fighting  bool
	invited   bool
	joins     int
	respawnAt map[tactus.ID]clock.NetworkTime
	talk      talk
}

func (m *match) Join(z *tactus.Zone, p *tactus.Player) error {
	// Steps of the golden angle keep the hues apart, however many there are.
	s := Ship{Pilot: Pilot{Name: callSigns[m.joins%len(callSigns)], Hue: (190 + m.joins*137) % 360}}
	m.joins++
	launch(z, &s)
	stick.Control(p, ships.Spawn(z, s))
	return nil
}

func (m *match) Drop(z *tactus.Zone, p *tactus.Player)   { ships.Get(z, p.Entity()).Away = true }
func (m *match) Return(z *tactus.Zone, p *tactus.Player) { ships.Get(z, p.Entity()).Away = false }

func (m *match) Leave(_ *tactus.Zone, p *tactus.Player) {
	delete(m.respawnAt, p.Entity())
	delete(m.talk, p)
}

// Drain does not wait for the round to end, since nothing is at stake in it.
func (m *match) Drain(z *tactus.Zone) { z.Close("the server is shutting down") }

func (m *match) Tick(z *tactus.Zone) {
	switch r := round.Get(z); {
	case z.Now() >= r.EndsAt:
		m.countDown(z, intermission, leader(z))
	case m.fighting:
		m.judgeBeams(z)
		m.judgeBolts(z)
	case z.Now() >= r.Start.StartedAt:
		m.begin(z)
		m.judgeBeams(z)
	}
	for id, s := range ships.All(z) {
		if s.HP == 0 && z.Now() >= m.respawnAt[id] {
			launch(z, s)
			ships.Teleport(z, id)
		}
	}
}

// countDown leaves the scores up until the next round begins.
func (m *match) countDown(z *tactus.Zone, wait time.Duration, winner Pilot) {
	start := z.Cutscene(wait)
	*round.Get(z) = Round{Start: start, EndsAt: start.StartedAt.Add(roundLength), Winner: winner}
	m.fighting = false
}

func (m *match) begin(z *tactus.Zone) {
	m.fighting = true
	for _, s := range ships.All(z) {
		s.Score = 0
		s.HP = fullHP
	}
}

// leader returns nobody if the top score is shared.
func leader(z *tactus.Zone) (winner Pilot) {
	best := 0
	for _, s := range ships.All(z) {
		if s.Score > best {
			best = s.Score
			winner = s.Pilot
		} else if s.Score == best {
			winner = Pilot{}
		}
	}
	return winner
}

// launch puts a ship, whole and shielded, on the pad with the fewest ships around it.
func launch(z *tactus.Zone, s *Ship) {
	const elbowRoom = 400
	least, best := math.Inf(1), pads[0]
	for _, pad := range pads {
		crowd := 0.0
		for _, other := range ships.All(z) {
			crowd += max(0, elbowRoom-math.Hypot(other.X-pad.x, other.Y-pad.y))
		}
		if crowd < least {
			least, best = crowd, pad
		}
	}
	s.X = best.x
	s.Y = best.y
	s.VX = 0
	s.VY = 0
	s.HP = fullHP
	s.SafeUntil = z.Now().Add(shieldTime)
}
