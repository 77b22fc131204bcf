package scenario

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// The town is the game of the stories about worlds that do not fit a link.

type (
	Citizen struct {
		X      float64 `tactus:"lerp,step=0.01,axis=x"`
		Y      float64 `tactus:"lerp,step=0.01,axis=y"`
		Facing float64 `tactus:"angle"`
		Health float64 `tactus:"lerp,step=0.1"`
		Mood   int
		Name   string
		Diary  string `tactus:"owner,len=100000"`
		// turn is in radians a second.
		speed, turn float64
	}
	// A Notice has no position.
	Notice struct {
		Weight float64
		Text   string `tactus:"len=300000"`
		Marks  []int  `tactus:"len=20000"`
	}
	Charter struct {
		Text string `tactus:"len=1000000"`
	}
	// Point says where a player saw a citizen.
	Point struct {
		At   tactus.ID
		X, Y float64
		// Stride moves the player.
		Stride float64
	}
)

type town struct {
	*netsim.World
	zone     *tactus.Zone
	visitors *tactus.Kind[Citizen]
	citizens *tactus.Kind[Citizen]
	notices  *tactus.Kind[Notice]
	charter  *tactus.Shared[Charter]
	point    *tactus.Input[Point]
	pointed  *tactus.Event[Point]
	bells    *tactus.Event[Note]

	players map[string]*tactus.Player
	resting bool
	onTick  func(*tactus.Zone)
}

// newTown has citizens strolling on a spiral about the origin, nearest first.
func newTown(t *testing.T, settings tactus.Settings, o netsim.Options, citizens int) *town {
	t.Helper()
	g := tactus.NewGame("town")
	w := &town{
		visitors: tactus.NewKind[Citizen](g, "visitor"),
		citizens: tactus.NewKind[Citizen](g, "citizen"),
		notices:  tactus.NewKind[Notice](g, "notice"),
		charter:  tactus.NewShared[Charter](g, "charter"),
		pointed:  tactus.NewEvent[Point](g, "pointed"),
		bells:    tactus.NewEvent[Note](g, "bell"),
		players:  map[string]*tactus.Player{},
	}
	w.point = tactus.NewInput(g, "point", w.visitors, func(step *tactus.Step, me *Citizen, in Point) {
		me.X += in.Stride
		if in.At != 0 {
			w.pointed.Emit(step, in)
		}
	})
	var err error
	w.World, err = netsim.New(tactus.Rules{Game: g, Settings: settings, Open: func(*tactus.Zone) tactus.Match { return townMatch{w} }}, o)
	if err != nil {
		t.Fatal(err)
	}
	w.zone = w.Zone("")
	for i := range citizens {
		sin, cos := math.Sincos(2.4 * float64(i))
		radius := 2 * math.Sqrt(float64(i))
		w.citizens.Spawn(w.zone, stroller(w.zone.Rand(), radius*cos, radius*sin))
	}
	t.Cleanup(func() {
		if err := w.Err(); err != nil {
			t.Error(err)
		}
	})
	return w
}

// stroller walks in circles of a few metres.
func stroller(random *rand.Rand, x, y float64) Citizen {
	return Citizen{X: x, Y: y, Facing: 6 * random.Float64(), speed: 1 + random.Float64(), turn: 0.5 + random.Float64()}
}

type townMatch struct{ *town }

func (m townMatch) Join(z *tactus.Zone, p *tactus.Player) error {
	m.players[p.Account()] = p
	m.point.Control(p, m.visitors.Spawn(z, Citizen{Diary: "diary of " + p.Account()}))
	return nil
}

func (m townMatch) Tick(z *tactus.Zone) {
	for _, c := range m.citizens.All(z) {
		if !m.resting {
			sin, cos := math.Sincos(c.Facing)
			c.X += c.speed * cos * z.DT()
			c.Y += c.speed * sin * z.DT()
			c.Facing += c.turn * z.DT()
		}
	}
	if m.onTick != nil {
		m.onTick(z)
	}
}

func randomText(random *rand.Rand, length int) string {
	var text strings.Builder
	for range length {
		text.WriteByte(byte('A' + random.IntN(26)))
	}
	return text.String()
}

func count[T any](kind *tactus.Kind[T], c *netsim.Client) (n int) {
	for range kind.View(c.Replica()) {
		n++
	}
	return n
}
