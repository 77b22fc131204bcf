package clock_test

import (
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

// everyFrame returns all the work that a client at 30 ticks and 60 frames a second gives the package in one frame.
func everyFrame() func() {
	var (
		estimator clock.Estimator
		schedule  = clock.NewSchedule(30)
		pacer     = clock.NewPacer(schedule, 0, clock.PacerOptions{})
		lead      = clock.NewLead(clock.LeadOptions{})
		now       clock.Instant
	)
	return func() {
		now += 16_666_667
		if now >= estimator.NextPing() {
			estimator.Pinged(now)
			estimator.Exchange(exchange(ms(now)-110, 40, 40, 0))
		}
		server, _, _ := estimator.Now(now)
		link := estimator.Stats()
		steering := clock.Steering{Server: server, RTT: link.RTT, Jitter: link.Jitter}
		steering.Bias = lead.Bias(steering.Guess(pacer.Interval()))
		pacer.Steer(now, steering)
		if tick, n := pacer.Advance(now); n > 0 {
			estimator.Anchor(clock.NetworkTime(now-40e6), now)
			lead.Observe(now, pacer.Sampling(tick), schedule.TimeOf(tick).Sub(clock.NetworkTime(now+40e6)))
		}
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	frame := everyFrame()
	equal(t, "allocations in 100 frames", testing.AllocsPerRun(10, func() {
		for range 100 {
			frame()
		}
	}), 0)
}

func BenchmarkFrame(b *testing.B) {
	frame := everyFrame()
	for b.Loop() {
		frame()
	}
}
