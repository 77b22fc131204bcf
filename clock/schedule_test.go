package clock_test

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const ninetyDays = 90 * 24 * time.Hour

func TestRoundingNeverAddsUp(t *testing.T) {
	s := clock.NewSchedule(60)
	const last = clock.Tick(60 * ninetyDays / time.Second)
	equal(t, "tick 1", s.TimeOf(1), 16_666_666)
	equal(t, "90 days", s.TimeOf(last), clock.NetworkTime(ninetyDays))
	equal(t, "the tick after", s.TimeOf(last+1), clock.NetworkTime(ninetyDays+16_666_666))
	equal(t, "the last tick", s.TimeOf(math.MaxUint64), math.MaxInt64)
	equal(t, "the tick before time began", s.TickAt(-1e9), 0)
}

func TestTickAtUndoesTimeOf(t *testing.T) {
	for rate := clock.MinRate; rate <= clock.MaxRate; rate++ {
		for _, around := range []clock.Tick{301, 1_866_240_007} {
			changed := clock.NewSchedule(rate).Change(around, 1+rate*7%clock.MaxRate)
			// A late joiner knows only the newer pace, and reckons backward from it.
			for _, s := range []clock.Schedule{changed, {Before: changed.After}} {
				for tick := around - 1; tick < around+100; tick++ {
					if at := s.TimeOf(tick); s.TickAt(at) != tick || s.TickAt(at-1) != tick-1 {
						t.Fatalf("%+v: tick %d falls at %d, which is tick %d", s, tick, at, s.TickAt(at))
					}
				}
			}
		}
	}
}

func TestTimeGoesOnAcrossAChangeOfRate(t *testing.T) {
	s := clock.NewSchedule(10).Change(20, 50)
	equal(t, "the last slow tick", s.TimeOf(20), network(2000))
	equal(t, "its interval", s.IntervalAt(20), 100*time.Millisecond)
	equal(t, "the first fast tick", s.TimeOf(21), network(2020))
	equal(t, "its rate", s.RateAt(21), 50)
	s = s.Change(70, 10)
	equal(t, "before a second change", s.TimeOf(69), network(2980))
	equal(t, "after it", s.TimeOf(71), network(3100))
}
