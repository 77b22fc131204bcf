package scenario

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/playout"
)

const (
	ms    = time.Millisecond
	sec   = time.Second
	speed = 100.0
	// leaveFactor is how many radii away an entity that has entered a view may stay in it.
	leaveFactor = 1.05
)

// usual is the link of a story that names none.
var usual = netsim.Link{RTT: 80 * ms}

var transports = []string{"webtransport", "websocket"}

type Ship struct {
	X       float64 `tactus:"lerp,step=0.01,axis=x"`
	Y       float64 `tactus:"lerp,step=0.01,axis=y"`
	Aim     float64 `tactus:"angle"`
	Presses int
	Down    bool
	Steps   int `tactus:"owner"`
	ReadyAt clock.NetworkTime
	Secret  string `tactus:"owner"`
}

type Stick struct {
	DX, DY int8    `tactus:"min=-1,max=1"`
	Aim    float64 `tactus:"angle,hold"`
	Fire   bool    `tactus:"press"`
	Throw  bool    `tactus:"press"`
	Gas    float64
}

// A Rock is moved by the server alone.
type Rock struct {
	X    float64 `tactus:"lerp,step=0.01,axis=x"`
	Y    float64 `tactus:"lerp,step=0.01,axis=y"`
	Turn float64 `tactus:"angle"`
	Name string
	VX   float64 `tactus:"-"`
}

type Bolt struct {
	X    float64 `tactus:"lerp,step=0.01"`
	Life int
}

type Level struct {
	Jammed   bool
	Twin     bool // a throw makes two bolts
	Counting bool // ships count their steps, and so are never at rest
	Intro    playout.Cutscene
	Gate     clock.WallMillis
	Scores   map[string]int `tactus:"len=16"`
}

type (
	Shot struct{ X, Aim float64 }
	Note struct {
		N    int
		Text string `tactus:"len=40000"`
	}
)

var (
	game  = tactus.NewGame("scenario")
	ships = tactus.NewKind[Ship](game, "ship")
	rocks = tactus.NewKind[Rock](game, "rock")
	bolts = tactus.NewMovingKind(game, "bolt", fly)
	level = tactus.NewShared[Level](game, "level")
	stick = tactus.NewInput(game, "stick", ships, move)
	shots = tactus.NewEvent[Shot](game, "shot")
	notes = tactus.NewEvent[Note](game, "note")

	letter = tactus.NewMessage[Note](game, "letter", tactus.MessageOptions{})
	wave   = tactus.NewMessage[Note](game, "wave", tactus.MessageOptions{Delivery: tactus.Unreliable, Stamped: true})
	starts = tactus.NewMessage[Note](game, "starts", tactus.MessageOptions{Stamped: true})
	walkTo = tactus.NewMessage[Note](game, "walkTo", tactus.MessageOptions{Delivery: tactus.Intent})
	buy    = tactus.NewRequest[Note, Note](game, "buy")
)

func move(step *tactus.Step, s *Ship, in Stick) {
	s.X += (float64(in.DX)*speed + in.Gas) * step.DT()
	s.Y += float64(in.DY) * speed * step.DT()
	s.Aim = in.Aim
	if level.Get(step).Counting {
		s.Steps++
	}
	if in.Fire && !s.Down && !level.Get(step).Jammed {
		s.Presses++
		shots.Emit(step, Shot{X: s.X, Aim: in.Aim})
	}
	s.Down = in.Fire
	if in.Throw && step.Now() >= s.ReadyAt && !level.Get(step).Jammed {
		s.ReadyAt = step.Now().Add(500 * ms)
		bolts.Spawn(step, Bolt{X: s.X, Life: 30})
		if level.Get(step).Twin {
			bolts.Spawn(step, Bolt{X: s.X + 1000, Life: 30})
		}
	}
}

func fly(step *tactus.Step, b *Bolt) bool {
	b.X += 3 * speed * step.DT()
	b.Life--
	return b.Life > 0
}

// A match records its hooks, and lets a story add to them.
type match struct {
	hooks   []string
	players map[string]*tactus.Player
	onTick  func(*tactus.Zone)
	onJoin  func(*tactus.Zone, *tactus.Player)
	onLeave func(*tactus.Zone, *tactus.Player)
}

