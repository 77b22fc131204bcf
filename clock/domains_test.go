package clock_test

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.4f, want %v to %v", what, got, low, high)
	}
}

func instant(ms float64) clock.Instant { return clock.Instant(span(ms)) }

func network(ms float64) clock.NetworkTime { return clock.NetworkTime(span(ms)) }

func TestArithmeticSaturates(t *testing.T) {
	const lastTick, lastTime = clock.Tick(math.MaxUint64), clock.NetworkTime(math.MaxInt64)
	equal(t, "5 - 2 ticks", clock.Tick(5).Add(-2), 3)
	equal(t, "before the first tick", clock.Tick(5).Add(math.MinInt64), 0)
	equal(t, "after the last tick", (lastTick - 1).Add(2), lastTick)
	equal(t, "tick 3 less tick 5", clock.Tick(3).Sub(5), -2)
	equal(t, "all ticks", lastTick.Sub(0), math.MaxInt64)
	equal(t, "all ticks, backward", clock.Tick(0).Sub(lastTick), -math.MaxInt64)
	equal(t, "after the last time", lastTime.Add(1), lastTime)
	equal(t, "all time", lastTime.Sub(-5), math.MaxInt64)
	equal(t, "all time, backward", clock.NetworkTime(-5).Sub(lastTime), math.MinInt64)
	equal(t, "after never", clock.Never.Add(time.Second), clock.Never)
	equal(t, "before the first instant", clock.Instant(-5).Add(math.MinInt64), math.MinInt64)
	equal(t, "before 1970", clock.WallMillis(5).Add(-time.Second), 0)
	equal(t, "all wall time", clock.WallMillis(math.MaxUint64).Sub(1), time.Duration(math.MaxInt64).Truncate(time.Millisecond))
}

func TestWallMillisAreUTC(t *testing.T) {
	local := time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.FixedZone("east", 3600))
	equal(t, "the round trip", clock.WallMillisOf(local).Time(), local.UTC())
	equal(t, "1969", clock.WallMillisOf(time.Unix(-1, 0)), 0)
}
