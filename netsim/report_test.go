package netsim_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/playout"
)

const milli = time.Millisecond

// drive joins a race with the pedal down, and runs it until the report begins.
func drive(t *testing.T, seed uint64, l netsim.Link, o netsim.ClientOptions) (*netsim.World, *netsim.Client) {
	w, err := netsim.New(raceRules, netsim.Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	c := w.JoinWith("ada", l, o)
	c.OnFrame(func(r *tactus.Replica) { _ = pedal.Set(r, Pedal{Gas: 1}) })
	w.Run(5 * time.Second)
	return w, c
}

func TestTheReportMeasuresAgainstTheTruth(t *testing.T) {
	w, c := drive(t, 3, netsim.Link{Up: 20 * milli, Down: 60 * milli}, netsim.ClientOptions{
		FPS: 1000, View: playout.Options{Delay: 100 * milli}, Lead: clock.LeadOptions{Fixed: 70 * milli},
	})
	w.Run(2 * time.Second)
	r := c.Report()
	// The client takes the path for symmetric, so its clock is 20 ms slow, and its lead that much shorter.
	for what, pair := range map[string][2]time.Duration{
		"the round trip": {r.RTT, 80 * milli}, "the view delay": {r.ViewDelay, 160 * milli},
		"the clock's error": {r.ClockErrorP99, 20 * milli}, "the input delay": {r.InputDelay, 50 * milli},
	} {
		if (pair[0] - pair[1]).Abs() > milli {
			t.Errorf("%s is %v, want %v", what, pair[0], pair[1])
		}
	}
	if r.Frames != 2000 || r.Inputs < 58 || r.Inputs > 60 || r.LateInputs != 0 || r.ClockBoundHeld != 1 || !strings.HasPrefix(r.String(), "seed 3:") {
		t.Error(r)
	}
}

func TestAnInputThatNeverArrivesIsLate(t *testing.T) {
	w, c := drive(t, 1, netsim.Link{RTT: 40 * milli}, netsim.ClientOptions{})
	w.Run(4 * time.Second)
	c.Link.Set(netsim.Link{RTT: 40 * milli, UpLoss: 1})
	w.Run(4 * time.Second)
	if r := c.Report(); math.Abs(r.LateInputs-0.5) > 0.02 {
		t.Errorf("want half of the inputs late: %v", r)
	}
}

func TestTheReportGivesTheLinksLossAndMedianRoundTrip(t *testing.T) {
	w, c := drive(t, 1, netsim.Link{RTT: 100 * milli, Jitter: 10 * milli, Loss: 0.05}, netsim.ClientOptions{})
	var packets, lost float64
	c.Link.Watch(func(p netsim.Transit) {
		packets++
		if p.Delay == netsim.Lost {
			lost++
		}
	})
	w.Run(time.Minute)
	// The median of the sum of two exponential delays is 1.68 times the mean of one.
	if r := c.Report(); (r.RTT-116800*time.Microsecond).Abs() > 2*milli || math.Abs(r.Loss-0.05) > 0.01 || math.Abs(r.Loss-lost/packets) > 0.001 {
		t.Errorf("round trip %v, loss %v; watched %v lost of %v", r.RTT, r.Loss, lost, packets)
	}
}

func TestASeedReplaysItsReport(t *testing.T) {
	awful, _ := netsim.Named("awful")
	report := func(seed uint64) netsim.Report {
		w, c := drive(t, seed, awful, netsim.ClientOptions{SkewPPM: 100})
		w.Run(5 * time.Second)
		return c.Report()
	}
	if first := report(1); first != report(first.Seed) || first.ViewDelay == report(2).ViewDelay {
		t.Errorf("%v\n%v\n%v", first, report(1), report(2))
	}
}

func TestABandwidthLimitQueuesPackets(t *testing.T) {
	w, c := drive(t, 1, netsim.Link{RTT: 40 * milli, Bandwidth: 2000}, netsim.ClientOptions{})
	w.Run(10 * time.Second)
	if r := c.Report(); r.RTT < 300*milli || r.Loss == 0 {
		t.Errorf("round trip %v, loss %v", r.RTT, r.Loss)
	}
}

func TestAMachineHasItsOwnClock(t *testing.T) {
	w, c := drive(t, 1, netsim.Link{}, netsim.ClientOptions{FPS: 50, SkewPPM: 400, TimerResolution: milli})
	var local []clock.Instant
	c.OnFrame(func(r *tactus.Replica) { local = append(local, r.Now()) })
	w.Run(10 * time.Second)
	span := local[len(local)-1].Sub(local[0])
	if len(local) != 500 || (span-9984*milli).Abs() > milli || local[0].Sub(0)%milli != 0 {
		t.Errorf("%d frames in %v of the client's time, from %v", len(local), span, local[0])
	}
}
