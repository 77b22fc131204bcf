package playout_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

const (
	ms   = time.Millisecond
	sec  = time.Second
	lost = time.Duration(-1)
)

// A path gives the delay of a snapshot of this network time, or lost.
type path func(sent time.Duration) time.Duration

func constant(d time.Duration) path { return func(time.Duration) time.Duration { return d } }

// jittery queues each packet for an exponential time, and loses bursts of them.
func jittery(seed uint64, base, jitter time.Duration, loss, burst float64) path {
	random, losing := rand.New(rand.NewPCG(seed, 0)), false
	return func(time.Duration) time.Duration {
		if losing {
			losing = random.Float64() > 1/burst
		} else {
			losing = random.Float64() < loss/burst
		}
		if losing {
			return lost
		}
		return base + time.Duration(random.ExpFloat64()*float64(jitter))
	}
}

// A subject is a clock, or something that stands between the rig and one.
type subject interface {
	Arrive(playout.Arrival)
	Heartbeat(clock.NetworkTime, clock.Instant)
	Announce(clock.NetworkTime, time.Duration)
	Advance(clock.Instant) (playout.Frame, bool)
	Reset()
	Stats() playout.Stats
}

// A rig plays a server, a link and a display to a clock in virtual time, and judges its frames by the true time.
// A test may change the fields of the first group between runs.
type rig struct {
	path          path
	fps           float64
	timer         time.Duration // the local clock's resolution
	skew          float64       // parts per million
	offset        time.Duration // of the local clock
	hidden, still bool
	every         int // the server sends only each such tick

	t         testing.TB
	clock     subject
	schedule  clock.Schedule
	tick      clock.Tick
	now       float64 // true time in ns, which is network time
	flying    []packet
	stillSent int
	newest    clock.NetworkTime
	last      playout.Frame
	lastAt    float64
}

type packet struct {
	playout.Arrival
	due       time.Duration
	heartbeat bool
	change    clock.Pace
}

// A verdict covers the frames of one run. Delays are behind the server's present.
type verdict struct {
	frames, bad, jumps   int
	resets               uint64
	least, most, mean    time.Duration
	wobble, lurch, score float64 // the mean and the greatest distance of a good frame's speed from 1, and the mean cost in ms
}

func newRig(t testing.TB, o playout.Options, rate int, p path) *rig {
	return &rig{t: t, clock: playout.NewClock(o), schedule: clock.NewSchedule(rate), path: p, fps: 59.94, every: 1,
		offset: 1234567891, now: 7e6}
}

// startAt begins with a zone that has been up this long.
func (r *rig) startAt(up time.Duration) {
	r.now += float64(up)
	r.tick = r.schedule.TickAt(clock.NetworkTime(up))
}

// changeRate gives the least notice that a server may.
func (r *rig) changeRate(rate int) {
	r.schedule = r.schedule.Change(r.tick.Add(int64(1+r.schedule.RateAt(r.tick))), rate)
}

func (r *rig) local(at time.Duration) clock.Instant {
	at += r.offset + time.Duration(float64(at)*r.skew/1e6)
	return clock.Instant(at.Truncate(r.timer))
}

func (r *rig) send() {
	r.tick++
	p := packet{change: r.schedule.After}
	p.Time, p.Interval = r.schedule.TimeOf(r.tick), r.schedule.IntervalAt(r.tick)
	p.Still, p.Skipped = r.still, r.every-1
	every := r.every
	switch {
	case r.still && r.stillSent >= 3:
		p.heartbeat, every = true, max(1, r.schedule.RateAt(r.tick)/4)
	case r.still:
		r.stillSent++
	case r.stillSent > 0:
		r.stillSent, p.UnchangedUntil = 0, r.schedule.TimeOf(r.tick-1)
	}
	if int(r.tick)%every != 0 {
		return
	}
	if delay := r.path(time.Duration(p.Time)); delay != lost {
		p.due = time.Duration(p.Time) + delay
		i := len(r.flying)
		for i > 0 && r.flying[i-1].due > p.due {
			i--
		}
		r.flying = slices.Insert(r.flying, i, p)
	}
}

func (r *rig) deliver() {
	for float64(r.schedule.TimeOf(r.tick+1)) <= r.now {
		r.send()
	}
	for ; len(r.flying) > 0 && float64(r.flying[0].due) <= r.now; r.flying = slices.Delete(r.flying, 0, 1) {
		p := r.flying[0]
		if p.change.Time >= p.Time {
			r.clock.Announce(p.change.Time, sec/time.Duration(p.change.Rate))
		}
		p.At = r.local(p.due)
		if p.heartbeat {
			r.clock.Heartbeat(p.Time, p.At)
		} else {
			r.clock.Arrive(p.Arrival)
			r.newest = max(r.newest, p.Time)
		}
	}
}

// run also checks what must hold in every frame of every test.
func (r *rig) run(d time.Duration) verdict {
	r.t.Helper()
	v, resets, total := verdict{least: math.MaxInt64}, r.clock.Stats().Resets, 0.0
	for end := r.now + float64(d); r.now < end; r.now += 1e9 / r.fps {
		r.deliver()
		if r.hidden {
			continue
		}
		f, ok := r.clock.Advance(r.local(time.Duration(r.now)))
		if !ok {
			continue
		}
		if r.lastAt > 0 && (f.Time < r.last.Time || !f.Quiet && f.Time > max(r.newest, r.last.Time)) {
			r.t.Fatalf("at %v the clock went from %d to %d, with %d the newest", time.Duration(r.now), r.last.Time, f.Time, r.newest)
		}
		delay := time.Duration(r.now) - time.Duration(f.Time)
		if off := math.Abs(float64(f.Time-r.last.Time)/(r.now-r.lastAt) - 1); off > 0.15 {
			v.bad++
			v.score += 2000
		} else {
			v.wobble, v.lurch = v.wobble+off, max(v.lurch, off)
			v.score += float64(delay) / 1e6
		}
		if f.Jumped {
			v.jumps++
		}
		v.frames++
		v.least, v.most, total = min(v.least, delay), max(v.most, delay), total+float64(delay)
		r.last, r.lastAt = f, r.now
	}
	n := float64(max(v.frames, 1))
	v.mean, v.wobble, v.score, v.resets = time.Duration(total/n), v.wobble/n, v.score/n, r.clock.Stats().Resets-resets
	return v
}

// settled returns a rig that has run for a while at 30 Hz, 40 ms from the server.
func settled(t testing.TB, o playout.Options) *rig {
	r := newRig(t, o, 30, constant(40*ms))
	r.run(10 * sec)
	return r
}

// wantSmooth runs on, and wants no bad frame, no reset and at most this delay.
func (r *rig) wantSmooth(when string, d, delay time.Duration) verdict {
	r.t.Helper()
	v := r.run(d)
	if v.bad > 0 || v.resets > 0 || v.most > delay {
		r.t.Errorf("%s: want smooth frames within %v, got %+v", when, delay, v)
	}
	return v
}

// near is the most delay that a constant link deserves at 30 Hz.
func near(link time.Duration) time.Duration { return link + sec/30 + 10*ms }

// both runs a test on the adaptive clock and on the fixed one, with the delay that each deserves when settled.
func both(t *testing.T, test func(t *testing.T, r *rig, delay time.Duration)) {
	t.Run("adaptive", func(t *testing.T) { test(t, settled(t, playout.Options{}), near(40*ms)) })
	t.Run("fixed", func(t *testing.T) { test(t, settled(t, playout.Options{Fixed: true}), 135*ms) })
}
