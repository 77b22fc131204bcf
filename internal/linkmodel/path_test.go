package linkmodel

import (
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

func TestPerfectLinkDeliversCopiesAtOnceAndInOrder(t *testing.T) {
	for _, mode := range []Mode{Datagram, Stream} {
		r := newRig(linkspec.Link{}, 1, mode)
		b := []byte("a")
		r.Up.SendDatagram(r.now, b)
		b[0] = 'b'
		r.reliable(t, r.Down, b)
		r.reliable(t, r.Down, nil)
		r.wait(0)
		want := []Delivery{
			{Up, []byte("a"), false, origin, origin}, {Down, b, true, origin, origin}, {Down, nil, true, origin, origin},
		}
		if !slices.EqualFunc(r.got, want, sameDelivery) || r.Deadline() != clock.Never {
			t.Errorf("mode %d: got %v, next deadline %d", mode, r.got, r.Deadline())
		}
	}
}

func TestEachDirectionHasItsOwnDelayAndLoss(t *testing.T) {
	r := newRig(linkspec.Link{RTT: 180 * ms, Up: 10 * ms, UpLoss: 0.2}, 1, Datagram)
	for range 5000 {
		r.Up.SendDatagram(r.now, nil)
		r.play(tick, 1, 20)
	}
	for _, d := range r.got {
		if got := d.At.Sub(d.Sent); got != byDirection(d.Direction, 10*ms, 90*ms) {
			t.Fatalf("direction %d took %v", d.Direction, got)
		}
	}
	if up, down := r.Up.Stats(), r.Down.Stats(); !near(float64(up.Lost), 1000, 0.1) || down != (Stats{Sent: 5000, Bytes: 100_000}) {
		t.Errorf("up %+v, down %+v", up, down)
	}
}

func TestJitterIsExponentialAndReorders(t *testing.T) {
	r := newRig(linkspec.Link{RTT: 80 * ms, Jitter: 20 * ms}, 1, Datagram)
	r.play(10*time.Minute, 1, 20)
	ages := r.ages()
	median, p99 := float64(ages[len(ages)/2]-40*ms), float64(ages[len(ages)*99/100]-40*ms)
	if ages[0] < 40*ms || !near(median, 0.693*20e6, 0.05) || !near(p99, 4.605*20e6, 0.08) {
		t.Errorf("least %v; above the base, median %v ns and p99 %v ns", ages[0], median, p99)
	}
	if slices.IsSortedFunc(r.got, func(a, b Delivery) int { return number(a) - number(b) }) {
		t.Error("nothing was overtaken")
	}
}

func TestBurstsHaveTheStatedLossAndLength(t *testing.T) {
	for _, c := range []struct{ loss, burst, length float64 }{{0.02, 3, 3}, {0.1, 5, 5}, {0.3, 2, 2}, {0.2, 0, 1.25}} {
		r := newRig(linkspec.Link{Loss: c.loss, Burst: c.burst}, 1, Datagram)
		r.play(40*time.Minute, 1, 4)
		s := r.Down.Stats()
		loss, length := float64(s.Lost)/float64(s.Sent), float64(s.Lost)/float64(len(r.runs(isLost)))
		if !near(loss, c.loss, 0.15) || !near(length, c.length, 0.1) {
			t.Errorf("%+v: lost %.4f in runs of %.2f", c, loss, length)
		}
	}
}

func TestSparseTrafficDoesNotDrawBurstsOut(t *testing.T) {
	r := newRig(linkspec.Link{Loss: 0.1, Burst: 5}, 1, Datagram)
	for range 5000 {
		r.Down.SendDatagram(r.now, nil)
		r.wait(time.Second)
	}
	if length := float64(r.Down.Stats().Lost) / float64(len(r.runs(isLost))); length > 1.2 {
		t.Errorf("at one packet a second, runs of %.2f are lost", length)
	}
}

func TestDuplicatesArriveTwice(t *testing.T) {
	r := newRig(linkspec.Link{Duplicate: 0.1}, 1, Datagram)
	r.play(5*time.Minute, 1, 4)
	if s := r.Down.Stats(); !near(float64(s.Duplicated), 900, 0.1) || int64(len(r.got)) != s.Sent+s.Duplicated {
		t.Errorf("%d deliveries from %+v", len(r.got), s)
	}
}

func TestStallsHoldAndOutagesLose(t *testing.T) {
	r := newRig(linkspec.Link{RTT: 40 * ms, Stall: 100 * ms, StallEvery: 10 * time.Second}, 1, Datagram)
	r.play(200*time.Second, 1, 4)
	stalls, worst := r.runs(func(f Fate) bool { return f.Delay > 20*ms }), slices.Max(r.ages())
	if len(stalls) != 20 || worst < 110*ms || worst > 120*ms || r.Down.Stats().Lost != 0 {
		t.Errorf("stalls %v, worst delay %v, %+v", stalls, worst, r.Down.Stats())
	}
	r = newRig(linkspec.Link{Outage: time.Second, OutageEvery: 30 * time.Second}, 1, Datagram)
	r.play(300*time.Second, 1, 4)
	if outages := r.runs(isLost); len(outages) != 10 || slices.Min(outages) < 29 || slices.Max(outages) > 31 {
		t.Errorf("packets lost in each outage: %v", outages)
	}
}

func TestBaseWandersSlowlyAcrossItsBand(t *testing.T) {
	r := newRig(linkspec.Link{RTT: 90 * ms, Wander: 30 * ms}, 1, Datagram)
	r.play(5*time.Minute, 1, 4)
	least, most := 2*slices.Min(r.ages()), 2*slices.Max(r.ages())
	if least < 75*ms || least > 78*ms || most < 102*ms || most > 105*ms {
		t.Errorf("round trip from %v to %v", least, most)
	}
	for i, f := range r.fates[1:] {
		if step := (f.Delay - r.fates[i].Delay).Abs(); step > ms/10 {
			t.Fatalf("the delay moved %v in one tick", step)
		}
	}
}

func TestBandwidthLimitsRateAndQueue(t *testing.T) {
	r := newRig(linkspec.Link{RTT: 20 * ms, Bandwidth: 20_000, Queue: 100 * ms}, 1, Datagram)
	r.play(time.Minute, 3, 940)
	if worst := slices.Max(r.ages()); !near(float64(len(r.got)), 20*60, 0.05) || r.Down.Stats().Lost == 0 {
		t.Errorf("%d packets of 1,000 bytes in a minute, worst %v, %+v", len(r.got), worst, r.Down.Stats())
	}
	r = newRig(linkspec.Link{Bandwidth: 20_000, Queue: 100 * ms}, 1, Datagram)
	r.play(tick, 5, 940)
	r.wait(time.Second)
	if got := r.ages(); !slices.Equal(got, []time.Duration{50 * ms, 100 * ms, 150 * ms}) {
		t.Errorf("five packets at once took %v", got)
	}
}

func TestSetAndCutChangeTheLinkLive(t *testing.T) {
	r := newRig(linkspec.Link{RTT: 40 * ms}, 1, Datagram)
	r.play(tick, 1, 4)
	r.Set(r.now, linkspec.Link{RTT: 240 * ms})
	r.play(tick, 1, 4)
	r.Cut(r.now, time.Hour)
	r.play(tick, 1, 4)
	r.Heal(r.now)
	r.play(tick, 1, 4)
	r.wait(time.Second)
	if got := r.ages(); !slices.Equal(got, []time.Duration{20 * ms, 120 * ms, 120 * ms}) || !isLost(r.fates[2]) {
		t.Errorf("delays %v, fates %v", got, r.fates)
	}
}

func TestOnATraceNothingElseDelaysADatagram(t *testing.T) {
	trace, err := linkspec.NewTrace([]linkspec.TraceRow{
		{Time: 0, Up: ms, Down: 30 * ms},
		{Time: 100 * ms, Up: ms, Down: linkspec.Lost},
		{Time: 200 * ms, Up: linkspec.Lost, Down: 9 * time.Second},
	})
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(linkspec.Link{Trace: trace}, 1, Datagram)
	r.play(20*time.Second, 8, 1100)
	if len(r.fates) != int(r.count) {
		t.Fatalf("%d of %d were sent", len(r.fates), r.count)
	}
	for _, f := range r.fates {
		if want := trace.At(f.Sent.Sub(origin)).Down; f.Delay != want {
			t.Fatalf("at %v: delay %v, want %v", f.Sent.Sub(origin), f.Delay, want)
		}
	}
}
