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
// The zero Window is open, and stays so until a receipt shows a queue.
type Window struct {
	unacknowledged Queue[flight]
	// base is the round trip with no queue.
	base time.Duration
	// limit is how many snapshots may be unacknowledged, or zero for any number.
	limit int
}

type flight struct {
	id clock.SnapshotID
	at clock.Instant
	// depth counts the snapshots that were unacknowledged once this one had left.
	depth int
}

// Full reports whether another snapshot would only wait behind those before it.
func (w *Window) Full(now clock.Instant) bool {
	n := w.unacknowledged.Len()
	if n == 0 {
		return false
	}
	return w.limit != 0 && n >= w.limit || now.Sub(w.unacknowledged.Items()[0].at) > w.base+maxSilence
}

// Sent notes that a snapshot has left.
func (w *Window) Sent(now clock.Instant, id clock.SnapshotID) {
	w.unacknowledged.Push(flight{id: id, at: now, depth: w.unacknowledged.Len() + 1})
}

// Acknowledge notes that the snapshots up to an ID have arrived, and sizes the window for a queue of at most the
// allowance.
func (w *Window) Acknowledge(at clock.Instant, id clock.SnapshotID, allowance time.Duration) {
	var newest flight
	for w.unacknowledged.Len() > 0 && w.unacknowledged.Items()[0].id <= id {
		newest = w.unacknowledged.Pop()
	}
	if newest.depth == 0 {
		return
	}
	rtt := max(at.Sub(newest.at), time.Microsecond)
	// One that travelled alone met no queue of ours, so it may also raise the base.
	if newest.depth == 1 || rtt < w.base {
		w.base = rtt
	}
	// The link delivered depth snapshots in one round trip.
	fit := int(time.Duration(newest.depth) * (w.base + allowance) / rtt)
	if rtt > w.base+allowance {
		w.limit = max(1, fit)
	} else if w.limit != 0 {
		w.limit = max(w.limit, fit, newest.depth+1)
	}
}
