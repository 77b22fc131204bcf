package clock_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

func advance(t *testing.T, p *clock.Pacer, at clock.Instant, wantFirst clock.Tick, wantN int) {
	t.Helper()
	if first, n := p.Advance(at); first != wantFirst || n != wantN {
		t.Errorf("at %v ms: %d ticks from %d, want %d from %d", ms(at), n, first, wantN, wantFirst)
	}
}

// steerTo steers a pacer of 50 ticks a second toward a position: with no round trip its lead is 22 ms.
func steerTo(p *clock.Pacer, at, position float64) {
	p.Steer(instant(at), clock.Steering{Server: network(position - 22)})
}

func newPacer() *clock.Pacer { return clock.NewPacer(clock.NewSchedule(50), 0, clock.PacerOptions{}) }

func TestTicksComeDueExactly(t *testing.T) {
	s, start := clock.NewSchedule(60).Change(100, 7), instant(1234.5)
	p := clock.NewPacer(clock.NewSchedule(60), start, clock.PacerOptions{})
	p.SetSchedule(s)
	for tick := clock.Tick(1); tick < 200; tick++ {
		due := start.Add(time.Duration(s.TimeOf(tick)))
		equal(t, "the deadline", p.Deadline(), due)
		advance(t, p, due-1, tick, 0)
		between(t, "alpha just before", p.Alpha(), 0.999, 1)
		advance(t, p, due, tick, 1)
		equal(t, "alpha", p.Alpha(), 0)
	}
}

func TestLateTimersLoseNoTicks(t *testing.T) {
	p, random := clock.NewPacer(clock.NewSchedule(60), 0, clock.PacerOptions{}), rand.New(rand.NewPCG(1, 1))
	for p.Deadline() <= clock.Instant(time.Hour) {
		p.Advance(p.Deadline().Add(span(2 * random.Float64())))
	}
	equal(t, "ticks in an hour", p.Stats().TotalTicks, 216_000)
}

func TestAStallDropsTheOldestTicks(t *testing.T) {
	p := newPacer()
	advance(t, p, instant(2005), 93, 8)
	advance(t, p, instant(1000), 101, 0)
	advance(t, p, instant(2025), 101, 1)
	equal(t, "the stats", p.Stats(),
		clock.PacerStats{Rate: 50, Tick: 101, DriftScale: 1, Alpha: 0.25, TotalTicks: 9, DroppedTicks: 92})
	advance(t, clock.NewPacer(clock.NewSchedule(50), 0, clock.PacerOptions{MaxTicks: 2}), instant(100), 4, 2)
}

func TestTheFirstSteeringPlacesThePacer(t *testing.T) {
	p := newPacer()
	p.Steer(instant(7), clock.Steering{Server: network(10e3), RTT: span(80), Jitter: span(2), Bias: span(-5)})
	advance(t, p, instant(7), 504, 0)
	equal(t, "the stats", p.Stats(), clock.PacerStats{
		Synchronised: true, Rate: 50, Tick: 503, TargetTick: 503, ServerTick: 500, Lead: span(65), Bias: span(-5),
		InterpolationTick: 497, InterpolationDelay: span(50), DriftScale: 1, Alpha: 0.25, RTT: span(80), Jitter: span(2),
	})
}

func TestAnErrorIsClosedByStretchingTheTick(t *testing.T) {
	for _, behind := range []float64{400, -400} {
		p := newPacer()
		steerTo(p, 0, 5000)
		for at := 12.5; at <= 7000; at += 12.5 {
			before := p.Position()
			steerTo(p, at, 5000+behind+at)
			p.Advance(instant(at))
			stats := p.Stats()
			between(t, "the speed", ms(p.Position()-before)/12.5, 0.9, 1.100001)
			between(t, "the drift scale", stats.DriftScale, 0.9, 1.100001)
			if stats.TickError*behind < 0 || (1-stats.DriftScale)*behind < 0 {
				t.Fatalf("%v ms behind, overshot: %+v", behind, stats)
			}
		}
		between(t, "the error left", ms(p.Position())-12e3-behind, -0.01, 0.01)
		equal(t, "snaps", p.Stats().Snaps, 0)
	}
}

func TestSnapsNeverRepeatATick(t *testing.T) {
	p := newPacer()
	steerTo(p, 0, 5000)
	steerTo(p, 0, 5501)
	advance(t, p, instant(20), 276, 1)
	steerTo(p, 20, 4520)
	advance(t, p, instant(1039), 277, 0)
	advance(t, p, instant(1040), 277, 1)
	equal(t, "snaps", p.Stats().Snaps, 2)
	equal(t, "dropped ticks", p.Stats().DroppedTicks, 0)
}

func TestResetForgetsTheCorrection(t *testing.T) {
	p := newPacer()
	steerTo(p, 0, 5000)
	steerTo(p, 10, 5400)
	p.Reset(7, instant(10))
	equal(t, "the drift scale", p.Stats().DriftScale, 1)
	equal(t, "the tick error", p.Stats().TickError, 0)
	equal(t, "the deadline", p.Deadline(), instant(30))
	advance(t, p, instant(50), 8, 2)
}

func TestSpeedIsSteadyOnASteadyLink(t *testing.T) {
	for _, name := range []string{"lan", "broadband", "wifi", "mobile"} {
		for _, fps := range []float64{30, 59.94, 144, 240} {
			for _, timer := range []float64{0, 1} {
				o := session{link: namedLinks[name].link, seed: 1, seconds: 20, fps: fps, timer: timer, skewPPM: 200}.run()
				rms, worst := wobble(o.between(5e3, 20e3))
				what := fmt.Sprintf("%s at %v frames a second, timer %v ms: ", name, fps, timer)
				between(t, what+"wobble", rms, 0, 0.015)
				between(t, what+"the worst frame", worst, 0, 0.101)
			}
		}
	}
}
