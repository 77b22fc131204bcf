package scenario

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestOwnShipMovesBeforeTheServerKnows(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", netsim.Link{RTT: 150 * ms})
	s.Run(3 * sec)
	set(c.Replica(), Stick{DX: 1})
	if !s.RunUntil(sec/30+2*sec/60, func() bool { return drawn(c).X > 0 }) || s.ship("ada").X != 0 {
		t.Errorf("drawn at %g, with the server's at %g", drawn(c).X, s.ship("ada").X)
	}
}

func TestWithoutPredictionTheShipWaitsForTheServer(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", netsim.Link{RTT: 150 * ms})
	c.Replica().SetPrediction(false)
	s.Run(3 * sec)
	set(c.Replica(), Stick{DX: 1})
	s.Run(150 * ms)
	if drawn(c).X != 0 {
		t.Errorf("drawn at %g inside a round trip", drawn(c).X)
	}
	s.Run(sec)
	if drawn(c).X < speed/2 {
		t.Errorf("drawn at %g after a second", drawn(c).X)
	}
}

func TestLateInputsCauseNoCorrection(t *testing.T) {
	s := newStage(t)
	level.Get(s.zone).Counting = true
	c := s.JoinWith("ada", netsim.Link{RTT: 100 * ms, Jitter: 10 * ms, Loss: 0.05}, lateInputs)
	frame := 0
	c.OnFrame(func(r *tactus.Replica) {
		frame++
		set(r, Stick{DX: int8(frame/7%3 - 1), Aim: float64(frame) / 10, Throw: frame%50 == 0, Gas: 0.1})
	})
	s.Run(20 * sec)
	if got, zone := c.Report(), s.zone.Stats(); got.LateInputs < 0.9 || got.Corrections != 0 || zone.LateInputs < 400 {
		t.Errorf("%v; the zone counted %d late", got, zone.LateInputs)
	}
}

func TestACorrectionIsSmoothedOnScreenOnly(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(6 * sec)
	s.ship("ada").X = 10
	last, widest := 0.0, 0.0
	c.OnFrame(func(*tactus.Replica) { last, widest = drawn(c).X, max(widest, drawn(c).X-last) })
	s.RunUntil(sec, func() bool { return c.Stats().Corrections > 0 })
	var shot Shot
	shots.On(c.Replica(), func(e Shot, _ tactus.Occurrence) { shot = e })
	tap(c, Stick{Fire: true})
	s.Run(70 * ms)
	if shot.X != 10 || last > 9 {
		t.Errorf("the simulation fired from %g, and the screen shows %g; want 10, and on the way there", shot.X, last)
	}
	s.Run(sec)
	if widest > 2.5 || !near(last, 10, 0.01) || c.Stats().Corrections != 1 {
		t.Errorf("widest step %g, ended at %g, %d corrections", widest, last, c.Stats().Corrections)
	}
}

func TestADifferenceUnderOneStepIsNoCorrection(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(3 * sec)
	s.ship("ada").X = 0.004
	s.Run(2 * sec)
	if c.Stats().Corrections != 0 || !near(drawn(c).X, 0.004, 1e-9) {
		t.Errorf("%d corrections, drawn at %g", c.Stats().Corrections, drawn(c).X)
	}
}

func TestOwnTeleportIsNotSmoothed(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(3 * sec)
	s.ship("ada").X = 500
	ships.Teleport(s.zone, s.players["ada"].Entity())
	c.OnFrame(func(*tactus.Replica) {
		if x := drawn(c).X; x != 0 && x != 500 {
			t.Errorf("drawn in between, at %g", x)
		}
	})
	s.Run(sec)
	if drawn(c).X != 500 {
		t.Errorf("drawn at %g", drawn(c).X)
	}
}

