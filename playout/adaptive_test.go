package playout_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/playout"
)

func TestConstantLinkIsSmoothAtAnyRates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, rate := range []int{1, 10, 20, 30, 60, 128, 240} {
		for _, fps := range []float64{10, 24, 30, 50, 59.94, 60, 60.1, 75, 120, 144, 240} {
			for _, timer := range []time.Duration{0, ms} {
				link := 5*ms + time.Duration(random.Int64N(int64(100*ms)))
				r := newRig(t, playout.Options{}, rate, constant(link))
				r.fps, r.timer, r.skew = fps, timer, float64(random.IntN(3)-1)*450
				r.offset = time.Duration(random.Int64N(int64(time.Hour)))
				r.run(5 * sec)
				when := fmt.Sprintf("%d Hz, %v fps, timer %v, skew %v, link %v", rate, fps, timer, r.skew, link)
				if v := r.wantSmooth(when, 25*sec, link+sec/time.Duration(rate)+10*ms); v.wobble > 0.01 || v.lurch > 0.07 {
					t.Errorf("%s: unsteady: %+v", when, v)
				}
			}
		}
	}
}

func TestFramesInStepWithTicksSaveHalfAFrame(t *testing.T) {
	if v := settled(t, playout.Options{}).run(50 * sec); v.mean > 40*ms+sec/30-7*ms {
		t.Errorf("%+v", v)
	}
}

func TestUnevenFramesFollowRealTime(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	r := settled(t, playout.Options{})
	r.fps = 47
	r.run(2 * sec)
	for i := range 2000 {
		r.fps = 20 + 100*random.Float64()
		r.wantSmooth(fmt.Sprint("frame ", i), 1, near(40*ms))
	}
}

func TestDroppedFramesAreNotBad(t *testing.T) {
	r := settled(t, playout.Options{})
	r.timer = ms
	r.run(3 * sec)
	for range 100 {
		r.hidden = true
		r.run(1)
		r.hidden = false
		r.wantSmooth("after a dropped frame", 300*ms, near(40*ms))
	}
}

func TestAdaptingBeatsEveryFixedDelay(t *testing.T) {
	const seed = 3
	// A link that is calm and rough by turns.
	score := func(o playout.Options, timer time.Duration) verdict {
		calm, rough := jittery(seed, 20*ms, ms, 0, 1), jittery(seed, 30*ms, 15*ms, 0.02, 2)
		r := newRig(t, o, 30, func(sent time.Duration) time.Duration {
			if sent%(30*sec) > 20*sec {
				return rough(sent)
			}
			return calm(sent)
		})
		r.timer = timer
		r.run(5 * sec)
		return r.run(2 * time.Minute)
	}
	best := math.Inf(1)
	for delay := 30 * ms; delay <= 120*ms; delay += 5 * ms {
		best = min(best, score(playout.Options{Delay: delay}, 0).score)
	}
	for _, timer := range []time.Duration{0, ms} {
		if v := score(playout.Options{}, timer); v.score > 0.9*best || v.wobble > 0.03 {
			t.Errorf("seed %d, timer %v: %+v, and the best fixed delay costs %.1f", seed, timer, v, best)
		}
	}
}

func TestHigherPriceBuysFewerBadFrames(t *testing.T) {
	const seed = 4
	var before verdict
	for i, price := range []time.Duration{4 * ms, 0, 100 * ms} {
		v := newRig(t, playout.Options{Price: price}, 30, jittery(seed, 45*ms, 12*ms, 0.02, 3)).run(2 * time.Minute)
		if i > 0 && (v.bad >= before.bad || v.mean <= before.mean) {
			t.Errorf("seed %d, price %v: %+v after %+v", seed, price, v, before)
		}
		before = v
	}
}

func TestSteadyLossIsCovered(t *testing.T) {
	r := newRig(t, playout.Options{}, 30, func(sent time.Duration) time.Duration {
		if (sent+ms)%(200*ms) < 2*ms {
			return lost
		}
		return 40 * ms
	})
	r.run(5 * sec)
	r.wantSmooth("losing every sixth", 30*sec, near(40*ms)+sec/30)
}

