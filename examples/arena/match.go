package arena

import (
	"cmp"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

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

	maxName       = 16
	roomSeats     = 10
	maxSpectators = 50
	// listedPeople is the bound of [Summary.People].
	listedPeople = 4
)

var callSigns = []string{
	"Kestrel", "Comet", "Vega", "Mistral", "Nova", "Heron", "Quasar", "Lynx", "Zephyr", "Orion", "Swift", "Ember",
}

// Rules returns the arena's rules. Each room calls sendBots when its first player joins, on the zone's goroutine. It may
// be nil.
func Rules(sendBots func(room string)) tactus.Rules {
	return tactus.Rules{
		Game:     Game,
		Settings: tactus.Settings{MaxSpectators: maxSpectators},
		Open: func(z *tactus.Zone) tactus.Match {
			m := &match{respawnAt: map[tactus.ID]clock.NetworkTime{}, talk: talk{}}
			// A named zone, such as the lobby, takes a crowd and has bots of its own.
			if by := z.OpenedBy(); by == tactus.OpenedByCreateRoom || by == tactus.OpenedByQuickMatch {
				z.SetSeats(roomSeats)
				m.sendBots = sendBots
			}
			*level.Get(z) = floor
			m.countDown(z, firstCountdown, Pilot{})
			m.talk.listen(z)
			m.publish(z)
			return m
		},
	}
}

type match struct {
	fighting  bool
	joins     int
	respawnAt map[tactus.ID]clock.NetworkTime
	talk      talk
	sendBots  func(room string)
}

func (m *match) Join(z *tactus.Zone, p *tactus.Player) error {
	entrant := entrants.Of(p)
	name := cmp.Or(oneLine(entrant.Name), callSigns[m.joins%len(callSigns)])
	if utf8.RuneCountInString(name) > maxName {
		return fmt.Errorf("a name has at most %d letters", maxName)
	}
	if m.joins == 0 && m.sendBots != nil {
		m.sendBots(z.Name())
	}
	// Steps of the golden angle keep the hues apart, however many there are.
	s := Ship{Pilot: Pilot{Name: name, Hue: (190 + m.joins*137) % 360, Bot: entrant.Bot}}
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
func (m *match) Drain(z *tactus.Zone) { z.Restart("the server is shutting down") }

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
	m.publish(z)
}

// publish lists the zone, unless a player has made it for friends.
func (m *match) publish(z *tactus.Zone) {
	if z.OpenedBy() == tactus.OpenedByCreateRoom {
		return
	}
	summary := Summary{Fighting: m.fighting}
	for _, s := range ships.All(z) {
		summary.TopScore = max(summary.TopScore, s.Score)
		if s.Pilot.Bot {
			summary.Bots++
		} else if len(summary.People) < listedPeople {
			summary.People = append(summary.People, s.Pilot)
		}
	}
	listing.Publish(z, summary)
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