func TestADeadLinkStopsThePlayerAndKeepsItsAim(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	set(c.Replica(), Stick{DX: 1, Aim: 1.5})
	s.Run(3 * sec)
	c.Link.Cut(time.Minute)
	s.Run(500 * ms)
	stopped := s.ship("ada").X
	s.Run(2 * sec)
	if s.ship("ada").X != stopped || !near(s.ship("ada").Aim, 1.5, 0.001) || stopped < speed {
		t.Errorf("stopped at %g, and is now %+v", stopped, s.ship("ada"))
	}
}

func TestInputsArePromptAgainAfterAnOutage(t *testing.T) {
	s := newStage(t)
	level.Get(s.zone).Counting = true
	c := s.Join("ada", usual)
	set(c.Replica(), Stick{DX: 1})
	s.Run(10 * sec)
	before := c.Report()
	c.Link.Cut(2 * sec)
	s.Run(3 * sec)
	c.ResetReport()
	s.Run(2 * sec)
	if after := c.Report(); after.LateInputs > 0 || after.InputDelay > before.InputDelay+10*ms {
		t.Errorf("before: %v\nafter: %v", before, after)
	}
	zone := s.zone.Stats()
	if ticks := int(zone.Ticks); s.ship("ada").Steps > ticks || s.ship("ada").Steps < ticks-3 || zone.ExpiredInputs < 45 {
		t.Errorf("%d steps in %d ticks, %d inputs expired", s.ship("ada").Steps, ticks, zone.ExpiredInputs)
	}
}

func TestMotionSlowerThanAStepIsNotLost(t *testing.T) {
	s := newStageWith(t, tactus.Settings{Rate: 60}, netsim.Options{})
	c, watcher := s.Join("ada", usual), s.Join("bob", usual)
	s.Run(2 * sec)
	set(c.Replica(), Stick{Gas: 0.25})
	s.Run(8 * sec)
	set(c.Replica(), Stick{})
	s.Run(2 * sec)
	seen, _ := ships.ViewOf(watcher.Replica(), c.Replica().Entity())
	if x := s.ship("ada").X; !near(x, 2, 0.25/60+1e-9) || drawn(c).X != x || !near(seen.X, x, 0.005) || c.Stats().Corrections != 0 {
		t.Errorf("server %g, owner %g, viewer %g, %d corrections", x, drawn(c).X, seen.X, c.Stats().Corrections)
	}
}

func TestEveryPressTakesEffectOnceUnderLoss(t *testing.T) {
	s := newStage(t)
	c := s.JoinWith("ada", netsim.Link{RTT: 80 * ms, UpLoss: 0.2}, netsim.ClientOptions{FPS: 144})
	s.Run(3 * sec)
	frame, presses, fired := 0, 0, 0
	shots.On(c.Replica(), func(Shot, tactus.Occurrence) { fired++ })
	c.OnFrame(func(r *tactus.Replica) {
		// A press lasts one frame, a fifth of a tick.
		frame++
		down := frame%17 == 0 && presses < 200
		set(r, Stick{Fire: down})
		if down {
			presses++
		}
	})
	s.Run(30 * sec)
	if s.ship("ada").Presses != 200 || fired != 200 {
		t.Errorf("of %d presses the server ran %d, and the client showed %d", presses, s.ship("ada").Presses, fired)
	}
}

func TestAnInputThatIsNotFiniteIsRefused(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	for _, v := range []float64{math.NaN(), math.Inf(1)} {
		if err := stick.Set(c.Replica(), Stick{DX: 1, Gas: v}); err == nil || !strings.Contains(err.Error(), "Gas") {
			t.Errorf("%g: %v", v, err)
		}
	}
	s.Run(sec)
	if s.ship("ada").X != 0 {
		t.Errorf("the ship is at %g", s.ship("ada").X)
	}
}

