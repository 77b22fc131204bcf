// Package clock holds the time domains of a networked game, and the machines that keep a client's time in step
// with a server's: the [Estimator], the [Pacer] and the [Lead] controller.
//
// Each domain is its own type, so that comparing values of two domains does not compile. Nothing here reads a
// clock: time is always an argument. A game with its own networking can use the package alone.
package clock

import (
	"math"
	"time"
)

// Tick counts simulation steps in one run of one zone. The first is 1.
type Tick uint64

// Add returns the tick n steps later, or earlier if n is negative. It saturates at both ends.
func (t Tick) Add(n int64) Tick {
	sum := t + Tick(n)
	switch {
	case n > 0 && sum < t:
		return math.MaxUint64
	case n < 0 && sum > t:
		return 0
	}
	return sum
}

// Sub returns how many steps t is after u. It saturates.
func (t Tick) Sub(u Tick) int64 {
	if t >= u {
		return int64(min(t-u, math.MaxInt64))
	}
	return -int64(min(u-t, math.MaxInt64))
}

// NetworkTime is the nanoseconds since one run of one zone began.
type NetworkTime int64

// Add returns the time d later. It saturates.
func (t NetworkTime) Add(d time.Duration) NetworkTime { return add(t, int64(d)) }

// Sub returns the time from u to t. It saturates.
func (t NetworkTime) Sub(u NetworkTime) time.Duration { return time.Duration(sub(t, u)) }

// Milliseconds returns t in the unit that the TypeScript client uses.
func (t NetworkTime) Milliseconds() float64 { return float64(t) / 1e6 }

// Instant is a reading of one process's monotonic clock, in nanoseconds from any origin. It means nothing to
// another process.
type Instant int64

// Never is the deadline of something that is not waiting for a time.
const Never Instant = math.MaxInt64

// Add returns the instant d later. It saturates.
func (i Instant) Add(d time.Duration) Instant { return add(i, int64(d)) }

// Sub returns the time from j to i. It saturates.
func (i Instant) Sub(j Instant) time.Duration { return time.Duration(sub(i, j)) }

// WallMillis is the milliseconds since the Unix epoch, in UTC, by the clock of whoever owns the state: in a networked
// game, the server. Zero means unknown. Use it for long cooldowns, expiry and saved instants, never for order or
// presentation.
type WallMillis uint64

// WallMillisOf converts a calendar time. A time before 1970 is unknown.
func WallMillisOf(t time.Time) WallMillis { return WallMillis(max(t.UnixMilli(), 0)) }

// Time converts w to a calendar time in UTC.
func (w WallMillis) Time() time.Time { return time.UnixMilli(int64(min(w, math.MaxInt64))).UTC() }

// Add returns the time d later. It saturates at both ends.
func (w WallMillis) Add(d time.Duration) WallMillis { return WallMillis(Tick(w).Add(d.Milliseconds())) }

// Sub returns the time from v to w. It saturates.
func (w WallMillis) Sub(v WallMillis) time.Duration {
	const most = math.MaxInt64 / int64(time.Millisecond)
	return time.Duration(max(-most, min(Tick(w).Sub(Tick(v)), most))) * time.Millisecond
}

// Epoch names one run of one zone. Epochs are only ever compared for equality, and none is zero.
type Epoch uint32

// SnapshotID counts the snapshots sent to one session. The bootstrap is 0, and the first live snapshot is 1.
type SnapshotID uint64

// InputSequence counts the inputs of one session. The first is 1.
type InputSequence uint32

// MessageSequence counts the reliable messages that one end of a session has sent. The first is 1. A request's ID
// is its place in this sequence.
type MessageSequence uint64

// IntentSequence counts the intents and unreliable messages that one end of a session has sent. The first is 1.
type IntentSequence uint64

// Revision counts the events of one run of one zone. The first is 1.
type Revision uint64

func add[T ~int64](a T, b int64) T {
	sum := a + T(b)
	switch {
	case b > 0 && sum < a:
		return math.MaxInt64
	case b < 0 && sum > a:
		return math.MinInt64
	}
	return sum
}

func sub[T ~int64](a, b T) T {
	diff := a - b
	switch {
	case b < 0 && diff < a:
		return math.MaxInt64
	case b > 0 && diff > a:
		return math.MinInt64
	}
	return diff
}
