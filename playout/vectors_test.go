package playout_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

var update = flag.Bool("update", false, "rewrite the shared vectors")

const vectorFile = "../testdata/playout.jsonl"

// A recorder writes a line for each call on a clock, with the results that the TypeScript clock must reproduce.
type recorder struct {
	*playout.Clock
	t   *testing.T
	out *json.Encoder
}

func inMillis[T ~int64](ns T) float64 { return float64(ns) / 1e6 }

func (r recorder) write(line ...any) {
	if err := r.out.Encode(line); err != nil {
		r.t.Fatal(err)
	}
}

func bits(flags ...bool) (n int) {
	for i, set := range flags {
		if set {
			n |= 1 << i
		}
	}
	return n
}

func (r recorder) Arrive(a playout.Arrival) {
	r.write("a", inMillis(a.Time), inMillis(a.At), inMillis(a.Interval), a.Skipped, bits(a.Still), inMillis(a.UnchangedUntil))
	r.Clock.Arrive(a)
}

func (r recorder) Heartbeat(t clock.NetworkTime, at clock.Instant) {
	r.write("heartbeat", inMillis(t), inMillis(at))
	r.Clock.Heartbeat(t, at)
}

func (r recorder) Announce(at clock.NetworkTime, interval time.Duration) {
	r.write("announce", inMillis(at), inMillis(interval))
	r.Clock.Announce(at, interval)
}

func (r recorder) Reset() {
	r.write("reset")
	r.Clock.Reset()
}

func (r recorder) Advance(now clock.Instant) (playout.Frame, bool) {
	f, ok := r.Clock.Advance(now)
	r.write("f", inMillis(now), inMillis(f.Time), inMillis(f.Elapsed.Round(time.Microsecond)),
		inMillis(f.Waited.Round(time.Microsecond)), bits(ok, f.Jumped, f.Resumed, f.Quiet, f.Bad))
	return f, ok
}

func (r recorder) Stats() playout.Stats {
	s := r.Clock.Stats()
	r.write("stats", inMillis(s.RenderTime), inMillis(s.LocalRenderTime), inMillis(s.Adjustment), inMillis(s.Delay),
		bits(s.Interpolating), s.Waits, inMillis(s.LongestWait), inMillis(s.TotalWait), s.Resets, s.OutOfSync, s.Frames,
		s.BadFrames, inMillis(s.FrameTime), s.FPS, bits(s.FPSReady), s.Stutters)
	return s
}

// eventful takes a clock through everything that can happen to one.
func eventful(r *rig) {
	link := r.path
	r.run(3 * sec)
	r.changeRate(10)
	r.run(2 * sec)
	r.changeRate(30)
	r.run(1300 * ms)
	r.clock.Reset()
	r.path = constant(150 * ms)
	r.run(sec)
	r.path, r.hidden = link, true
	r.run(500 * ms)
	r.hidden, r.still = false, true
	r.run(sec)
	r.offset -= 5 * sec
	r.now += float64(5 * sec)
	r.flying, r.tick = nil, r.schedule.TickAt(clock.NetworkTime(r.now))
	r.run(sec)
	r.still, r.every = false, 3
	r.run(sec)
}

func TestVectorsAreCurrent(t *testing.T) {
	var got bytes.Buffer
	record := func(name string, o playout.Options, rate int, p path) *rig {
		r := newRig(t, o, rate, p)
		rec := recorder{playout.NewClock(o), t, json.NewEncoder(&got)}
		rec.write("new", name, inMillis(o.Price), bits(o.Fixed), inMillis(o.Delay))
		r.clock = rec
		return r
	}

	r := record("an awful link", playout.Options{}, 30, jittery(1, 125*ms, 40*ms, 0.1, 5))
	r.run(25 * sec)
	link := r.path
	r.path = constant(lost)
	r.run(sec)
	r.path = link
	r.run(9 * sec)

	r = record("a rounded timer, skew and a price", playout.Options{Price: 50 * ms}, 30, jittery(2, 20*ms, ms, 0.002, 1))
	r.timer, r.skew, r.fps = ms, -300, 60.05
	r.run(5 * sec)
	eventful(r)

	r = record("a fixed delay", playout.Options{Fixed: true}, 30, jittery(3, 20*ms, 5*ms, 0.01, 1))
	r.fps = 24
	eventful(r)

	r = record("a set delay", playout.Options{Delay: 70 * ms}, 20, jittery(4, 20*ms, 5*ms, 0.1, 1))
	r.run(sec)

	r = record("high rates after 90 days", playout.Options{}, 128, jittery(5, 20*ms, 5*ms, 0.01, 1))
	r.fps, r.timer = 144, ms/10
	r.startAt(90 * 24 * time.Hour)
	r.run(2 * sec)

	if *update {
		if err := os.WriteFile(vectorFile, got.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(vectorFile)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got.Bytes(), want) {
		t.Errorf("%s is stale: run go test ./playout -update", vectorFile)
	}
}
