package linkmodel

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Sizes in bytes. The initial and least windows, and the cut on a loss, are quic-go's.
const (
	segmentSize   = 1200
	packetHeader  = 60 // IP, UDP and QUIC; IP, TCP and TLS come to about the same
	fullPacket    = 1280
	minWindow     = 2 * fullPacket
	initialWindow = 32 * fullPacket
	maxWindow     = 1000 * fullPacket
	keptOnLoss    = 0.7
)

// A window is Reno congestion control, in bytes.
type window struct {
	size, threshold int
	inFlight        int
	credit          int    // packets acknowledged since the window last grew
	recovering      uint64 // losses up to this packet number belong to the cut already made
}

func newWindow() window { return window{size: initialWindow, threshold: math.MaxInt} }

func (w *window) open() bool { return w.inFlight < w.size }

// limiting reports whether the sender uses enough of the window to have tested it.
func (w *window) limiting() bool {
	return w.size-w.inFlight <= 3*fullPacket || w.size < w.threshold && w.inFlight > w.size/2
}

func (w *window) grow(acked uint64) {
	if acked <= w.recovering {
		return
	}
	w.credit++
	if w.size < w.threshold || w.credit >= w.size/fullPacket {
		w.size = min(w.size+fullPacket, maxWindow)
		w.credit = 0
	}
}

func (w *window) shrink(lost, newest uint64) {
	if lost > w.recovering {
		w.size = max(minWindow, int(float64(w.size)*keptOnLoss))
		w.threshold = w.size
		w.credit = 0
		w.recovering = newest
	}
}

const (
	// ackDelay is what QUIC allows a peer for acknowledging, and minStreamSlack is Linux's least margin for TCP.
	ackDelay       = 25 * time.Millisecond
	minStreamSlack = 200 * time.Millisecond
	// Real back-off goes on doubling to a minute. These bounds make recovery from a long outage depend on the game
	// more than on where in the back-off the outage ended.
	maxProbeBackOff  = 500 * time.Millisecond
	maxStreamBackOff = 4 * time.Second
	// firstGuess is added to the base round trip until one has been measured.
	firstGuess = 100 * time.Millisecond
)

// A timer says when a sender gives up waiting for an acknowledgement, after RFC 9002 and RFC 6298.
type timer struct {
	at             clock.Instant
	expiries       int // in a row
	mean, variance time.Duration
	measured       bool
}

func (t *timer) sample(rtt time.Duration) {
	if !t.measured {
		t.mean = rtt
		t.variance = rtt / 2
		t.measured = true
	}
	t.variance += ((t.mean - rtt).Abs() - t.variance) / 4
	t.mean += (rtt - t.mean) / 8
}

func (t *timer) start(now clock.Instant, mode Mode) {
	wait, most := t.mean+4*t.variance+ackDelay, maxProbeBackOff
	if mode == Stream {
		wait, most = t.mean+max(4*t.variance, minStreamSlack), maxStreamBackOff
	}
	t.at = now.Add(max(wait, min(wait<<min(t.expiries, 8), most)))
}
