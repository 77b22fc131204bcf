package twin

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A pitchEpisode is an episode of the game that has a world step.
type pitchEpisode struct {
	name     string
	settings tactus.Settings
	link     linkspec.Link
	play     func(*pitchStage)
}

var (
	cleanLink = linkspec.Link{RTT: 100 * ms}
	roughLink = linkspec.Link{RTT: 160 * ms, Jitter: 25 * ms, Loss: 0.04}

	pitchEpisodes = []pitchEpisode{
		{"alone with the ball", tactus.Settings{}, cleanLink, aloneWithTheBall},
		{"a match", tactus.Settings{}, roughLink, playsAMatch},
		{"input delay", tactus.Settings{InputDelay: 3}, linkspec.Link{RTT: 30 * ms}, delaysInputs},
		{"long replays", tactus.Settings{Rate: 60}, linkspec.Link{RTT: 500 * ms}, postponesReplays},
		{"changes of timeline", tactus.Settings{ViewRadius: 30}, cleanLink, changesTimelines},
	}
)

const pitchFrame = 25 * ms

// A pitchStage is a rig on which the recorded player chases a ball, and others may.
type pitchStage struct {
	*testing.T
	*rig
	rand  *rand.Rand
	rival *rig
	// idle keeps the recorded player's hands off the controls.
	idle bool
	// kickedAt has the ticks of the server's kicks, and heardAt those of the predicted ones that stand.
	kickedAt, heardAt map[clock.Tick]bool
}

func newPitchStage(t *testing.T, e *pitchEpisode) *pitchStage {
	t.Helper()
	s := &pitchStage{T: t, rand: rand.New(rand.NewPCG(1, 0)), kickedAt: map[clock.Tick]bool{}, heardAt: map[clock.Tick]bool{}}
	var err error
	s.rig, err = newRig(tactus.Rules{Game: pitch, Open: s.open, Settings: e.settings}, pitchCast, e.link, 1)
	if err != nil {
		t.Fatal(err)
	}
	s.call(func() {}, "episode", e.name)
	kicks.On(s.replica(), func(_ Touch, when tactus.Occurrence) { s.heardAt[when.Tick] = when.Predicted })
	kicks.OnWithdrawn(s.replica(), func(_ Touch, when tactus.Occurrence) { delete(s.heardAt, when.Tick) })
	return s
}

func (s *pitchStage) open(z *tactus.Zone) tactus.Match {
	balls.Spawn(z, Ball{})
	// It is off its step, so a client that rounded it would be corrected.
	wind.Get(z).X = 0.7
	return s
}

func (*pitchStage) Join(z *tactus.Zone, p *tactus.Player) error {
	pad.Control(p, discs.Spawn(z, Disc{X: -3, Y: float64(p.ID())}))
	return nil
}

func (s *pitchStage) Tick(z *tactus.Zone) {
	for range kicks.Emitted(z) {
		s.kickedAt[z.Tick()] = true
	}
	for bot := range z.Bots() {
		for _, ball := range balls.All(z) {
			_ = pad.SetFor(bot, s.chase(discs.Get(z, bot.Entity()), ball))
		}
	}
}

func (s *pitchStage) chase(from *Disc, ball *Ball) Pad {
	// The recording keeps three decimals.
	towards := func(gap float64) float64 { return float64(int(gap*4)) / 4 }
	return Pad{DX: towards(ball.X - from.X), DY: towards(ball.Y - from.Y), Kick: s.rand.IntN(3) == 0, Power: int8(1 + s.rand.IntN(3))}
}

// padOf returns what a player does who sees what a client draws.
func (s *pitchStage) padOf(r *tactus.Replica) (in Pad) {
	own, _ := discs.ViewOf(r, r.Entity())
	for _, ball := range balls.View(r) {
		in = s.chase(&own, &ball)
	}
	return in
}

func (s *pitchStage) run(d time.Duration) {
	for end := s.now.Add(d); s.now < end; {
		s.step()
		if s.rival != nil {
			s.rival.step()
		}
		if s.now.Sub(0)%pitchFrame == 0 {
			s.playFrame()
		}
	}
	if s.replica().Status() == tactus.Playing {
		s.readings()
	}
}

func (s *pitchStage) playFrame() {
	s.frame()
	if r := s.replica(); r.Status() == tactus.Playing && !s.idle {
		in := s.padOf(r)
		s.call(func() { _ = pad.Set(r, in) }, "set", "pad", plain(in))
	}
	if s.rival != nil {
		s.rival.frame()
		_ = pad.Set(s.rival.replica(), s.padOf(s.rival.replica()))
	}
}

// addRivals adds a second player and a bot.
func (s *pitchStage) addRivals() {
	s.rival = s.another("bob")
	s.onServer(func(z *tactus.Zone) { pad.Control(z.AddBot(), discs.Spawn(z, Disc{X: 5})) })
}

