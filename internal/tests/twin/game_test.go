package twin

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

// The step functions here have copies in web/test/twin-games.ts.

type Ship struct {
	X       float64 `tactus:"lerp,step=0.01,axis=x,vel=VX"`
	Y       float64 `tactus:"lerp,step=0.01,axis=y"`
	VX      float64 `tactus:"step=0.1"`
	Aim     float64 `tactus:"angle"`
	Ammo    int     `tactus:"owner"`
	ReadyAt clock.NetworkTime
}

type Mote struct {
	X    float64 `tactus:"lerp,step=0.01,axis=x"`
	Y    float64 `tactus:"lerp,step=0.01,axis=y"`
	Life int
}

type Level struct {
	Speed float64
	Tiles []int `tactus:"len=1000"`
}

type Stick struct {
	DX         int8    `tactus:"min=-1,max=1"`
	Aim        float64 `tactus:"angle,hold"`
	Fire, Dash bool    `tactus:"press"`
}

type Note struct {
	N int
	X float64 `tactus:"step=0.1"`
}

var (
	game   = tactus.NewGame("twin")
	ships  = tactus.NewKind[Ship](game, "ship")
	bolts  = tactus.NewMovingKind(game, "bolt", fly)
	mines  = tactus.NewKind[Mote](game, "mine")
	drones = tactus.NewKind[Mote](game, "drone")
	level  = tactus.NewShared[Level](game, "level")
	stick  = tactus.NewInput(game, "stick", ships, move)
	shots  = tactus.NewEvent[Note](game, "shot")
	bells  = tactus.NewEvent[Note](game, "bell")
	ask    = tactus.NewRequest[Note, Note](game, "ask")

	messages = map[string]*tactus.Message[Note]{
		"chat": tactus.NewMessage[Note](game, "chat", tactus.MessageOptions{}),
		"wave": tactus.NewMessage[Note](game, "wave", tactus.MessageOptions{Delivery: tactus.Unreliable, Stamped: true}),
		"goto": tactus.NewMessage[Note](game, "goto", tactus.MessageOptions{Delivery: tactus.Intent}),
	}
)

var shipsCast = &cast{name: "ships", listen: listenToShips, view: viewShips}

func listenToShips(c *recorder) {
	r := c.replica()
	ships.OnCorrection(r, corrections(c, "ship"))
	ships.OnChange(r, changes[Ship](c, "ship"))
	bolts.OnChange(r, changes[Mote](c, "bolt"))
	mines.OnChange(r, changes[Mote](c, "mine"))
	drones.OnChange(r, changes[Mote](c, "drone"))
	shots.On(r, func(n Note, when tactus.Occurrence) { c.note("shot", n, when) })
	bells.On(r, func(n Note, when tactus.Occurrence) { c.note("bell", n, when) })
	shots.OnWithdrawn(r, func(n Note, when tactus.Occurrence) { c.note("unshot", n, when) })
	for _, name := range slices.Sorted(maps.Keys(messages)) {
		messages[name].On(r, func(n Note, stamp tactus.Stamp[clock.Instant]) { c.note(name, n, stamp) })
	}
}

func viewShips(r *tactus.Replica) []any {
	l := level.Get(r)
	return []any{l.Speed, len(l.Tiles), view(r, ships), view(r, bolts), view(r, mines), view(r, drones)}
}

func init() { game.SetStepsHash("first") }

func move(step *tactus.Step, s *Ship, in Stick) {
	s.VX = float64(in.DX) * level.Get(step).Speed
	s.Aim = in.Aim
	s.X += s.VX * step.DT()
	if in.Dash {
		mines.Spawn(step, Mote{X: s.X, Y: s.Y})
		s.Y = 8 - s.Y
		step.Teleport()
	}
	if in.Fire && s.Ammo > 0 && step.Now() >= s.ReadyAt {
		s.Ammo--
		s.ReadyAt = step.Now().Add(400 * ms)
		shots.Emit(step, Note{N: s.Ammo, X: s.X})
		bolts.Spawn(step, Mote{X: s.X, Y: s.Y, Life: 20})
	}
}

func fly(step *tactus.Step, b *Mote) bool {
	b.Y += 30 * step.DT()
	b.Life--
	return b.Life > 0
}

type match struct {
	paused bool
	ticks  int
}

func (m *match) open(z *tactus.Zone) tactus.Match {
	level.Get(z).Speed = 12
	drones.Spawn(z, Mote{})
	drones.Spawn(z, Mote{})
	for _, message := range messages {
		message.Handle(z, func(from *tactus.Player, n Note, _ tactus.Stamp[clock.NetworkTime]) { _ = message.SendTo(from, n) })
	}
	ask.Handle(z, func(_ *tactus.Player, n Note) (Note, error) {
		if n.N%3 == 0 {
			return n, errors.New("not now")
		}
		return Note{N: -n.N}, nil
	})
	return m
}

func (*match) Join(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, ships.Spawn(z, Ship{Ammo: 1000}))
	return messages["chat"].SendTo(p, Note{N: 1})
}

func (m *match) Tick(z *tactus.Zone) {
	if m.paused {
		return
	}
	m.ticks++
	for id, d := range drones.All(z) {
		phase := float64(m.ticks)/40 + float64(id)
		d.X = 80 * math.Sin(phase)
		d.Y = 10 * math.Cos(phase)
	}
	for id, mine := range mines.All(z) {
		mine.Life++
		if mine.Life > 40 {
			mines.Despawn(z, id)
		}
	}
	if m.ticks%7 == 0 {
		bells.Emit(z, Note{N: m.ticks})
	}
}
