package order

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// maxSilence is how long past its round trip a snapshot may go unacknowledged before no more follow it.
const maxSilence = 500 * time.Millisecond

// A Window bounds the snapshots that are unacknowledged on a connection that loses nothing, such as a WebSocket. The
// sender's own socket cannot show a queue that builds up further on, as in a proxy. The round trip does.
//
// It is delay-based congestion control, like TCP Vegas: the limit is what the link delivers in the base round trip
// plus an allowed queueing delay.
//
// The zero Window is open, and stays so until a receipt shows a queue.
type Window struct {
	unacknowledged Queue[sentSnapshot]
	// baseRTT is the round trip with no queue.
	baseRTT time.Duration
	// limit is how many snapshots may be unacknowledged, or zero for any number.
	limit int
}

type sentSnapshot struct {
	id     clock.SnapshotID
	sentAt clock.Instant
	// inFlight counts the snapshots that were unacknowledged once this one had left, itself included.
	inFlight int
}

// Full reports whether another snapshot would only wait behind those before it.
func (w *Window) Full(now clock.Instant) bool {
	n := w.unacknowledged.Len()
	if n == 0 {
		return false
	}
	return w.limit != 0 && n >= w.limit || now.Sub(w.unacknowledged.Items()[0].sentAt) > w.baseRTT+maxSilence
}

// Sent notes that a snapshot has left.
func (w *Window) Sent(now clock.Instant, id clock.SnapshotID) {
	w.unacknowledged.Push(sentSnapshot{id: id, sentAt: now, inFlight: w.unacknowledged.Len() + 1})
}

// Acknowledge notes that the snapshots up to an ID have arrived, and sizes the window for a queue of at most the
// allowance.
func (w *Window) Acknowledge(at clock.Instant, id clock.SnapshotID, allowance time.Duration) {
	var newest sentSnapshot
	for w.unacknowledged.Len() > 0 && w.unacknowledged.Items()[0].id <= id {
		newest = w.unacknowledged.Pop()
	}
	if newest.inFlight == 0 {
		return
	}
	rtt := max(at.Sub(newest.sentAt), time.Microsecond)
	// A snapshot that was alone in flight queued behind none of ours, so its round trip is the base even if longer.
	if newest.inFlight == 1 || rtt < w.baseRTT {
		w.baseRTT = rtt
	}
	// The link delivered inFlight snapshots in rtt. At that rate, this many fit in the base plus the allowance.
	fit := int(time.Duration(newest.inFlight) * (w.baseRTT + allowance) / rtt)
	if rtt > w.baseRTT+allowance {
		w.limit = max(1, fit)
	} else if w.limit != 0 {
		w.limit = max(w.limit, fit, newest.inFlight+1)
	}
}
