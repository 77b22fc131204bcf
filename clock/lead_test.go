package clock_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

func TestBiasCancelsTheGuess(t *testing.T) {
	l := clock.NewLead(clock.LeadOptions{})
	for at := 0.0; at < 10e3; at += 20 {
		l.Observe(instant(at), clock.Sampling{Ahead: span(60), Frame: span(10)}, span(29.5))
	}
	for _, guess := range []time.Duration{span(5), span(500)} {
		between(t, "the lead", ms(guess+l.Bias(guess)), 40.5, 40.8)
	}
	equal(t, "the bias for a fixed lead", clock.NewLead(clock.LeadOptions{Fixed: span(30)}).Bias(span(50)), span(-20))
}

func TestNoInputIsLateOnAConstantLink(t *testing.T) {
	seed := uint64(0)
	for _, oneWay := range []float64{0, 40, 300} {
		for _, rate := range []int{10, 30, 60, 128} {
			for _, fps := range []float64{59.94, 60, 144} {
				for _, timer := range []float64{0, 0.1, 1} {
					seed++
					s := session{link: constant(oneWay, oneWay), seed: seed, seconds: 12, rate: rate, fps: fps, timer: timer}
					s.skewPPM = 200 * (float64(seed/3%3) - 1)
					o := s.run()
					what := fmt.Sprintf("%v ms, %+v: ", oneWay, s)
					_, late := o.score(0)
					equal(t, what+"the share of late inputs", late, 0)
					delay, _ := o.score(8e3)
					between(t, what+"the delay", delay, oneWay, oneWay+1000/fps+2)
				}
			}
		}
	}
}

func TestAsymmetryCostsNothing(t *testing.T) {
	for _, up := range []float64{10, 90} {
		delay, late := session{link: constant(up, 100-up), seed: 1, seconds: 30, fps: 59.94}.run().score(0)
		equal(t, "the share of late inputs", late, 0)
		between(t, "the delay", delay, up, up+12)
	}
}

func TestLeadIsNearTheBestInHindsight(t *testing.T) {
	for name, m := range namedLinks {
		for seed, fps := range []float64{60, 59.94} {
			s := session{link: m.link, seed: uint64(seed + 1), seconds: 60, fps: fps}
			ratio := s.run().cost() / s.bestFixedCost()
			t.Logf("%s, seed %d: %.3f", name, s.seed, ratio)
			between(t, fmt.Sprint(name, ", seed ", s.seed, ": cost over the best fixed lead's"), ratio, 0, 1.05)
		}
	}
}

func TestLeadBeatsAnyFixedOneUnderBufferbloat(t *testing.T) {
	s := session{link: plus(namedLinks["broadband"].link, bloat), seed: 1, seconds: 120, fps: 59.94}
	between(t, "cost over the best fixed lead's", s.run().cost()/s.bestFixedCost(), 0, 1)
}

func TestLeadKeepsAheadOfAFillingQueue(t *testing.T) {
	for _, perSecond := range []float64{5, 15, 40} {
		filling := func(at float64) float64 { return at / 1000 * perSecond }
		delay, late := session{link: plus(model{rtt: 30, jitter: 1}.link, filling), seed: 1, seconds: 12}.run().score(4e3)
		between(t, "the share of late inputs", late, 0, 0.01)
		between(t, "the delay past the path's", delay-15-filling(8e3), 0, 35)
	}
}

func TestLeadFallsSoonAfterJitterEnds(t *testing.T) {
	// Every other tenth of a second is fast, so the path's own delay never moves.
	spikes := func(at float64) float64 {
		if at > 30e3 || int(at/100)%2 == 0 {
			return 0
		}
		return float64(int(at) % 150)
	}
	o := session{link: plus(namedLinks["broadband"].link, spikes), seed: 1, seconds: 45, fps: 59.94}.run()
	f := o.between(29e3, 30e3)[0]
	between(t, "the lead in the jitter", f.position-f.at, 100, 200)
	delay, _ := o.score(38e3)
	between(t, "the delay from 8 s after it", delay, 15, 35)
}

func TestLeadAllowsForSlowAndUnevenFrames(t *testing.T) {
	for _, s := range []session{{fps: 10.1}, {fps: 240}, {fps: 59.94, skipped: 0.1}} {
		s.link, s.seed, s.seconds = namedLinks["broadband"].link, 1, 30
		between(t, fmt.Sprintf("%+v: cost over the best fixed lead's", s), s.run().cost()/s.bestFixedCost(), 0, 1.1)
	}
}

func TestAHigherPriceBuysFewerLateInputs(t *testing.T) {
	s := session{link: namedLinks["mobile"].link, seed: 1, seconds: 60}
	delay, late := s.run().score(5e3)
	s.lead.Price = 100 * time.Millisecond
	dearDelay, dearLate := s.run().score(5e3)
	if dearLate > late/2 || dearDelay < delay+20 {
		t.Errorf("%.1f ms and %.4f late, but %.1f ms and %.4f at ten times the price", delay, late, dearDelay, dearLate)
	}
}

func TestLeadSettlesAfterAStepWithoutOvershoot(t *testing.T) {
	for _, rise := range []float64{4e3, 5.1e3, 30.05e3} {
		for _, jitter := range []float64{0, 1} {
			fall := rise + 15e3
			link := plus(model{rtt: 40, jitter: jitter}.link, during(rise, fall, 100))
			o := session{link: link, seed: 1, seconds: fall/1000 + 15}.run()
			for _, phase := range []struct{ from, to, low, high float64 }{
				{rise, rise + 2.5e3, 36, 145}, {rise + 2.5e3, fall, 136, 145}, {fall, fall + 6e3, 36, 145}, {fall + 6e3, lost, 36, 45},
			} {
				for _, f := range o.between(phase.from, phase.to) {
					if lead := f.position - f.at; lead < phase.low || lead > phase.high {
						t.Fatalf("rise at %v ms, jitter %v: the lead is %.1f ms at %.0f ms", rise, jitter, lead, f.at)
					}
				}
			}
		}
	}
}

func TestLeadDoesNotChaseAStall(t *testing.T) {
	broadband := namedLinks["broadband"].link
	for name, s := range map[string]session{
		"the server stalls":  {link: plus(broadband, held(10e3, 12e3))},
		"the link is cut":    {link: plus(broadband, during(10e3, 12e3, lost))},
		"a queue fills":      {link: plus(broadband, held(3e3, 12e3))},
		"the client stalls":  {link: broadband, stallFrom: 9e3, stall: 3e3},
		"the link is frozen": {link: plus(broadband, func(at float64) float64 { return held(8e3, 10e3)(at) + held(10.1e3, 12e3)(at) })},
	} {
		s.seed, s.seconds = 1, 18
		o := s.run()
		equal(t, name+": snaps", o.last().pacer.Snaps, 0)
		delay, late := o.score(13e3)
		between(t, name+": the delay from a second after", delay, 15, 40)
		between(t, name+": the share of late inputs", late, 0, 0.02)
	}
}

func TestAHugeStepIsSlewedNotSnapped(t *testing.T) {
	o := session{link: plus(constant(20, 20), during(5e3, 25e3, 700)), seconds: 40}.run()
	equal(t, "snaps", o.last().pacer.Snaps, 0)
	between(t, "the estimator's error", errorP99(o.frames), 0, 1)
	f := o.between(24e3, 25e3)[0]
	between(t, "the lead on the long path", f.position-f.at, 720, 740)
	between(t, "the lead afterwards", o.last().position-o.last().at, 20, 40)
}
