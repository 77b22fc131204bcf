package sim

import (
	"time"

	"github.com/tactus-netcode/tactus"
)

const (
	// speed is that of every ship, in units a second.
	speed = 100.0
	// turnEvery is how often the player reverses. Its ship is never at rest, so a dropped input is a correction.
	turnEvery = 700 * time.Millisecond
)

type ship struct {
	X float64 `tactus:"lerp,step=0.001"`
}

type stick struct {
	DX int8 `tactus:"min=-1,max=1"`
}

var (
	game    = tactus.NewGame("sim")
	players = tactus.NewKind[ship](game, "player")
	// A drone flies straight on, so any unevenness in how it is drawn is the netcode's.
	drones = tactus.NewMovingKind(game, "drone", func(step *tactus.Step, s *ship) bool {
		s.X += speed * step.DT()
		return true
	})
	steer = tactus.NewInput(game, "steer", players, func(step *tactus.Step, s *ship, in stick) {
		s.X += float64(in.DX) * speed * step.DT()
	})
)

// rules keep the zone open through any outage, so that network time stays the run's own time.
func rules(rate, crowdSize int) tactus.Rules {
	return tactus.Rules{Game: game, Settings: tactus.Settings{Rate: rate, CloseAfter: -1}, Open: func(z *tactus.Zone) tactus.Match {
		drones.Spawn(z, ship{})
		return match{newCrowd(z, crowdSize)}
	}}
}

type match struct{ crowd crowd }

func (match) Join(z *tactus.Zone, p *tactus.Player) error {
	steer.Control(p, players.Spawn(z, ship{}))
	return nil
}

func (m match) Tick(z *tactus.Zone) { m.crowd.move(z) }

func play(r *tactus.Replica, elapsed time.Duration) {
	// Either direction can travel, so Set cannot fail.
	_ = steer.Set(r, stick{DX: int8(elapsed/turnEvery%2*2 - 1)})
}
