// Package drift is the game that the benchmarks run: ships that players steer, and rocks of which a quarter move.
// bench/colyseus/game.ts is its twin.
package drift

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

const (
	// Side is the width of the standard square field, in metres.
	Side = 200
	// TenthRadius is the view radius that covers a tenth of that field on average, its edges allowed for.
	TenthRadius = 39

	speed    = 6 // metres a second
	turnRate = 3 // radians a second
)

// A Body is a ship or a rock. It travels in centimetres and 256ths of a turn.
type Body struct {
	X       float64 `tactus:"lerp,step=0.01,axis=x"`
	Y       float64 `tactus:"lerp,step=0.01,axis=y"`
	Heading float64 `tactus:"angle,step=0.0245437"`
	HP      uint8
}

// A Stick steers a ship, which never stops.
type Stick struct {
	Turn  int8 `tactus:"min=-1,max=1"`
	Boost bool
}

// A Field says what each zone holds.
type Field struct {
	Side  float64
	Rocks int
	// Wander has every rock move, and not a quarter of them, and turn at random.
	Wander bool
	Radius float64 // of a player's view, or zero for no limit
	// Watch, if set, is called as a zone opens, and what it returns at each of the zone's ticks.
	Watch func(zone string) func(tick uint64)
}

// A Game is the declarations for one field.
type Game struct {
	Rules tactus.Rules
	Helm  *tactus.Input[Stick]

	field        Field
	ships, rocks *tactus.Kind[Body]
}

// New declares the game.
func New(f Field) *Game {
	game := tactus.NewGame("drift")
	g := &Game{field: f, ships: tactus.NewKind[Body](game, "ship"), rocks: tactus.NewKind[Body](game, "rock")}
	g.Helm = tactus.NewInput(game, "stick", g.ships, g.steer)
	g.Rules = tactus.Rules{Game: game, Open: g.open, Settings: tactus.Settings{ViewRadius: f.Radius}}
	return g
}

func (g *Game) steer(step *tactus.Step, ship *Body, in Stick) {
	dt := step.DT()
	ship.Heading += float64(in.Turn) * turnRate * dt
	if in.Boost {
		dt *= 1.5
	}
	g.glide(ship, dt)
}

func (g *Game) glide(b *Body, dt float64) {
	sin, cos := math.Sincos(b.Heading)
	x, y := b.X+cos*speed*dt, b.Y+sin*speed*dt
	if min(x, y) < 0 || max(x, y) > g.field.Side {
		b.Heading += math.Pi
	} else {
		b.X, b.Y = x, y
	}
}

func (g *Game) anywhere(z *tactus.Zone) Body {
	r := z.Rand()
	side := g.field.Side
	return Body{X: r.Float64() * side, Y: r.Float64() * side, Heading: r.Float64() * 2 * math.Pi, HP: 100}
}

type match struct {
	*Game
	moving []*Body
	watch  func(tick uint64)
}

func (g *Game) open(z *tactus.Zone) tactus.Match {
	m := &match{Game: g}
	if g.field.Watch != nil {
		m.watch = g.field.Watch(z.Name())
	}
	for i := range g.field.Rocks {
		if id := g.rocks.Spawn(z, g.anywhere(z)); i%4 == 0 || g.field.Wander {
			m.moving = append(m.moving, g.rocks.Get(z, id))
		}
	}
	return m
}

func (m *match) Join(z *tactus.Zone, p *tactus.Player) error {
	m.Helm.Control(p, m.ships.Spawn(z, m.anywhere(z)))
	return nil
}

func (m *match) Tick(z *tactus.Zone) {
	if m.watch != nil {
		m.watch(uint64(z.Tick()))
	}
	dt := z.DT()
	for _, rock := range m.moving {
		if m.field.Wander {
			rock.Heading += (z.Rand().Float64() - 0.5) * 2 * turnRate * dt
		}
		m.glide(rock, dt)
	}
}