// onPlayer runs the game's own code for the recorded player.
func (s *pitchStage) onPlayer(f func(*tactus.Zone, *tactus.Player)) {
	s.onServer(func(z *tactus.Zone) {
		for p := range z.Players() {
			if p.ID() == s.core.PlayerID() {
				f(z, p)
			}
		}
	})
}

func (s *pitchStage) wantSeen(notes ...string) {
	s.Helper()
	for _, what := range notes {
		if s.seen[what] == 0 {
			s.Errorf("the episode has no %q, so nothing holds the TypeScript client to it: it has %v", what, s.seen)
		}
	}
}

func aloneWithTheBall(s *pitchStage) {
	s.idle = true
	s.run(time.Second)
	s.idle = false
	s.run(5 * time.Second)
	s.wantSeen("kick", "goal", "predicted", "confirmed", "despawned")
	if got := s.core.Stats(); got.Corrections > 0 || got.Withdrawn > 0 {
		s.Errorf("%d corrections and %d withdrawals", got.Corrections, got.Withdrawn)
	}
}

func playsAMatch(s *pitchStage) {
	s.addRivals()
	s.run(5 * time.Second)
	for _, fade := range []time.Duration{0, 900 * ms} {
		s.call(func() { balls.SetCorrectionFade(s.replica(), fade) }, "fade", "ball", plain(fade))
		s.run(2 * time.Second)
	}
	// The inputs of this hiccup come late and all at once, with their presses.
	s.carries = func(up, _ bool) bool { return !up }
	s.run(300 * ms)
	s.carries = nil
	s.run(time.Second)
	s.cut(700 * ms)
	s.run(2 * time.Second)
	s.rival.close()
	s.run(time.Second)
	s.onServer(func(z *tactus.Zone) { z.Close("over") })
	s.run(500 * ms)

	s.wantSeen("kick", "unkick", "bump", "unbump", "goal", "corrected", "predicted", "confirmed", "withdrawn", "despawned", "entered")
	moved := 0
	for tick, predicted := range s.heardAt {
		if predicted && !s.kickedAt[tick] {
			moved++
		}
	}
	if moved == 0 || s.replica().Status() != tactus.Closed {
		s.Errorf("%d kicks moved to another tick, and the client is %s", moved, s.replica().Status())
	}
}

func delaysInputs(s *pitchStage) {
	s.addRivals()
	s.run(3 * time.Second)
	s.wantSeen("kick", "confirmed")
	if sampled, predicted := s.core.Stats().Pacer.Tick, s.core.Predicted(); sampled != predicted+3 {
		s.Errorf("tick %d is sampled, and tick %d predicted", sampled, predicted)
	}
}

func postponesReplays(s *pitchStage) {
	s.addRivals()
	s.run(3500 * ms)
	// The world stops at its horizon.
	s.cut(time.Second)
	s.run(2 * time.Second)
	if s.core.Stats().PostponedReplays == 0 {
		s.Error("no replay was postponed")
	}
}

func changesTimelines(s *pitchStage) {
	var cart, spare tactus.ID
	s.onServer(func(z *tactus.Zone) {
		cart = carts.Spawn(z, Mote{Y: 3})
		spare = discs.Spawn(z, Disc{Y: -6})
	})
	s.run(1500 * ms)
	for _, on := range []bool{false, true, false, true} {
		s.call(func() { s.core.SetPrediction(on) }, "prediction", on)
		s.run(time.Duration(200+s.rand.IntN(500)) * ms)
	}
	turn := Pad{DX: 1}
	s.call(func() { _ = wheel.Set(s.replica(), turn) }, "set", "wheel", plain(turn))
	for _, change := range []func(*tactus.Zone, *tactus.Player){
		func(_ *tactus.Zone, p *tactus.Player) { wheel.Control(p, cart) },
		func(z *tactus.Zone, p *tactus.Player) {
			pad.Control(p, spare)
			carts.SetOwner(z, cart, nil)
			carts.Get(z, cart).X++
		},
		func(z *tactus.Zone, p *tactus.Player) {
			discs.Despawn(z, spare)
			pad.Control(p, discs.Spawn(z, Disc{X: 2, Y: 2}))
		},
		func(z *tactus.Zone, p *tactus.Player) {
			discs.Get(z, p.Entity()).X = 45
			discs.Teleport(z, p.Entity())
		},
		func(z *tactus.Zone, _ *tactus.Player) { _ = z.SetRate(20) },
	} {
		s.onPlayer(change)
		s.run(900 * ms)
	}
	s.drop()
	s.run(time.Second)
	s.wantSeen("spawned", "despawned", "left", "entered")
}
