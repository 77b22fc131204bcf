package clock_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// exchange is a ping to a server whose clock is offset ms ahead, and which holds it for 30 ms.
func exchange(sent, up, down, offset float64) clock.Exchange {
	return clock.Exchange{
		Sent: instant(sent), Received: network(sent + up + offset), Held: span(30), Arrived: instant(sent + up + 30 + down),
	}
}

func TestAnchorsAloneGiveAnUnboundedEstimate(t *testing.T) {
	var e clock.Estimator
	if _, _, ok := e.Now(0); ok {
		t.Error("an estimate from nothing")
	}
	e.Anchor(network(5000), instant(100))
	e.Anchor(network(5030), instant(160))
	e.Anchor(network(5030), instant(170))
	e.Anchor(network(5010), instant(180))
	now, within, ok := e.Now(instant(200))
	equal(t, "ok", ok, true)
	equal(t, "the estimate", now, network(5070))
	equal(t, "the bound", within, math.MaxInt64)
	equal(t, "synchronised", e.Stats().Synchronised, false)
}

func TestTimeHeldIsNotRoundTrip(t *testing.T) {
	var e clock.Estimator
	e.Exchange(exchange(0, 40, 40, 9000))
	stats := e.Stats()
	equal(t, "synchronised", stats.Synchronised, true)
	equal(t, "the round trip", stats.RTT, span(80))
	equal(t, "the offset", stats.Offset, span(9000))
	between(t, "the bound", ms(stats.Bound), 40, 41.2)
}

func TestAnchorsTightenTheBound(t *testing.T) {
	var e clock.Estimator
	e.Exchange(exchange(0, 10, 500, 9000))
	e.Anchor(network(9600), instant(610))
	now, within, _ := e.Now(instant(610))
	between(t, "the estimate", ms(now), 9609, 9611)
	between(t, "the bound", ms(within), 10, 12)
}

func TestImpossibleExchangesAreNotBelieved(t *testing.T) {
	var e clock.Estimator
	e.Exchange(clock.Exchange{Sent: instant(10), Arrived: instant(5), Received: network(100)})
	e.Exchange(clock.Exchange{Sent: instant(10), Arrived: instant(50), Received: network(100), Held: -time.Second})
	e.Exchange(clock.Exchange{Sent: instant(10), Arrived: instant(50), Received: network(100), Held: time.Second})
	equal(t, "synchronised", e.Stats().Synchronised, false)
	e.Exchange(exchange(100, 20, 20, 90))
	equal(t, "the offset after a sound one", e.Stats().Offset, span(90))
}

func TestASampleOutsideTheBoundResynchronises(t *testing.T) {
	for _, jump := range []float64{-5000, 5000} {
		var e clock.Estimator
		e.Exchange(exchange(0, 40, 40, 9000))
		for at := 1000.0; at < 2000; at += 250 {
			e.Exchange(exchange(at, 40, 40, 9000+jump))
			between(t, "the offset", ms(e.Stats().Offset), 8999+jump, 9001+jump)
		}
		equal(t, "resyncs", e.Stats().Resyncs, 1)
		equal(t, "synchronised", e.Stats().Synchronised, true)
	}
}

func TestPingsBurstThenTrickleAndBurstAfterAResync(t *testing.T) {
	var e clock.Estimator
	count := func(from, to float64) (pings int) {
		for at := instant(from); at < instant(to); at += instant(1) {
			if at >= e.NextPing() {
				e.Pinged(at)
				pings++
			}
		}
		return pings
	}
	equal(t, "pings in the first half second", count(-500, 0), 8)
	equal(t, "pings in the next 10 s", count(0, 10e3), 40)
	e.Exchange(exchange(9800, 40, 40, 0))
	e.Anchor(network(70e3), instant(10e3))
	equal(t, "pings in the half second after a resync", count(10e3, 10.5e3), 8)

	e.Exchange(exchange(9990, 40, 40, 0))
	equal(t, "synchronised by a ping from before the resync", e.Stats().Synchronised, false)
}

