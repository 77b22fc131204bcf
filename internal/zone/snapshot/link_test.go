package snapshot

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// rateAfterRisingDelay returns a link's rate after round trips have grown to 300 ms, of which a share is the zone's
// own lateness, once on the way out and once on the way back.
func rateAfterRisingDelay(lagShare float64) float64 {
	const interval = time.Second / 30
	link := newLinkRate(0)
	for tick := range 60 {
		now := clock.Instant(0).Add(time.Duration(tick) * interval)
		added := time.Duration(max(tick-15, 0)) * 300 * time.Millisecond / 45
		link.update(now, time.Duration(lagShare*float64(added)/2))
		link.now.sent += 500
		link.now.delivered += 500
		link.roundTrip(now, 10*time.Millisecond+added)
	}
	return link.rate
}

func TestALateZoneIsNotTakenForAQueueOnTheLink(t *testing.T) {
	if rate := rateAfterRisingDelay(0); rate >= 15_000 {
		t.Errorf("a link that queues at 15,000 B/s has a rate of %.0f", rate)
	}
	if rate := rateAfterRisingDelay(1); rate != startRate {
		t.Errorf("the zone's own lateness has taken the rate to %.0f", rate)
	}
}

func TestAViewThatTheRateCoversNeedsNoTracker(t *testing.T) {
	const dots = 160
	r := newRig(t, dots)
	r.tick(dots)
	if size := r.baselines.last.bytes; size <= wire.MaxDatagram || size > startRate/30 {
		t.Fatalf("the first delta should be over a datagram and within a tick's rate, and has %d bytes", size)
	}
	if r.tracker != nil {
		t.Error("the session has a tracker")
	}
}
