package linkmodel

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Sizes in bytes. The initial and least windows, and the factor by which a loss reduces the window, are quic-go's.
const (
	segmentSize   = 1200
	packetHeader  = 60 // IP, UDP and QUIC; IP, TCP and TLS come to about the same
	fullPacket    = 1280
	minWindow     = 2 * fullPacket
	initialWindow = 32 * fullPacket
	maxWindow     = 1000 * fullPacket
	lossReduction = 0.7
)

// A congestionWindow is Reno congestion control, in bytes: slow start up to a threshold, then additive increase, and
// multiplicative decrease on a loss.
type congestionWindow struct {
	size, slowStartThreshold int
	inFlight                 int
	ackedSinceGrowth         int    // in packets
	recoveryEnd              uint64 // a loss up to this packet number does not shrink the window again
}

func newWindow() congestionWindow {
	return congestionWindow{size: initialWindow, slowStartThreshold: math.MaxInt}
}

func (w *congestionWindow) open() bool { return w.inFlight < w.size }

// isLimiting reports whether the sender fills enough of the window for it to grow. One that sends little has not shown
// that the link can take more.
func (w *congestionWindow) isLimiting() bool {
	return w.size-w.inFlight <= 3*fullPacket || w.size < w.slowStartThreshold && w.inFlight > w.size/2
}

func (w *congestionWindow) grow(acked uint64) {
	if acked <= w.recoveryEnd {
		return
	}
	w.ackedSinceGrowth++
	if w.size < w.slowStartThreshold || w.ackedSinceGrowth >= w.size/fullPacket {
		w.size = min(w.size+fullPacket, maxWindow)
		w.ackedSinceGrowth = 0
	}
}

func (w *congestionWindow) shrink(lost, newest uint64) {
	if lost > w.recoveryEnd {
		w.size = max(minWindow, int(float64(w.size)*lossReduction))
		w.slowStartThreshold = w.size
		w.ackedSinceGrowth = 0
		w.recoveryEnd = newest
	}
}

const (
	// ackDelay is what QUIC allows a peer for acknowledging, and minStreamSlack is Linux's least margin for TCP.
	ackDelay       = 25 * time.Millisecond
	minStreamSlack = 200 * time.Millisecond
	// Real back-off keeps doubling, up to a minute. With these lower limits, the time to recover from a long outage
	// depends on the game, and not on where in the back-off the outage happened to end.
	maxProbeBackOff  = 500 * time.Millisecond
	maxStreamBackOff = 4 * time.Second
	// initialRTTMargin is added to the base round trip until one has been measured.
	initialRTTMargin = 100 * time.Millisecond
)

// A retransmitTimer says when a sender gives up waiting for an acknowledgement, after RFC 9002 and RFC 6298.
type retransmitTimer struct {
	at                       clock.Instant
	timeouts                 int // in a row
	smoothedRTT, rttVariance time.Duration
	measured                 bool
}

func (t *retransmitTimer) sample(rtt time.Duration) {
	if !t.measured {
		t.smoothedRTT = rtt
		t.rttVariance = rtt / 2
		t.measured = true
	}
	t.rttVariance += ((t.smoothedRTT - rtt).Abs() - t.rttVariance) / 4
	t.smoothedRTT += (rtt - t.smoothedRTT) / 8
}

func (t *retransmitTimer) start(now clock.Instant, mode Mode) {
	wait, most := t.smoothedRTT+4*t.rttVariance+ackDelay, maxProbeBackOff
	if mode == Stream {
		wait, most = t.smoothedRTT+max(4*t.rttVariance, minStreamSlack), maxStreamBackOff
	}
	t.at = now.Add(max(wait, min(wait<<min(t.timeouts, 8), most)))
}
