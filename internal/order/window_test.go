package order

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// throughProxy offers a snapshot at 30 Hz for a minute to a path with no bound on its queue. It returns the worst
// delay of the last half, and how many snapshots that half carried.
func throughProxy(perSnapshot time.Duration, roundTrip func(at time.Duration) time.Duration) (worst time.Duration, carried int) {
	type receipt struct {
		at clock.Instant
		id clock.SnapshotID
	}
	var w Window
	var receipts Queue[receipt]
	var free clock.Instant
	var id clock.SnapshotID
	for tick := range 1800 {
		elapsed := time.Duration(tick) * time.Second / 30
		now := clock.Instant(elapsed)
		for receipts.Len() > 0 && receipts.Items()[0].at <= now {
			r := receipts.Pop()
			w.Acknowledge(r.at, r.id, 200*time.Millisecond)
		}
		if w.Full(now) {
			continue
		}
		id++
		w.Sent(now, id)
		free = max(free, now).Add(perSnapshot)
		receipts.Push(receipt{free.Add(roundTrip(elapsed)), id})
		if tick >= 900 {
			worst = max(worst, free.Sub(now))
			carried++
		}
	}
	return worst, carried
}

func TestAWindowKeepsASlowLinkBusyAndItsQueueShort(t *testing.T) {
	const ms = time.Millisecond
	for _, roundTrip := range []time.Duration{ms, 80 * ms, 600 * ms} {
		for _, perSnapshot := range []time.Duration{ms, 30 * ms, 50 * ms, 100 * ms, 400 * ms} {
			worst, carried := throughProxy(perSnapshot, func(time.Duration) time.Duration { return roundTrip })
			capacity := min(900, int(30*time.Second/perSnapshot))
			// Where one snapshot alone takes longer than the allowance, the link idles a little rather than queue more.
			wanted := capacity * 95 / 100
			if perSnapshot > 200*ms {
				wanted = capacity * 80 / 100
			}
			if worst > 200*ms+3*perSnapshot || carried < wanted {
				t.Errorf("round trip %v, %v a snapshot: delayed by up to %v, and carried %d of %d", roundTrip, perSnapshot, worst, carried, capacity)
			}
		}
	}
}

func TestAWindowOpensAgainOnAPathThatHasGrownLonger(t *testing.T) {
	_, carried := throughProxy(time.Millisecond, func(at time.Duration) time.Duration {
		if at < 10*time.Second {
			return 20 * time.Millisecond
		}
		return 900 * time.Millisecond
	})
	if carried != 900 {
		t.Errorf("carried %d of 900", carried)
	}
}
