// Package odd is a game with one of everything that travels, declared in each way that can be read.
package odd

import (
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

type Phase uint8

const (
	Idle Phase = iota
	Busy
)

const (
	reload   = 1500 * time.Microsecond
	adminKey = "a secret of the server's"
)

type vec struct {
	X, Y float32 `tactus:"lerp"`
}

type Timer struct {
	At   clock.NetworkTime
	Left time.Duration
}

type Pair[T any] struct{ A, B T }

type Map struct {
	Posts  []vec         `tactus:"len=4"`
	Timers map[ID8]Timer `tactus:"len=4,transient"`
}

type ID8 int8

type Ship struct {
	vec
	Phase   Phase
	Timers  [2]Timer
	Trail   []Pair[vec]    `tactus:"len=32"`
	Cargo   map[string]int `tactus:"len=8"`
	Seed    uint64
	Quote   string `tactus:"name=it's"`
	Target  tactus.ID
	Secret  chan int `tactus:"-"`
	stepped clock.Tick
}

type Stick struct {
	Push vec
	Keys []bool `tactus:"len=3"`
}

type Spark struct {
	Life int16
	From vec
}

type Ping struct {
	Trail []Pair[vec] `tactus:"len=32"`
	note  int
}

var urgent = tactus.MessageOptions{Delivery: tactus.Intent, Stamped: true}

var (
	Game   = tactus.NewGame("odd game")
	ships  = tactus.NewKind[Ship](Game, "ship")
	maps   = tactus.NewShared[Map](Game, "map").Persist()
	pings  = tactus.NewEvent[Ping](Game, "a ping")
	_      = tactus.NewInput(Game, "stick", ships, mover(3))
	_      = tactus.NewMessage[Timer](Game, "timer", urgent)
	_      = tactus.NewRequest[struct{}, Pair[int64]](Game, "ask")
	sparks *tactus.Kind[Spark]
)

// A motion that spawns its own kind cannot be in that variable's initialiser.
func init() {
	sparks = tactus.NewMovingKind(Game, "spark", func(step *tactus.Step, s *Spark) bool {
		s.Life -= 2
		if s.Life == 0 {
			sparks.Spawn(step, *s)
		}
		return s.Life > 0
	})
}

func posts(in tactus.Scope) []vec { return maps.Get(in).Posts }

func mover(speed float32) func(*tactus.Step, *Ship, Stick) {
	return func(step *tactus.Step, s *Ship, in Stick) {
		before := s.vec
		s.X += in.Push.X * speed * float32(step.DT())
		s.stepped = step.Tick()
		own := slices.Clone(posts(step))
		for i := range own {
			own[i].Y *= 2
			s.Y = max(s.Y, float32(math.Sin(float64(own[i].Y))))
		}
		s.Trail = append(s.Trail, Pair[vec]{before, s.vec})
		s.Seed = (s.Seed + uint64(step.Tick())) * 0x9e3779b97f4a7c15 >> 30
		s.Timers[s.Seed%2] = maps.Get(step).Timers[ID8(s.Phase)]
		s.Timers[0].Left += step.Now().Sub(s.Timers[1].At) + reload
		if s.Cargo == nil {
			s.Cargo = map[string]int{}
		}
		s.Cargo[s.Quote]++
		if slices.Contains(in.Keys, true) && s.Phase != Busy {
			s.Phase = Busy
			s.Target = step.Entity()
			step.Teleport()
			pings.Emit(step, Ping{Trail: s.Trail[1:], note: 1})
			_ = sparks.Spawn(step, Spark{Life: 4, From: before})
			spark := sparks.Spawn(step, Spark{Life: 2})
			s.Target += spark
		}
	}
}
