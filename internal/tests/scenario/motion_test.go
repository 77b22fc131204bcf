package scenario

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// A Gyro has a field for each way of interpolating.
type Gyro struct {
	X       float64    `tactus:"lerp"`
	Heading float64    `tactus:"angle"`
	Spin    [4]float64 `tactus:"quat"`
	Gear    float64
	// Y has a declared velocity.
	Y  float64 `tactus:"lerp,vel=VY"`
	VY float64
}

var gyros = tactus.NewKind[Gyro](game, "gyro")

// A glimpse is a gyro as one frame drew it, and that frame's render time in ticks.
type glimpse struct {
	Gyro
	id   tactus.ID
	tick float64
	at   time.Duration
}

// watchGyros joins at a frame rate that puts several frames between two ticks.
func (s *stage) watchGyros() (*netsim.Client, *[]glimpse) {
	c, seen := s.JoinWith("ada", usual, netsim.ClientOptions{FPS: 144}), new([]glimpse)
	c.OnFrame(func(r *tactus.Replica) {
		render, _ := r.RenderTime()
		for id, g := range gyros.View(r) {
			if s.Elapsed() > sec {
				*seen = append(*seen, glimpse{g, id, 30 * render.Sub(0).Seconds(), s.Elapsed()})
			}
		}
	})
	return c, seen
}

func eachGlimpse(t *testing.T, seen *[]glimpse, claim string, holds func(glimpse) bool) {
	t.Helper()
	if len(*seen) == 0 {
		t.Error("no gyro was drawn")
	}
	for _, g := range *seen {
		if !holds(g) {
			t.Fatalf("it is not so that %s: %+v", claim, g)
		}
	}
}

func aboutZ(angle float64) [4]float64 {
	return [4]float64{0, 0, math.Sin(angle / 2), math.Cos(angle / 2)}
}

func sameAngle(a, b, within float64) bool { return math.Abs(math.Remainder(a-b, 2*math.Pi)) <= within }

func TestFieldsInterpolateAsDeclared(t *testing.T) {
	s := newStage(t)
	id := gyros.Spawn(s.zone, Gyro{Spin: aboutZ(0)})
	s.onTick = func(z *tactus.Zone) {
		n := float64(z.Tick())
		// A quaternion and its negative are one rotation, so flipping the sign must not show.
		*gyros.Get(z, id) = Gyro{X: 3 * n, Heading: math.Mod(n, 2*math.Pi), Spin: aboutZ(n + 2*math.Pi*float64(z.Tick()%2)), Gear: n}
	}
	_, seen := s.watchGyros()
	s.Run(3 * sec)
	eachGlimpse(t, seen, "a position is linear", func(g glimpse) bool { return near(g.X, 3*g.tick, 1e-4) })
	eachGlimpse(t, seen, "an angle turns the short way", func(g glimpse) bool { return sameAngle(g.Heading, g.tick, 1e-3) })
	eachGlimpse(t, seen, "a quaternion turns evenly", func(g glimpse) bool {
		return sameAngle(2*math.Atan2(g.Spin[2], g.Spin[3]), g.tick, 1e-3) && near(math.Hypot(g.Spin[2], g.Spin[3]), 1, 1e-3)
	})
	eachGlimpse(t, seen, "any other field steps", func(g glimpse) bool { return g.Gear == math.Floor(g.tick+1e-7) })
}

func TestATeleportHasNoFrameInBetweenAndAnAngleTurnsTheShortWay(t *testing.T) {
	const degree = math.Pi / 180
	s := newStage(t)
	id := gyros.Spawn(s.zone, Gyro{Heading: 359 * degree, Spin: aboutZ(0)})
	s.onTick = func(z *tactus.Zone) {
		switch g := gyros.Get(z, id); z.Tick() {
		case 60:
			g.X = 1000
			gyros.Teleport(z, id)
		case 70:
			g.Heading = degree
		}
	}
	_, seen := s.watchGyros()
	s.Run(3 * sec)
	eachGlimpse(t, seen, "it is at one end", func(g glimpse) bool { return g.X == 0 && g.tick < 60 || g.X == 1000 && g.tick >= 60 })
	eachGlimpse(t, seen, "it turns 2°", func(g glimpse) bool {
		return sameAngle(g.Heading, (2*min(max(g.tick-69, 0), 1)-1)*degree, 0.02*degree)
	})
}

