package playout_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

func TestNotReadyBeforeFirstSnapshot(t *testing.T) {
	c := playout.NewClock(playout.Options{})
	c.Heartbeat(1e9, 1e9)
	if f, ok := c.Advance(2e9); ok || c.Stats() != (playout.Stats{}) {
		t.Errorf("%+v, %v, %+v", f, ok, c.Stats())
	}
}

func TestOlderSnapshotsAreIgnored(t *testing.T) {
	r, control := settled(t, playout.Options{}), settled(t, playout.Options{})
	for _, age := range []time.Duration{0, sec} {
		r.clock.Arrive(playout.Arrival{Time: r.newest.Add(-age), At: r.local(time.Duration(r.now)), Interval: sec, Still: true})
	}
	if got, want := r.run(sec), control.run(sec); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSkewForAnHour(t *testing.T) {
	both(t, func(_ *testing.T, r *rig, delay time.Duration) {
		r.skew, r.offset, r.fps = 200, r.offset-2*ms, 30
		r.run(2 * sec)
		r.wantSmooth("200 ppm fast", time.Hour, delay)
	})
}

func TestOutageIsWaitedOutAndNotChased(t *testing.T) {
	both(t, func(t *testing.T, r *rig, delay time.Duration) {
		r.path = constant(lost)
		r.run(5 * sec)
		s, idle := r.clock.Stats(), time.Duration(r.lastAt)-time.Duration(r.newest)
		if f := r.last; f.Time != r.newest || !f.Bad || f.Waited > idle-40*ms || f.Waited < idle-delay {
			t.Errorf("%v after the last snapshot: %+v", idle, f)
		}
		if s.Interpolating || s.Waits != 1 || s.LongestWait != r.last.Waited || s.TotalWait != s.LongestWait || s.BadFrames < 280 {
			t.Errorf("in the outage: %+v", s)
		}
		r.path = constant(40 * ms)
		if v := r.run(200 * ms); v.resets != 1 || v.jumps != 1 || r.last.Waited != 0 || !r.clock.Stats().Interpolating {
			t.Errorf("on recovery: %+v, %+v", v, r.last)
		}
		r.wantSmooth("just after", 1800*ms, delay+20*ms)
		r.wantSmooth("2 s after", 10*sec, delay)
	})
}

func TestClockSecondsBehindJumpsToWhatTricklesIn(t *testing.T) {
	r := settled(t, playout.Options{})
	r.path = constant(lost)
	r.run(3 * sec)
	stamp := r.newest.Add(80 * ms)
	r.flying = append(r.flying, packet{Arrival: playout.Arrival{Time: stamp, Interval: sec / 30}, due: time.Duration(r.now)})
	r.run(20 * ms)
	if r.clock.Stats().Resets != 1 {
		t.Errorf("%+v", r.clock.Stats())
	}
}

func TestServerStallIsRecoveredFrom(t *testing.T) {
	both(t, func(t *testing.T, r *rig, delay time.Duration) {
		ends := time.Duration(r.now) + 2*sec
		r.path = func(sent time.Duration) time.Duration {
			if sent < ends-8*sec/30 {
				return lost
			}
			return 40*ms + max(0, ends-sent)
		}
		if v := r.run(4 * sec); v.resets != 1 {
			t.Errorf("through the stall: %+v", v)
		}
		r.wantSmooth("2 s after", 10*sec, delay)
	})
}

func TestLaptopSleepIsOneReset(t *testing.T) {
	for _, still := range []bool{false, true} {
		both(t, func(t *testing.T, r *rig, delay time.Duration) {
			r.still = still
			r.run(sec)
			r.flying, r.offset = nil, r.offset-time.Hour
			r.startAt(time.Duration(r.now) + time.Hour)
			r.now -= r.lastAt + 1e9/r.fps
			r.offset -= 7 * ms
			if v := r.run(500 * ms); v.resets != 1 {
				t.Errorf("on waking: %+v", v)
			}
			r.wantSmooth("awake", 5*sec, delay)
			r.still = false
			r.wantSmooth("moving", 5*sec, delay)
		})
	}
}

func TestHiddenTabIsOneReset(t *testing.T) {
	both(t, func(t *testing.T, r *rig, delay time.Duration) {
		for _, c := range []struct {
			gap    time.Duration
			resets uint64
		}{{200 * ms, 0}, {300 * ms, 1}, {10 * time.Minute, 1}} {
			r.hidden = true
			r.run(c.gap)
			r.hidden = false
			if v := r.run(1); v.resets != c.resets || r.last.Resumed != (c.resets > 0) || v.most > delay {
				t.Errorf("after %v with no frame: %+v, %+v", c.gap, v, r.last)
			}
			r.wantSmooth("visible again", 5*sec, delay)
		}
	})
}

func TestFewSnapshotsBetweenFramesAreNoStop(t *testing.T) {
	r := newRig(t, playout.Options{}, 10, constant(40*ms))
	r.fps = 2
	r.run(5 * sec)
	r.wantSmooth("two frames a second", 10*sec, 150*ms)
}

func TestQuietClockRunsOn(t *testing.T) {
	both(t, func(t *testing.T, r *rig, delay time.Duration) {
		r.still = true
		r.wantSmooth("going quiet", 2*sec, delay)
		if v := r.wantSmooth("quiet", 10*sec, delay); v.most-v.least > ms/10 || !r.last.Quiet || r.last.Time < r.newest {
			t.Errorf("%+v, %+v", v, r.last)
		}
		// Unfollowed, the skew would starve the clock by 60 ms.
		r.skew, r.offset = 200, r.offset-time.Duration(r.now*200/1e6)
		r.wantSmooth("quiet and skewed", 5*time.Minute, delay)
		r.still = false
		r.wantSmooth("awake", 5*sec, delay)
		if s := r.clock.Stats(); s.Waits > 0 || r.last.Quiet {
			t.Errorf("%+v, %+v", s, r.last)
		}
	})
}

func TestShortQuietSpellsAreSmooth(t *testing.T) {
	both(t, func(_ *testing.T, r *rig, delay time.Duration) {
		random := rand.New(rand.NewPCG(8, 0))
		for range 200 {
			r.still = !r.still
			r.wantSmooth("seed 8", time.Duration(random.Int64N(int64(sec))), delay)
		}
	})
}

func TestZoneQuietFromTheStartHasRoomForJitter(t *testing.T) {
	r := newRig(t, playout.Options{}, 30, constant(40*ms))
	r.still = true
	r.run(sec)
	r.wantSmooth("quiet", 10*sec, 100*ms)
	r.still, r.path = false, constant(46*ms)
	r.wantSmooth("waking a little late", sec, 100*ms)
}

func TestFixedDelay(t *testing.T) {
	for _, c := range []struct {
		options     playout.Options
		rate, every int
		want        time.Duration
	}{
		{playout.Options{Fixed: true}, 30, 1, 90 * ms},
		{playout.Options{Fixed: true}, 10, 1, 150 * ms},
		{playout.Options{Fixed: true}, 30, 4, 200 * ms},
		{playout.Options{Delay: 55 * ms}, 30, 1, 55 * ms},
	} {
		r := newRig(t, c.options, c.rate, constant(40*ms))
		r.every = c.every
		r.run(5 * sec)
		v := r.wantSmooth("fixed", 5*sec, 40*ms+c.want+ms/100)
		if s := r.clock.Stats(); v.least < 40*ms+c.want-ms/100 || (s.Delay-c.want).Abs() > ms/100 {
			t.Errorf("%+v: %+v, %+v", c, v, s)
		}
	}
}

func TestFixedDelayResetsAfterTenSnapshotsOff(t *testing.T) {
	r := settled(t, playout.Options{Fixed: true})
	for _, step := range []struct {
		link  time.Duration
		jumps int
	}{{85 * ms, 0}, {40 * ms, 1}} {
		r.path = constant(step.link)
		for r.clock.Stats().OutOfSync < 9 {
			r.wantSmooth("off", 1, sec)
		}
		if v := r.run(200 * ms); v.resets != 1 || v.jumps != step.jumps || v.bad == 0 {
			t.Errorf("link %v: %+v", step.link, v)
		}
		if v := r.wantSmooth("after the reset", 5*sec, step.link+91*ms); v.least < step.link+89*ms || r.clock.Stats().Waits > 0 {
			t.Errorf("link %v: %+v, %+v", step.link, v, r.clock.Stats())
		}
	}
}

func TestResetGoesStraightToTheTarget(t *testing.T) {
	r := newRig(t, playout.Options{}, 10, constant(40*ms))
	r.run(5 * sec)
	r.changeRate(60)
	r.run(1200 * ms)
	before := r.run(1)
	r.clock.Reset()
	if v := r.run(1); before.most < 100*ms || v.most > 70*ms || v.resets != 1 || !r.last.Jumped {
		t.Errorf("from %+v to %+v", before, v)
	}
}

func TestFrameReadings(t *testing.T) {
	r := newRig(t, playout.Options{Fixed: true}, 30, constant(0))
	r.fps = 50
	for r.clock.Stats().Frames < 10 {
		r.run(1)
	}
	if s := r.clock.Stats(); s.FPSReady || s.FPS != 50 {
		t.Errorf("after nine steps: %+v", s)
	}
	r.run(sec)
	for _, dropped := range []time.Duration{20 * ms, 40 * ms} {
		r.hidden = true
		r.run(dropped)
		r.hidden = false
		r.run(1)
	}
	s := r.clock.Stats()
	if !s.FPSReady || math.Abs(s.FPS-1000.0/26) > 1e-9 || s.FrameTime != 60*ms || s.Stutters != 1 || s.RenderTime != r.last.Time {
		t.Errorf("after a short and a long frame: %+v", s)
	}
	r.path = constant(30 * ms)
	r.run(20 * sec)
	if s := r.clock.Stats(); (s.Adjustment+30*ms).Abs() > ms/10 || s.LocalRenderTime.Add(s.Adjustment) != s.RenderTime {
		t.Errorf("after the link slowed by 30 ms: %+v", s)
	}
}

// A server's times are input like any other.
func TestAbsurdTimesNeverTurnTheClockBack(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(usual int64) int64 {
			if random.IntN(30) > 0 {
				return usual
			}
			return []int64{0, -1, 1, math.MaxInt64, math.MinInt64, random.Int64() >> random.IntN(63)}[random.IntN(6)]
		}
		c, last := playout.NewClock(playout.Options{Fixed: seed%4 == 0}), clock.NetworkTime(math.MinInt64)
		for i := range int64(200) {
			stamp, at, interval := clock.NetworkTime(pick(i*16e6)), clock.Instant(pick(i*16e6)), time.Duration(pick(16e6))
			switch random.IntN(8) {
			case 0:
				c.Announce(stamp, interval)
			case 1:
				c.Heartbeat(stamp, at)
			default:
				c.Arrive(playout.Arrival{Time: stamp, At: at, Interval: interval, Skipped: int(pick(0)),
					Still: pick(2) < 1, UnchangedUntil: clock.NetworkTime(pick(0))})
			}
			if f, ok := c.Advance(at); ok {
				if f.Time < last || f.Elapsed < 0 || f.Waited < 0 {
					t.Fatalf("seed %d, frame %d: %+v after %d", seed, i, f, last)
				}
				last = f.Time
			}
		}
	}
}
