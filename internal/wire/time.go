package wire

import (
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const nsPerMs = 1_000_000

// SplitTime returns the two fields in which a network time travels. A time before the zone began travels as zero.
func SplitTime(t clock.NetworkTime) (ms uint64, ns uint32) {
	t = max(t, 0)
	return uint64(t / nsPerMs), uint32(t % nsPerMs)
}

// JoinTime is the inverse of [SplitTime]. The result saturates, and ns is capped just below a millisecond.
func JoinTime(ms uint64, ns uint32) clock.NetworkTime {
	if ms > math.MaxInt64/nsPerMs {
		return math.MaxInt64
	}
	return clock.NetworkTime(ms * nsPerMs).Add(time.Duration(min(ns, nsPerMs-1)))
}

// ScheduleOf returns the message for a schedule.
func ScheduleOf(s clock.Schedule) Schedule {
	m := Schedule{Before: paceOf(s.Before), HasBefore: true}
	if s.After.Rate != 0 {
		m.After = paceOf(s.After)
		m.HasAfter = true
	}
	return m
}

// Clock returns the schedule that m describes. An error wraps [ErrMalformed].
func (m *Schedule) Clock() (clock.Schedule, error) {
	var s clock.Schedule
	var err error
	s.Before, err = m.Before.clock()
	if err != nil || !m.HasAfter {
		return s, err
	}
	s.After, err = m.After.clock()
	if err != nil {
		return clock.Schedule{}, err
	}
	if s.After.Tick < s.Before.Tick || s.After.Time < s.Before.Time {
		return clock.Schedule{}, fmt.Errorf("%w: the schedule's change of rate lies before its start", ErrMalformed)
	}
	return s, nil
}

func paceOf(p clock.Pace) Pace {
	ms, ns := SplitTime(p.Time)
	return Pace{ServerTickID: p.Tick, NetworkTimeMs: ms, NetworkTimeNs: ns, Rate: uint32(p.Rate)}
}

func (m *Pace) clock() (clock.Pace, error) {
	if m.Rate < clock.MinRate || m.Rate > clock.MaxRate {
		return clock.Pace{}, fmt.Errorf("%w: a rate of %d ticks a second is not in %d to %d",
			ErrMalformed, m.Rate, clock.MinRate, clock.MaxRate)
	}
	return clock.Pace{Tick: m.ServerTickID, Time: JoinTime(m.NetworkTimeMs, m.NetworkTimeNs), Rate: int(m.Rate)}, nil
}

// lastWallMillis is the end of the year 9999, where protobuf's Timestamp ends.
const lastWallMillis = 253_402_300_799_999

// TimestampOf returns the message for a wall time. It saturates at the end of the year 9999.
func TimestampOf(w clock.WallMillis) Timestamp {
	w = min(w, lastWallMillis)
	return Timestamp{Seconds: int64(w / 1000), Nanos: int32(w%1000) * nsPerMs}
}

// Millis is the inverse of [TimestampOf]. A time before 1970 is unknown.
func (m Timestamp) Millis() clock.WallMillis {
	switch {
	case m.Seconds < 0:
		return 0
	case m.Seconds > lastWallMillis/1000:
		return lastWallMillis
	}
	return clock.WallMillis(m.Seconds*1000 + int64(max(0, min(m.Nanos/nsPerMs, 999))))
}