func TestFramesInHandAreSpentOnBraking(t *testing.T) {
	r := newRig(t, playout.Options{}, 30, func(sent time.Duration) time.Duration {
		if (sent+ms)%sec < 40*ms {
			return lost
		}
		return 35 * ms
	})
	r.fps = 60
	r.run(20 * sec)
	// At an even speed, riding out two lost snapshots at this phase of the display takes 123.7 ms.
	if v := r.wantSmooth("losing two a second", 20*sec, 124*ms); v.mean > 121*ms {
		t.Errorf("%+v", v)
	}
}

func TestStepInDelaySettles(t *testing.T) {
	r := newRig(t, playout.Options{}, 30, constant(20*ms))
	r.fps = 60
	r.run(10 * sec)
	for _, step := range []struct{ link, within time.Duration }{{120 * ms, 3 * sec}, {20 * ms, 10 * sec}} {
		r.path = constant(step.link)
		r.run(step.within)
		if v := r.wantSmooth(fmt.Sprint("at ", step.link), 20*sec, near(step.link)); v.most-v.least > ms {
			t.Errorf("at %v the delay still moves: %+v", step.link, v)
		}
	}
}

func TestOverloadedServerIsBuffered(t *testing.T) {
	// Each 180 ms it runs the last 8 ticks that are due, and drops the rest.
	r := newRig(t, playout.Options{}, 60, constant(40*ms))
	r.run(10 * sec)
	r.path = func(sent time.Duration) time.Duration {
		if late := 180*ms - sent%(180*ms); late <= 135*ms {
			return 40*ms + late
		}
		return lost
	}
	r.run(2 * sec)
	if v := r.run(28 * sec); v.bad > v.frames/200 || v.resets > 0 || v.most > 250*ms || v.wobble > 0.03 {
		t.Errorf("%+v", v)
	}
}

func TestRateChangeIsAbsorbed(t *testing.T) {
	for _, o := range []playout.Options{{}, {Fixed: true}} {
		for phase := range 17 {
			r := newRig(t, o, 10, constant(40*ms))
			r.run(time.Duration(10+phase) * sec)
			for _, rate := range []int{60, 10, 60} {
				r.changeRate(rate)
				r.wantSmooth(fmt.Sprintf("%+v, phase %d, going to %d Hz", o, phase, rate), 5*sec, 195*ms)
				want := 50*ms + sec/time.Duration(rate)
				if o.Fixed {
					want = 41*ms + max(90*ms, 3*sec/time.Duration(2*rate))
				}
				r.wantSmooth(fmt.Sprintf("%+v, phase %d, at %d Hz", o, phase, rate), sec, want)
			}
		}
	}
}

func TestLongUptimeLosesNoPrecision(t *testing.T) {
	const seed = 5
	run := func(up time.Duration) verdict {
		r := newRig(t, playout.Options{}, 30, jittery(seed, 20*ms, 5*ms, 0.01, 1))
		r.fps = 62.5
		r.startAt(up)
		r.offset += 2 * up
		r.run(sec)
		return r.run(30 * sec)
	}
	if young, old := run(0), run(90*24*time.Hour); young.bad != old.bad || (young.mean-old.mean).Abs() > ms/100 {
		t.Errorf("seed %d: %+v at first, and %+v after 90 days", seed, young, old)
	}
}

func TestFramesAllocateNothing(t *testing.T) {
	r := newRig(t, playout.Options{}, 30, jittery(6, 125*ms, 40*ms, 0.1, 5))
	r.flying = make([]packet, 0, 64)
	if n := testing.AllocsPerRun(5, func() { r.run(5 * sec) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkFrame includes the frame's share of arrivals, and the rig.
func BenchmarkFrame(b *testing.B) {
	r := newRig(b, playout.Options{}, 30, jittery(7, 45*ms, 12*ms, 0.02, 3))
	r.run(time.Duration(float64(b.N) * 1e9 / r.fps))
}
