package scenario

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

// The rink is the game of the stories about the world step.

// far is a clean link with a long round trip.
var far = netsim.Link{RTT: 150 * ms}

const (
	rinkRadius = 10.0
	rinkWall   = 300.0
)

type (
	Puck struct {
		X      float64 `tactus:"lerp,step=0.05,axis=x"`
		Y      float64 `tactus:"lerp,step=0.05,axis=y"`
		VX, VY float64 `tactus:"step=0.5"`
	}
	Skater struct {
		Puck
		Down  bool
		Darts int
		Plan  string `tactus:"owner"`
	}
	Dart struct {
		Puck
		By   tactus.ID
		Life int
	}
	Board struct {
		Hits     int
		StartsAt clock.NetworkTime
	}
	Keys struct {
		DX    float64 `tactus:"min=-1,max=1,step=0.125"`
		DY    float64 `tactus:"min=-1,max=1,step=0.125,fade=100ms"`
		Throw bool    `tactus:"press"`
		Sign  string  `tactus:"owner,len=32"`
	}
	// A Call is about the N-th dart of a skater.
	Call struct {
		What     string
		By, Dart tactus.ID
		N        int
		X        float64
	}
)

// rinkRules are what varies between rinks. The zero value is sensible.
type rinkRules struct {
	tactus.Settings
	seed uint64
	// drag is added to one, and dartLife to ten.
	drag     float64
	dartLife int
	// wraps teleports bodies across the walls, where they would bounce.
	wraps bool
	// ownSteps gives skaters a step function and darts a motion, in place of the world's function doing their work.
	ownSteps bool
	onPacket func(netsim.Packet)
}

type rink struct {
	*netsim.World
	rinkRules
	zone *tactus.Zone

	skaters *tactus.Kind[Skater]
	pucks   *tactus.Kind[Puck]
	darts   *tactus.Kind[Dart]
	// zambonis are outside the world step.
	zambonis *tactus.Kind[Puck]
	board    *tactus.Shared[Board]
	keys     *tactus.Input[Keys]
	calls    *tactus.Event[Call]

	players map[string]*tactus.Player
	// called are the server's events.
	called []Call
	onTick func(*tactus.Zone)
	// onStep runs at the end of the world's function, at both ends.
	onStep func(*tactus.Step)
}

