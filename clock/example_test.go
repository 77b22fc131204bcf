package clock_test

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// A client keeps its ticks just far enough ahead of a server that is 40 ms away.
func Example() {
	const oneWay = 40 * time.Millisecond
	schedule := clock.NewSchedule(30)
	serverTime := func(at clock.Instant) clock.NetworkTime { return clock.NetworkTime(at).Add(time.Hour) }

	var estimator clock.Estimator
	pacer := clock.NewPacer(schedule, 0, clock.PacerOptions{})
	lead := clock.NewLead(clock.LeadOptions{})

	late := 0
	for now := clock.Instant(0); now < clock.Instant(10*time.Second); now = now.Add(10 * time.Millisecond) {
		// The network is acted out here. A real client calls Exchange, Anchor and Observe as packets arrive.
		if now >= estimator.NextPing() {
			estimator.Pinged(now)
			estimator.Exchange(clock.Exchange{
				Sent: now.Add(-2 * oneWay), Received: serverTime(now.Add(-oneWay)), Arrived: now,
			})
		}

		// Each frame: estimate, steer, advance. An input sent before the first round trip would only be late.
		server, _, ok := estimator.Now(now)
		link := estimator.Stats()
		if !ok || !link.Synchronised {
			continue
		}
		steering := clock.Steering{Server: server, RTT: link.RTT, Jitter: link.Jitter}
		steering.Bias = lead.Bias(steering.Guess(pacer.Interval()))
		pacer.Steer(now, steering)
		first, n := pacer.Advance(now)
		for tick := first; tick < first.Add(int64(n)); tick++ {
			sampling := pacer.Sampling(tick) // kept with the input until the server reports on it

			earliness := schedule.TimeOf(tick).Sub(serverTime(now.Add(oneWay)))
			lead.Observe(now, sampling, earliness)
			if earliness < 0 {
				late++
			}
		}
	}
	fmt.Println("round trip:", estimator.Stats().RTT)
	fmt.Println("lead:", pacer.Stats().Lead.Round(time.Millisecond))
	fmt.Println("late inputs:", late)
	// Output:
	// round trip: 80ms
	// lead: 50ms
	// late inputs: 0
}
