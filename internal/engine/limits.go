package engine

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Limits on sizes.
const (
	// MaxPayload is the most bytes in one packed event, message, request or reply.
	MaxPayload = 64 << 10
	// maxReason is the most bytes of a reason or error that travel. The rest is cut off.
	maxReason = 1024
	// maxBatch and maxBatchBytes bound one batch of inputs. A client sends the newest that fit.
	maxBatch      = 512
	maxBatchBytes = 700
	// maxWaitingEvents and maxWaitingBytes bound the events that wait for a session's next snapshot. Past either
	// the oldest go, and that snapshot is a full sync.
	maxWaitingEvents = 4096
	maxWaitingBytes  = 4 << 20
	// maxCrossings bounds the entities that a snapshot names as having entered or left. The rest read as spawned
	// or despawned.
	maxCrossings = 4096
	// maxEarliness bounds the arrivals that one report lists. The newest are kept.
	maxEarliness = 64
	// maxDeparted bounds the sessions that are kept after their players were moved, kicked or replaced. Past it the
	// oldest goes, and if its client missed the news it joins this zone anew.
	maxDeparted = 4096
	// maxPongs bounds the pings that wait for one tick.
	maxPongs = 16
	// baselineWindow and baselineAge bound the snapshots that wait for a receipt to become the baseline.
	baselineWindow = 256
	baselineAge    = 2 * time.Second
)

// Limits on how fast one session may send, each as a rate a second and a burst. The bursts cover what piles up
// behind a stall of ten seconds.
var (
	packetLimit  = limit{rate: 1000, burst: 5000}
	byteLimit    = limit{rate: 1 << 20, burst: 8 << 20}
	messageLimit = limit{rate: 300, burst: 3000}
	pingLimit    = limit{rate: 50, burst: 100}
)

// Fixed times.
const (
	defaultTimeout  = 10 * time.Second
	maxReorderGrace = time.Second
	// maxStampAhead is how far in the future a message's stamp may lie.
	maxStampAhead = time.Second
	// maxQueueing is how long snapshots may queue on their way over a WebSocket before fewer are sent.
	maxQueueing = 200 * time.Millisecond
	// rateNotice is how long ahead a change of rate is announced.
	rateNotice = time.Second
	// stillAfter is how long nothing must have changed for a snapshot to say so. Without it, slow motion that
	// crosses a quantisation step every few ticks would keep switching the view to quiet and back.
	stillAfter = 100 * time.Millisecond
	// earlinessUnit is the resolution of an input report.
	earlinessUnit = 100 * time.Microsecond
)

type limit struct{ rate, burst float64 }

// A bucket holds what has been spent against a limit and not yet leaked away.
type bucket struct {
	level float64
	at    clock.Instant
}

// spend reports whether n more fit, and counts them if so.
func (b *bucket) spend(l limit, now clock.Instant, n int) bool {
	if b.leak(l.rate, now)+float64(n) > l.burst {
		return false
	}
	b.level += float64(n)
	return true
}

func (b *bucket) leak(rate float64, now clock.Instant) float64 {
	if now > b.at {
		b.level, b.at = max(0, b.level-rate*now.Sub(b.at).Seconds()), now
	}
	return b.level
}