func TestASpawnDoesNotBlendWithADespawnOfTheSameTick(t *testing.T) {
	s := newStage(t)
	old := gyros.Spawn(s.zone, Gyro{Spin: aboutZ(0)})
	s.onTick = func(z *tactus.Zone) {
		if z.Tick() == 60 {
			gyros.Despawn(z, old)
			gyros.Spawn(z, Gyro{X: 1000, Spin: aboutZ(0)})
		}
	}
	_, seen := s.watchGyros()
	s.Run(3 * sec)
	eachGlimpse(t, seen, "one gives way to the other", func(g glimpse) bool {
		return g.id == old && g.X == 0 && g.tick < 60 || g.id != old && g.X == 1000 && g.tick >= 60
	})
	if last := (*seen)[len(*seen)-1]; last.id == old {
		t.Error("the new one was never drawn")
	}
}

func TestAnEntityStartsFromWhereItRestedWhenItReallyStarted(t *testing.T) {
	s := newStage(t)
	id := gyros.Spawn(s.zone, Gyro{X: 7, Spin: aboutZ(0)})
	s.onTick = func(z *tactus.Zone) { gyros.Get(z, id).X = 7 + max(0, float64(z.Tick())-330) }
	c, seen := s.watchGyros()
	s.Run(11 * sec)
	if !c.Stats().Quiet {
		t.Error("the session is not quiet")
	}
	s.Run(2 * sec)
	eachGlimpse(t, seen, "it is where it was at that time", func(g glimpse) bool { return near(g.X, 7+max(0, g.tick-330), 1e-4) })
	flawless(t, c.Report())
}

func TestMotionRunsOnHoldsAndBlendsBack(t *testing.T) {
	for _, cut := range []time.Duration{100 * ms, 5 * sec} {
		s := newStage(t)
		f := s.film(usual, netsim.ClientOptions{})
		s.Run(5*sec + ms)
		last := speed * 5.0
		f.Link.Cut(cut)
		s.Run(cut + 4*sec)
		f.always(t, 5*sec, 5*sec+min(cut, 300*ms), "the rock runs on", func(p picture) bool { return near(p.rockSpeed, 1, 0.11) })
		if cut > sec {
			f.always(t, 5400*ms, 5*sec+cut, "the rock holds, 250 ms on", func(p picture) bool { return near(p.rock, last+speed/4, 0.1) })
		}
		// A blend spreads what was missed over 200 ms, and no frame takes much more than its share.
		f.always(t, 5*sec, forever, "the rock neither jumps nor goes back", func(p picture) bool {
			return p.rockSpeed >= 0 && p.rockSpeed < 1.2+1.5*float64(cut)/float64(200*ms)
		})
		f.always(t, 6*sec+cut, forever, "the rock is back on its true path", func(p picture) bool {
			return near(p.rock, speed*p.render.Sub(0).Seconds(), 0.011) && p.viewDelay() < 200*ms
		})
	}
}

func TestExtrapolationTrustsADeclaredVelocityAndLeavesARestingEntity(t *testing.T) {
	s := newStage(t)
	moving, resting := gyros.Spawn(s.zone, Gyro{Spin: aboutZ(0)}), gyros.Spawn(s.zone, Gyro{Spin: aboutZ(0)})
	s.onTick = func(z *tactus.Zone) {
		n := float64(z.Tick())
		// Both positions have been rising by 30 a second, but Y is declared to be about to fall.
		*gyros.Get(z, moving) = Gyro{X: n, Y: n, VY: -8, Heading: n / 100, Spin: aboutZ(n / 100), Gear: n}
		// This one pushes against a wall.
		*gyros.Get(z, resting) = Gyro{X: min(n, 50), Y: min(n, 50), VY: 30, Spin: aboutZ(0)}
	}
	c, _ := s.watchGyros()
	s.Run(2*sec + ms)
	c.Link.Cut(2 * sec)
	s.Run(sec)
	g, _ := gyros.ViewOf(c.Replica(), moving)
	if !near(g.X, 67.5, 1e-3) || !near(g.Y, 58, 1e-3) || !near(g.Heading, 0.675, 5e-3) || !near(g.Spin[2], aboutZ(0.675)[2], 5e-3) || g.Gear != 60 {
		t.Errorf("250 ms on from tick 60: %+v", g)
	}
	g, _ = gyros.ViewOf(c.Replica(), resting)
	if g.X != 50 || g.Y != 50 {
		t.Errorf("at rest: %+v", g)
	}
}