func TestBoundHoldsInEveryFrame(t *testing.T) {
	links := map[string]link{
		"zero":        constant(0, 0),
		"all up":      constant(100, 0),
		"all down":    constant(0, 100),
		"bufferbloat": plus(constant(1, 30), bloat),
		"long queue":  plus(constant(0, 20), held(8e3, 17e3)),
		"outage":      plus(constant(0, 0), during(3e3, 25e3, lost)),
	}
	for name, m := range namedLinks {
		links[name] = m.link
	}
	for name, link := range links {
		for i, timer := range []float64{0, 0.1, 1, 0, 0.1, 1} {
			s := session{link: link, seed: uint64(i), seconds: 35, fps: 59.94, timer: timer, skewPPM: 499 - 998*float64(i%2)}
			o := s.run()
			for _, f := range o.frames {
				if math.Abs(f.err) > f.within || !f.link.Synchronised || f.link.Resyncs > 0 {
					t.Fatalf("%s, seed %d: %+v", name, s.seed, f)
				}
			}
		}
	}
}

func TestErrorOnWifiIsUnderAMillisecond(t *testing.T) {
	for seed := range uint64(10) {
		o := session{link: namedLinks["wifi"].link, seed: seed, seconds: 60, skewPPM: 200}.run()
		p99 := errorP99(o.between(30e3, 60e3))
		t.Logf("seed %d: %.2f ms", seed, p99)
		between(t, fmt.Sprint("seed ", seed, ": the 99th percentile"), p99, 0, 1)
		between(t, fmt.Sprint("seed ", seed, ": the skew"), o.last().link.SkewPPM, 180, 220)
	}
}

func TestErrorDoesNotGrowInAnHour(t *testing.T) {
	o := session{link: namedLinks["wifi"].link, seed: 1, seconds: 3600, rate: 10, fps: 10, skewPPM: 200}.run()
	between(t, "the 99th percentile of the last 10 minutes", errorP99(o.between(3000e3, 3600e3)), 0, 0.6)
	equal(t, "snaps", o.last().pacer.Snaps, 0)
	equal(t, "resyncs", o.last().link.Resyncs, 0)
}

func TestRoundTripIgnoresTheClientsOwnDelays(t *testing.T) {
	for name, s := range map[string]session{
		"10 frames a second":    {fps: 10},
		"a stall":               {stallFrom: 5000, stall: 3000},
		"a stall while joining": {stallFrom: 60, stall: 3000},
	} {
		for _, rtt := range []float64{80, 600} {
			s.link, s.seconds = constant(rtt/2, rtt/2), 12
			o := s.run()
			for _, f := range o.frames {
				// With no answer read on time, the best that is known comes from an anchor, up to a tick old.
				if off := math.Abs(ms(f.link.RTT) - rtt); off > 5 && (f.at > 4000 || off > o.interval) {
					t.Fatalf("%s on %v ms: %+v", name, rtt, f)
				}
			}
			equal(t, name+": snaps", o.last().pacer.Snaps, 0)
		}
	}
}

func TestRoundTripFollowsAStep(t *testing.T) {
	o := session{link: plus(constant(20, 20), during(10e3, 20e3, 100)), seconds: 25}.run()
	between(t, "3 s after the rise", ms(o.between(13e3, 14e3)[0].link.RTT), 239, 241)
	between(t, "1 s after the fall", ms(o.between(21e3, 22e3)[0].link.RTT), 39, 41)
	between(t, "the error", errorP99(o.frames), 0, 0.5)
}

func TestSleepCostsOneResyncAndOneSnap(t *testing.T) {
	o := session{link: namedLinks["broadband"].link, seed: 1, seconds: 75, sleepFrom: 10e3, sleep: 60e3}.run()
	equal(t, "resyncs", o.last().link.Resyncs, 1)
	equal(t, "snaps", o.last().pacer.Snaps, 1)
	between(t, "the error from the next anchor on", errorP99(o.between(70.05e3, 75e3)), 0, 5)
	_, late := o.score(70.05e3)
	between(t, "late inputs", late, 0, 0.05)
}