func newRink(t *testing.T, rules rinkRules) *rink {
	t.Helper()
	g := tactus.NewGame("rink")
	r := &rink{rinkRules: rules, players: map[string]*tactus.Player{}}
	r.skaters = tactus.NewKind[Skater](g, "skater")
	r.pucks = tactus.NewKind[Puck](g, "puck")
	r.zambonis = tactus.NewKind[Puck](g, "zamboni")
	r.board = tactus.NewShared[Board](g, "board")
	r.calls = tactus.NewEvent[Call](g, "call")
	if rules.ownSteps {
		r.darts = tactus.NewMovingKind(g, "dart", r.fly)
		r.keys = tactus.NewInput(g, "keys", r.skaters, func(step *tactus.Step, s *Skater, in Keys) { r.skate(step, step.Entity(), s, in) })
	} else {
		r.darts = tactus.NewKind[Dart](g, "dart")
		r.keys = tactus.NewInput[Skater, Keys](g, "keys", r.skaters, nil)
	}
	tactus.NewWorldStep(g, r.step, r.skaters, r.pucks, r.darts, r.board)

	settings := rules.Settings
	if settings.Rate == 0 {
		settings.Rate = 60
	}
	open := func(*tactus.Zone) tactus.Match { return rinkMatch{r} }
	var err error
	r.World, err = netsim.New(tactus.Rules{Game: g, Settings: settings, Open: open}, netsim.Options{Seed: rules.seed, OnPacket: rules.onPacket})
	if err != nil {
		t.Fatal(err)
	}
	r.zone = r.Zone("")
	t.Cleanup(func() {
		if err := r.Err(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func (r *rink) step(step *tactus.Step) {
	if step.Now() < r.board.Get(step).StartsAt {
		return
	}
	if !r.ownSteps {
		for id, s := range r.skaters.All(step) {
			r.skate(step, id, s, r.keys.Of(step, id))
		}
		for id, d := range r.darts.All(step) {
			if !r.fly(step, d) {
				r.darts.Despawn(step, id)
			}
		}
	}
	var bodies []*Puck
	for id, s := range r.skaters.All(step) {
		bodies = append(bodies, &s.Puck)
		if r.slide(&s.Puck, step.DT()) {
			r.skaters.Teleport(step, id)
		}
	}
	for id, p := range r.pucks.All(step) {
		bodies = append(bodies, p)
		if r.slide(p, step.DT()) {
			r.pucks.Teleport(step, id)
		}
		r.hitByDarts(step, p)
	}
	for i, a := range bodies {
		for _, b := range bodies[i+1:] {
			bounceApart(a, b)
		}
	}
	if r.onStep != nil {
		r.onStep(step)
	}
}

func (r *rink) skate(step *tactus.Step, id tactus.ID, s *Skater, in Keys) {
	s.VX += 300 * in.DX * step.DT()
	s.VY += 300 * in.DY * step.DT()
	if in.Throw && !s.Down {
		s.Darts++
		dart := r.darts.Spawn(step, Dart{Puck: Puck{X: s.X, Y: s.Y, VX: 400}, By: id, Life: 10 + r.dartLife})
		r.calls.Emit(step, Call{What: "throw", By: id, Dart: dart, N: s.Darts, X: s.X})
	}
	s.Down = in.Throw
}

func (r *rink) fly(step *tactus.Step, d *Dart) (alive bool) {
	d.X += d.VX * step.DT()
	d.Life--
	if d.Life == 0 {
		r.calls.Emit(step, Call{What: "miss", By: d.By, X: d.X})
	}
	return d.Life > 0
}

func (r *rink) hitByDarts(step *tactus.Step, p *Puck) {
	for id, d := range r.darts.All(step) {
		if math.Hypot(d.X-p.X, d.Y-p.Y) < 3*rinkRadius {
			p.VX += d.VX / 4
			r.board.Get(step).Hits++
			r.calls.Emit(step, Call{What: "hit", By: d.By, X: p.X})
			r.darts.Despawn(step, id)
		}
	}
}

// slide moves a body, and reports whether it has wrapped round.
func (r *rink) slide(p *Puck, dt float64) (jumped bool) {
	for _, axis := range [...]struct{ at, speed *float64 }{{&p.X, &p.VX}, {&p.Y, &p.VY}} {
		*axis.at += *axis.speed * dt
		*axis.speed *= 1 - (1+r.drag)*dt
		switch {
		case math.Abs(*axis.at) <= rinkWall:
		case r.wraps:
			*axis.at = math.Copysign(rinkWall-1, -*axis.at)
			jumped = true
		default:
			*axis.at = math.Copysign(rinkWall, *axis.at)
			*axis.speed *= -0.5
		}
	}
	return jumped
}

func bounceApart(a, b *Puck) {
	apart := math.Hypot(b.X-a.X, b.Y-a.Y)
	if apart == 0 || apart >= 2*rinkRadius {
		return
	}
	normalX := (b.X - a.X) / apart
	normalY := (b.Y - a.Y) / apart
	push := max(0, (a.VX-b.VX)*normalX+(a.VY-b.VY)*normalY)
	a.VX -= push * normalX
	a.VY -= push * normalY
	b.VX += push * normalX
	b.VY += push * normalY
}

type rinkMatch struct{ *rink }

// Join puts each skater a lane below the last.
func (m rinkMatch) Join(z *tactus.Zone, p *tactus.Player) error {
	lane := float64(len(m.players))
	m.players[p.Account()] = p
	m.keys.Control(p, m.skaters.Spawn(z, Skater{Puck: Puck{X: -100, Y: 50 * lane}, Plan: "plan of " + p.Account()}))
	return nil
}

func (m rinkMatch) Tick(z *tactus.Zone) {
	for _, call := range m.calls.Emitted(z) {
		m.called = append(m.called, call)
	}
	if m.onTick != nil {
		m.onTick(z)
	}
}

// skater returns an account's skater as the server has it.
func (r *rink) skater(account string) *Skater {
	return r.skaters.Get(r.zone, r.players[account].Entity())
}

func (r *rink) press(c *netsim.Client, in Keys) {
	if err := r.keys.Set(c.Replica(), in); err != nil {
		panic(err)
	}
}

// throw presses for one tick.
func (r *rink) throw(c *netsim.Client) {
	r.press(c, Keys{Throw: true})
	r.press(c, Keys{})
}

// A diary is what a client's game has been told.
type diary struct {
	heard, withdrawn []Call
	darts            []tactus.Why
}

func (r *rink) joinWithDiary(account string, l netsim.Link) (*netsim.Client, *diary) {
	d := new(diary)
	c := r.JoinWith(account, l, netsim.ClientOptions{Setup: func(replica *tactus.Replica) {
		r.calls.On(replica, func(call Call, _ tactus.Occurrence) { d.heard = append(d.heard, call) })
		r.calls.OnWithdrawn(replica, func(call Call, _ tactus.Occurrence) { d.withdrawn = append(d.withdrawn, call) })
		r.darts.OnChange(replica, func(c tactus.Change, _ Dart) { d.darts = append(d.darts, c.Why) })
	}})
	return c, d
}