func TestStateThatIsNotFiniteIsNamedAndHarmsNobody(t *testing.T) {
	s := newStage(t)
	s.faulty = true
	c := s.Join("ada", usual)
	bad, good := rocks.Spawn(s.zone, Rock{X: 5}), rocks.Spawn(s.zone, Rock{VX: 10})
	s.Run(sec)
	rocks.Get(s.zone, bad).X = math.NaN()
	s.Run(2 * sec)
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), `kind "rock"`) || !strings.Contains(err.Error(), "field X") {
		t.Errorf("the error is %v", err)
	}
	held, _ := rocks.ViewOf(c.Replica(), bad)
	moving, _ := rocks.ViewOf(c.Replica(), good)
	if held.X != 5 || moving.X < 25 || s.zone.Stats().StateErrors == 0 {
		t.Errorf("drawn at %g and %g, with %d errors counted", held.X, moving.X, s.zone.Stats().StateErrors)
	}
}

func TestARespawnedShipIsPredictedAtOnce(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	set(c.Replica(), Stick{DX: 1})
	s.Run(6 * sec)
	old, last := c.Replica().Entity(), 0.0
	c.OnFrame(func(r *tactus.Replica) {
		if ship, ok := ships.ViewOf(r, old); ok && ship.X < last {
			t.Errorf("the dying ship jumped back from %g to %g", last, ship.X)
		} else {
			last = ship.X
		}
	})
	ships.Despawn(s.zone, old)
	s.Run(sec)
	if c.Replica().Entity() != 0 {
		t.Fatal("the client still controls a ship")
	}
	stick.Control(s.players["ada"], ships.Spawn(s.zone, Ship{}))
	s.Run(sec)
	if drawn(c).X <= s.ship("ada").X || !near(s.ship("ada").X, speed, 4) || c.Report().Corrections != 0 {
		t.Errorf("drawn at %g, the server has %g; %v", drawn(c).X, s.ship("ada").X, c.Report())
	}
}

func TestTicksThatAClientSkipsAreFilledAlikeAtBothEnds(t *testing.T) {
	s := newStage(t)
	c := s.JoinWith("ada", usual, netsim.ClientOptions{Lead: clock.LeadOptions{Fixed: 300 * ms}})
	set(c.Replica(), Stick{DX: 1, Aim: 1})
	s.Run(6 * sec)
	filled := s.zone.Stats().FilledTicks
	c.Stall(400 * ms)
	s.Run(2 * sec)
	if s.zone.Stats().FilledTicks == filled || c.Stats().Corrections != 0 {
		t.Errorf("%d ticks were filled, with %d corrections", s.zone.Stats().FilledTicks-filled, c.Stats().Corrections)
	}
}

func TestAStepsTimeIsWholeMillisecondsAndItsDTIsExact(t *testing.T) {
	type Probe struct{}
	g, steps := tactus.NewGame("probe"), 0
	probes := tactus.NewMovingKind(g, "probe", func(step *tactus.Step, _ *Probe) bool {
		steps++
		if step.Now().Milliseconds() != float64(step.Tick()*1000/60) || step.DT() != 1.0/60 {
			t.Errorf("tick %d is at %v ms, and lasts %v s", step.Tick(), step.Now().Milliseconds(), step.DT())
		}
		return true
	})
	w, err := netsim.New(tactus.Rules{Game: g, Open: tactus.OnJoin(nil), Settings: tactus.Settings{Rate: 60}}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	probes.Spawn(w.Zone(""), Probe{})
	w.Run(sec)
	if steps != 60 {
		t.Errorf("%d steps", steps)
	}
}

func TestOnePacketGoesEachWayEachTick(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	set(c.Replica(), Stick{DX: 1})
	s.Run(5 * sec)
	before := c.Stats()
	s.Run(10 * sec)
	if in, out := c.Stats().PacketsIn-before.PacketsIn, c.Stats().PacketsOut-before.PacketsOut; in != 300 || out < 299 || out > 301 {
		t.Errorf("%d packets down and %d up in 300 ticks", in, out)
	}
}
