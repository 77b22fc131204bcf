package football

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

var badLink = netsim.Link{RTT: 150 * time.Millisecond, Jitter: 8 * time.Millisecond, Loss: 0.05}

type world struct {
	*netsim.World
	t *testing.T
}

func newWorld(t *testing.T, rules tactus.Rules, seed uint64) world {
	t.Helper()
	w, err := netsim.New(rules, netsim.Options{Seed: seed})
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

// board and ball are the server's.
func (w world) board() *Board { return board.Get(w.Zone("")) }

func (w world) ball() *Ball {
	for _, ball := range balls.All(w.Zone("")) {
		return ball
	}
	return nil
}

func (w world) untilPhase(phase Phase, limit time.Duration) {
	w.t.Helper()
	if !w.RunUntil(limit, func() bool { return w.board().Phase == phase }) {
		w.t.Fatalf("after %v, still waiting for phase %d: %+v", limit, phase, w.board())
	}
}

// A player holds a stick, which a test may change, and notes what its client is told.
type player struct {
	*netsim.Client
	w      world
	stick  Stick
	kicks  []Kick
	clangs []Clang
	goals  []Goal
}

// open starts a client, and join also waits until that has something to steer.
func (w world) open(options netsim.ClientOptions) *player {
	p := &player{w: w}
	options.Setup = func(r *tactus.Replica) {
		kicks.On(r, func(e Kick, _ tactus.Occurrence) { p.kicks = append(p.kicks, e) })
		clangs.On(r, func(e Clang, _ tactus.Occurrence) { p.clangs = append(p.clangs, e) })
		goals.On(r, func(e Goal, _ tactus.Occurrence) { p.goals = append(p.goals, e) })
	}
	p.Client = w.JoinWith("", badLink, options)
	p.OnInput(func(r *tactus.Replica) {
		if err := stick.Set(r, p.stick); err != nil {
			w.t.Error(err)
		}
	})
	return p
}

func (w world) join() *player {
	w.t.Helper()
	return w.joinWith(netsim.ClientOptions{})
}

func (w world) joinWith(options netsim.ClientOptions) *player {
	w.t.Helper()
	p := w.open(options)
	w.until("the player has an entity", 3*time.Second, func() bool { return p.Replica().Entity() != 0 })
	return p
}

func named(name string) tactus.JoinValue { return entrants.With(Entrant{Name: name}) }

// alone returns a player on an empty pitch, just after the kick-off.
func alone(t *testing.T) (world, *player) {
	t.Helper()
	w := newWorld(t, Rules(0), 1)
	ada := w.joinWith(netsim.ClientOptions{JoinData: named("Ada")})
	w.untilPhase(Playing, countdown)
	return w, ada
}

// disc is the server's copy of the one that the client believes it steers, or nil.
func (p *player) disc() *Disc { return discs.Get(p.w.Zone(p.Replica().Zone()), p.Replica().Entity()) }

func (p *player) seesBall() Vec {
	for _, ball := range balls.View(p.Replica()) {
		return ball.Body.Pos
	}
	return Vec{}
}