func (m *match) Join(z *tactus.Zone, p *tactus.Player) error {
	if p.Account() == "banned" {
		return errors.New("you are banned")
	}
	m.note("join", p)
	m.players[p.Account()] = p
	stick.Control(p, ships.Spawn(z, Ship{Secret: "secret of " + p.Account()}))
	if m.onJoin != nil {
		m.onJoin(z, p)
	}
	return nil
}

func (m *match) Tick(z *tactus.Zone) {
	for _, r := range rocks.All(z) {
		r.X += r.VX * z.DT()
	}
	if m.onTick != nil {
		m.onTick(z)
	}
}

func (m *match) Leave(z *tactus.Zone, p *tactus.Player) {
	m.note("leave", p)
	if m.onLeave != nil {
		m.onLeave(z, p)
	}
}

func (m *match) Drop(_ *tactus.Zone, p *tactus.Player)   { m.note("drop", p) }
func (m *match) Return(_ *tactus.Zone, p *tactus.Player) { m.note("return", p) }
func (m *match) Drain(*tactus.Zone)                      { m.hooks = append(m.hooks, "drain") }
func (m *match) Close(*tactus.Zone)                      { m.hooks = append(m.hooks, "close") }

func (m *match) note(hook string, p *tactus.Player) { m.hooks = append(m.hooks, hook+" "+p.Account()) }

// A stage is a world with its default zone open.
type stage struct {
	*netsim.World
	*match
	zone    *tactus.Zone
	matches map[string]*match
	// faulty is set by a story that expects the game to be at fault.
	faulty bool
}

type tester interface {
	Helper()
	Fatalf(string, ...any)
	Errorf(string, ...any)
	Cleanup(func())
}

func newStage(t testing.TB) *stage {
	return newStageWith(t, tactus.Settings{}, netsim.Options{Seed: 1})
}

func newStageWith(t tester, settings tactus.Settings, o netsim.Options) *stage {
	t.Helper()
	s := &stage{matches: map[string]*match{}}
	open := func(z *tactus.Zone) tactus.Match {
		m := &match{players: map[string]*tactus.Player{}}
		s.matches[z.Name()] = m
		return m
	}
	var err error
	s.World, err = netsim.New(tactus.Rules{Game: game, Open: open, Settings: settings}, o)
	if err != nil {
		t.Fatalf("%v", err)
	}
	s.zone = s.Zone("")
	s.match = s.matches[s.zone.Name()]
	t.Cleanup(func() {
		if err := s.Err(); err != nil && !s.faulty {
			t.Errorf("%v", err)
		}
	})
	return s
}

// ship returns an account's ship as the server has it.
func (s *stage) ship(account string) *Ship { return ships.Get(s.zone, s.players[account].Entity()) }

// drawn returns a client's own ship as its last frame drew it.
func drawn(c *netsim.Client) Ship {
	ship, _ := ships.ViewOf(c.Replica(), c.Replica().Entity())
	return ship
}

func set(r *tactus.Replica, in Stick) {
	if err := stick.Set(r, in); err != nil {
		panic(err)
	}
}

// tap presses for exactly one frame.
func tap(c *netsim.Client, in Stick) {
	frames := 0
	c.OnFrame(func(r *tactus.Replica) {
		frames++
		if frames == 1 {
			set(r, in)
		} else if frames == 2 {
			set(r, Stick{Aim: in.Aim})
		}
	})
}

func near(a, b, within float64) bool { return math.Abs(a-b) <= within }

func closeCode(c *netsim.Client) (code, reason string) {
	if e, ok := errors.AsType[*tactus.CloseError](c.Replica().Err()); ok {
		return e.Code, e.Reason
	}
	return "", ""
}

// Join settles which of the world's and the match's methods a story means.
func (s *stage) Join(account string, l netsim.Link) *netsim.Client { return s.World.Join(account, l) }

// lateInputs makes every input late, and on a fair link none late enough to be dropped.
var lateInputs = netsim.ClientOptions{Lead: clock.LeadOptions{Fixed: ms}}
