package arena

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

const seed = 1

var badLink = netsim.Link{RTT: 150 * time.Millisecond, Jitter: 8 * time.Millisecond, Loss: 0.05}

type world struct {
	*netsim.World
	t *testing.T
}

func newWorld(t *testing.T, sendBots func(string)) world {
	t.Helper()
	w, err := netsim.New(Rules(sendBots), netsim.Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.Err(); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	})
	return world{w, t}
}

func (w world) until(what string, limit time.Duration, done func() bool) {
	w.t.Helper()
	if !w.RunUntil(limit, done) {
		w.t.Fatalf("after %v, still waiting until %s", limit, what)
	}
}

// A player holds a stick, which a test may change, and notes what its client is told.
type player struct {
	*netsim.Client
	w     world
	stick Stick
	// With a target, the player aims at its centre as drawn.
	target  *player
	hits    []Hit
	kills   []Kill
	rewinds []Rewind
	lines   []Line
}

func (w world) join() *player {
	w.t.Helper()
	return w.joinWith(netsim.ClientOptions{})
}

func (w world) joinWith(options netsim.ClientOptions) *player {
	w.t.Helper()
	p := &player{w: w}
	options.Setup = func(r *tactus.Replica) {
		hits.On(r, func(e Hit, _ tactus.Occurrence) { p.hits = append(p.hits, e) })
		kills.On(r, func(e Kill, _ tactus.Occurrence) { p.kills = append(p.kills, e) })
		rewinds.On(r, func(e Rewind, _ tactus.Occurrence) { p.rewinds = append(p.rewinds, e) })
		lines.On(r, func(l Line, _ tactus.Stamp[clock.Instant]) { p.lines = append(p.lines, l) })
	}
	p.Client = w.JoinWith("", badLink, options)
	p.OnInput(func(r *tactus.Replica) {
		if p.target != nil {
			me, foe := p.sees(p), p.sees(p.target)
			p.stick.Aim = math.Atan2(foe.Y-me.Y, foe.X-me.X)
		}
		if err := stick.Set(r, p.stick); err != nil {
			w.t.Error(err)
		}
	})
	w.until("the player has a ship", 3*time.Second, func() bool { return p.sees(p).HP > 0 })
	return p
}

// duel returns two players in plain sight of each other, once the round is on.
func duel(t *testing.T) (w world, ada, bob *player) {
	t.Helper()
	w = newWorld(t, nil)
	ada, bob = w.join(), w.join()
	ada.place(440, 500)
	bob.place(660, 500)
	w.Run(firstCountdown + shieldTime)
	return w, ada, bob
}

func (p *player) id() tactus.ID { return p.Replica().Entity() }

// ship is the server's.
func (p *player) ship() *Ship { return ships.Get(p.w.Zone(p.Replica().Zone()), p.id()) }

func (p *player) place(x, y float64) { p.ship().X, p.ship().Y = x, y }

func (p *player) sees(other *player) Ship {
	s, _ := ships.ViewOf(p.Replica(), other.id())
	return s
}

// ask makes a request and waits for its outcome.
func ask[Q, R any](p *player, request *tactus.Request[Q, R], q Q) (reply R, err error) {
	p.w.t.Helper()
	done := false
	request.Send(p.Replica(), q, func(r R, e error) { reply, err, done = r, e, true })
	p.w.until("the reply has come", 5*time.Second, func() bool { return done })
	return reply, err
}
