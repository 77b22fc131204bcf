// Package football is a game written as its author would, with no thought for the translator.
package football

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/generate/output/testdata/football/geometry"
)

type Vec = geometry.Vec

type Team uint8

const (
	Home Team = iota
	Away
)

func (t Team) side() float64 {
	switch t % 2 {
	case Home:
		return -1
	case Away:
		return 1
	default:
		panic(fmt.Sprintf("no team %d", t))
	}
}

type Buttons uint

const (
	Sprint Buttons = 1 << iota
	Shoot
)

type Body struct{ Position, Velocity Vec }

type Boost struct {
	Factor float32
	Left   time.Duration
}

type statistics struct {
	Shots int
}

type Player struct {
	Body
	Team       Team
	Stamina    float32           `tactus:"owner"`
	KickAt     clock.NetworkTime `tactus:"owner"`
	Held       Buttons
	Boosts     []Boost      `tactus:"len=32"`
	Cards      map[int8]int `tactus:"len=8"`
	Trail      [4]Vec
	Seed       uint32
	statistics `tactus:"-"`
	lastKick   Body
	visited    [2]Vec
}

type Pad struct {
	Move    Vec
	Aim     float64 `tactus:"angle"`
	Buttons Buttons
}

type Ball struct {
	Body
	Spin   float64
	Kicker tactus.ID
	serial uint32
}

type Pitch struct {
	Half  Vec
	Cones []geometry.Circle `tactus:"len=8"`
}

type Goal struct {
	Team Team
	Ball Ball
}

var (
	Game    = tactus.NewGame("football")
	pitch   = tactus.NewShared[Pitch](Game, "pitch")
	players = tactus.NewKind[Player](Game, "player")
	balls   = tactus.NewMovingKind(Game, "ball", roll)
	goals   = tactus.NewEvent[Goal](Game, "goal")
	_       = tactus.NewInput(Game, "pad", players, run)
)

var (
	posts    = []geometry.Circle{{Centre: Vec{X: -30, Y: 4}, Radius: 9}, {Centre: Vec{X: 30, Y: -4}, Radius: 9}}
	cones    = []geometry.Circle{{Radius: 1}}
	kickOffs = []Vec{{X: -10}, {X: 10}}
	turf     = []string{"..~.", "~~..", ".~.~"}
	grip     = map[byte]float64{'.': 1, '~': 0.4}
)

func (b *Body) accelerate(by Vec, dt float64) Vec {
	b.Velocity = b.Velocity.Add(by.Scale(dt))
	return b.Velocity.Scale(dt)
}

func (b *Body) bounce(off geometry.Circle) bool {
	offset := b.Position.Sub(off.Centre)
	normal, ok := offset.Unit()
	if !ok || offset.Len() >= off.Radius {
		return false
	}
	b.Position = off.Centre.Add(normal.Scale(off.Radius))
	b.Velocity = b.Velocity.Sub(normal.Scale(1.8 * min(0, b.Velocity.Dot(normal))))
	return true
}

// A turn is one step of one player.
type turn struct {
	*tactus.Step
	*Player
}

func (t turn) speed() float64 {
	speed := 8 * grip[turf[int(math.Abs(t.Position.Y))%len(turf)][int(math.Abs(t.Position.X))%4]]
	for i := range t.Boosts {
		boost := &t.Boosts[i]
		boost.Left -= time.Duration(t.DT() * float64(time.Second)).Round(time.Millisecond)
		speed += float64(boost.Factor)
	}
	t.Boosts = slices.DeleteFunc(t.Boosts, func(b Boost) bool { return b.Left <= 0 })
	for _, card := range slices.Sorted(maps.Keys(t.Cards)) {
		speed = speed/2 + float64(card)
	}
	return speed
}

func run(step *tactus.Step, p *Player, pad Pad) {
	pad.Move.Limit(1)
	pressed := pad.Buttons & ^p.Held
	p.Held = pad.Buttons
	speed := turn{step, p}.speed()
	if pressed&Sprint != 0 && p.Stamina > 0.25 {
		p.Boosts = slices.Insert(p.Boosts, 0, Boost{Factor: p.Stamina / 3, Left: 2 * time.Second})
	}
	p.Stamina = geometry.Clamp(p.Stamina+0.1*float32(step.DT()), 0, 1)
	p.Position = p.Position.Add(p.accelerate(pad.Move.Scale(speed), step.DT()))
	copy(p.Trail[1:], p.Trail[:])
	p.Trail[0] = p.Position
	p.visited[step.Tick()%2].X = p.Position.X
	if p.Position.Len() > 900 {
		left := p.Position
		*p = Player{Body: Body{Position: kickOffs[p.Team%2]}, Team: p.Team, visited: [2]Vec{left}}
		step.Teleport()
	}
	if pad.Buttons&Shoot != 0 && step.Now() >= p.KickAt {
		kick(step, p, pad.Aim)
	}
}

func kick(step *tactus.Step, p *Player, aim float64) {
	random := rand.New(rand.NewPCG(uint64(p.Seed), uint64(step.Tick())))
	p.Seed = random.Uint32()
	p.KickAt = step.Now().Add(300 * time.Millisecond)
	p.lastKick.Position = p.Position
	p.Shots = 1
	ball := Ball{Body: p.Body, Kicker: step.Entity(), serial: random.Uint32(), Spin: p.Team.side() * random.Float64()}
	ball.Velocity = ball.Velocity.Add(geometry.Heading(aim).Scale(25))
	balls.Spawn(step, ball)
}

func roll(step *tactus.Step, b *Ball) bool {
	field := pitch.Get(step)
	obstacles := slices.Concat(posts, field.Cones)
	slices.SortFunc(obstacles, func(x, y geometry.Circle) int {
		return cmp.Compare(x.Centre.Sub(b.Position).Len(), y.Centre.Sub(b.Position).Len())
	})
substeps:
	for range 3 {
		curl := Vec{X: -b.Velocity.Y, Y: b.Velocity.X}.Scale(b.Spin)
		b.Position = b.Position.Add(b.accelerate(curl, step.DT()/3))
		for _, obstacle := range obstacles {
			if b.bounce(obstacle) {
				b.Spin = -b.Spin
				continue substeps
			}
		}
		b.Velocity.Limit(40)
	}
	for _, team := range [...]Team{Home, Away} {
		if b.Position.X*team.side() > field.Half.X {
			goals.Emit(step, Goal{Team: 1 - team, Ball: *b})
			return false
		}
	}
	return true
}

// Match is the server's side. It writes to values of the same types as the tables, and to none of those.
type Match struct{ free []Vec }

func (m *Match) Join(z *tactus.Zone, _ *tactus.Player) error {
	if len(m.free) == 0 {
		m.free = slices.Clone(kickOffs)
		rand.Shuffle(len(m.free), func(i, j int) { m.free[i], m.free[j] = m.free[j], m.free[i] })
	}
	players.Spawn(z, Player{Body: Body{Position: m.free[0]}})
	m.free = m.free[1:]
	return nil
}

func (m *Match) Tick(z *tactus.Zone) {
	field := pitch.Get(z)
	field.Cones = append(field.Cones[:0], cones...)
	field.Cones[0].Radius++
	fmt.Println(posts, turf)
}
