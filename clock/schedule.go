package clock

import (
	"math"
	"math/bits"
	"time"
)

// The rates, in ticks a second, that a [Schedule] supports.
const (
	MinRate = 1
	MaxRate = 240
)

// A Pace says that Tick fell at Time, and that the ticks after it come Rate times a second.
type Pace struct {
	Tick Tick
	Time NetworkTime
	Rate int
}

// A Schedule converts between ticks and network time. The zero Schedule is not usable: see [NewSchedule].
type Schedule struct {
	// Before holds up to and including After.Tick. Without a change of rate, After is zero.
	Before, After Pace
}

// NewSchedule returns the schedule of a zone that starts at rate ticks a second.
func NewSchedule(rate int) Schedule { return Schedule{Before: Pace{Rate: rate}} }

// Change returns the schedule in which the ticks after at come at a new rate. It remembers one earlier rate only,
// so at must not lie before the last change.
func (s Schedule) Change(at Tick, rate int) Schedule {
	return Schedule{Before: s.paceOf(at), After: Pace{Tick: at, Time: s.TimeOf(at), Rate: rate}}
}

// Covers reports whether the schedule knows the time of a tick. It has forgotten the rates before Before.
func (s Schedule) Covers(t Tick) bool { return t >= s.Before.Tick }

// RateAt returns the rate of the interval that ends with tick t.
func (s Schedule) RateAt(t Tick) int { return s.paceOf(t).Rate }

// IntervalAt returns the length, to the nanosecond below, of the interval that ends with tick t.
func (s Schedule) IntervalAt(t Tick) time.Duration { return time.Second / time.Duration(s.RateAt(t)) }

// TimeOf returns the network time of a tick. Rounding never adds up, and the result saturates.
func (s Schedule) TimeOf(t Tick) NetworkTime {
	p := s.paceOf(t)
	if t < p.Tick {
		return max(0, p.Time.Add(-time.Duration(scale(uint64(p.Tick-t), uint64(time.Second), uint64(p.Rate)))))
	}
	return p.Time.Add(time.Duration(scale(uint64(t-p.Tick), uint64(time.Second), uint64(p.Rate))))
}

// TickAt returns the newest tick whose time is t or earlier.
func (s Schedule) TickAt(t NetworkTime) Tick {
	p := s.Before
	if s.After.Rate != 0 && t >= s.After.Time {
		p = s.After
	}
	var tick Tick
	if t < p.Time {
		tick = p.Tick.Add(-scale(uint64(p.Time.Sub(t)), uint64(p.Rate), uint64(time.Second)) - 1)
	} else {
		tick = p.Tick.Add(scale(uint64(t.Sub(p.Time)), uint64(p.Rate), uint64(time.Second)))
	}
	// TimeOf rounds, so the next tick may already have come.
	if next := tick.Add(1); s.TimeOf(next) <= t {
		return next
	}
	return tick
}

func (s Schedule) paceOf(t Tick) Pace {
	if s.After.Rate != 0 && t > s.After.Tick {
		return s.After
	}
	return s.Before
}

// scale returns n × by ÷ over, rounded down and saturating.
func scale(n, by, over uint64) int64 {
	hi, lo := bits.Mul64(n, by)
	if hi >= over {
		return math.MaxInt64
	}
	quotient, _ := bits.Div64(hi, lo, over)
	return int64(min(quotient, math.MaxInt64))
}
