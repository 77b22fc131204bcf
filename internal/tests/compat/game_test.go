package compat

import (
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

// The recordings name this game's schema by its hash, so nothing here may change.

type Ship struct {
	X       float64 `tactus:"lerp,step=0.01"`
	Aim     float64 `tactus:"angle"`
	Name    string
	Cargo   []int16           `tactus:"len=8"`
	ReadyAt clock.NetworkTime `tactus:"owner"`
}

type Stick struct {
	DX   int8    `tactus:"min=-1,max=1"`
	Aim  float64 `tactus:"angle,hold"`
	Fire bool    `tactus:"press"`
}

type Sky struct {
	Ticks  int
	Counts map[string]int `tactus:"len=8"`
}

type Word struct{ Text string }

var (
	game  = tactus.NewGame("compat")
	ships = tactus.NewKind[Ship](game, "ship")
	sky   = tactus.NewShared[Sky](game, "sky")
	shots = tactus.NewEvent[Word](game, "shot")
	wave  = tactus.NewMessage[Word](game, "wave", tactus.MessageOptions{Delivery: tactus.Intent, Stamped: true})
	name  = tactus.NewRequest[Word, Word](game, "name")
	stick = tactus.NewInput(game, "stick", ships, func(step *tactus.Step, s *Ship, in Stick) {
		s.X, s.Aim = s.X+float64(in.DX)/3, in.Aim
		if in.Fire && step.Now() >= s.ReadyAt {
			s.ReadyAt, s.Cargo = step.Now().Add(time.Second), append(s.Cargo, int16(step.Tick()))
			shots.Emit(step, Word{"bang"})
		}
	})
	rules = tactus.Rules{Game: game, Open: open}
)

type match struct{}

func open(z *tactus.Zone) tactus.Match {
	sky.Get(z).Counts = map[string]int{}
	wave.Handle(z, func(_ *tactus.Player, w Word, _ tactus.Stamp[clock.NetworkTime]) { sky.Get(z).Counts[w.Text]++ })
	name.Handle(z, func(p *tactus.Player, w Word) (Word, error) {
		ships.Get(z, p.Entity()).Name += w.Text
		return Word{"hello, " + w.Text}, nil
	})
	return match{}
}

func (match) Join(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, ships.Spawn(z, Ship{}))
	return nil
}

func (match) Tick(z *tactus.Zone) {
	sky.Get(z).Ticks++
	for cause := range shots.Emitted(z) {
		if z.TimeOf(cause.View) < z.Now() {
			sky.Get(z).Counts["rewound"]++
		}
	}
}
