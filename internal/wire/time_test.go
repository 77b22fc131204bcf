package wire

import (
	"errors"
	"math"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

func TestNetworkTimeTravelsExactlyAndSaturates(t *testing.T) {
	for _, at := range []clock.NetworkTime{0, 1, 16_666_666, math.MaxInt64} {
		if got := JoinTime(SplitTime(at)); got != at {
			t.Errorf("%d arrives as %d", at, got)
		}
	}
	for _, test := range []struct {
		ms   uint64
		ns   uint32
		want clock.NetworkTime
	}{
		{16, 666_666, 16_666_666},
		{1, math.MaxUint32, 1_999_999},
		{math.MaxInt64 / nsPerMs, 999_999, math.MaxInt64},
		{math.MaxUint64, 0, math.MaxInt64},
	} {
		if got := JoinTime(test.ms, test.ns); got != test.want {
			t.Errorf("JoinTime(%d, %d) = %d, want %d", test.ms, test.ns, got, test.want)
		}
	}
}

func TestScheduleTravels(t *testing.T) {
	for _, want := range []clock.Schedule{clock.NewSchedule(30), clock.NewSchedule(60).Change(100, 128).Change(777, 1)} {
		m := ScheduleOf(want)
		must(t, m.Unmarshal(m.Append(nil)))
		if got, err := m.Clock(); err != nil || got != want {
			t.Errorf("%+v arrives as %+v, %v", want, got, err)
		}
	}
}

func TestImpossibleSchedulesAreRefused(t *testing.T) {
	before := Pace{ServerTickID: 10, NetworkTimeMs: 500, Rate: 20}
	for name, m := range map[string]Schedule{
		"empty":           {},
		"too fast":        {Before: Pace{Rate: 241}},
		"stops":           {Before: before, HasAfter: true, After: Pace{ServerTickID: 20, NetworkTimeMs: 1000}},
		"an earlier tick": {Before: before, HasAfter: true, After: Pace{ServerTickID: 9, NetworkTimeMs: 1000, Rate: 30}},
		"an earlier time": {Before: before, HasAfter: true, After: Pace{ServerTickID: 20, NetworkTimeMs: 499, Rate: 30}},
	} {
		if _, err := m.Clock(); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

func TestTimestampsSaturate(t *testing.T) {
	for m, want := range map[Timestamp]clock.WallMillis{
		{}:                                 0,
		{Seconds: 12, Nanos: 345_999_999}:  12_345,
		{Seconds: -1}:                      0,
		{Seconds: 1, Nanos: -5e6}:          1000,
		{Seconds: 1, Nanos: math.MaxInt32}: 1999,
		{Seconds: math.MaxInt64}:           lastWallMillis,
		TimestampOf(math.MaxUint64):        lastWallMillis,
	} {
		if got := m.Millis(); got != want {
			t.Errorf("%+v is %d, want %d", m, got, want)
		}
	}
}
