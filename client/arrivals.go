package client

import (
	"sync"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
)

const (
	// maxArrivals and maxArrivalBytes bound what waits for a frame to finish. Past either, the reader waits too.
	maxArrivals     = 4096
	maxArrivalBytes = 8 << 20
	// maxReusedBytes bounds the memory that a batch keeps for its next use.
	maxReusedBytes = 64 << 10
)

// receive is how every envelope reaches the replica: it is stamped and queued, and whoever has the client's lock next
// delivers it. So the reader goes on reading during a slow frame, which then does not look like a slow link.
func (c *Client) receive(conn transport.Conn, b []byte) {
	at := realtime.Now()
	for {
		added := c.arrivals.add(at, conn, b)
		if added {
			break
		}
		// The queue is full. Taking the lock empties it.
		c.locked(func() {})
	}
	c.catchUp()
}

// arrivals are the envelopes that wait for the client's lock. One batch fills while the other is delivered, and both
// are reused, so that a steady tick allocates nothing.
type arrivals struct {
	mu             sync.Mutex
	filling, taken batch
}

type batch struct {
	arrivals []arrival
	bytes    []byte // of all the envelopes
}

type arrival struct {
	at    clock.Instant
	conn  transport.Conn
	bytes []byte
}

// add copies an envelope into the queue, unless that is full. An empty queue takes one of any size.
func (a *arrivals) add(at clock.Instant, conn transport.Conn, b []byte) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	to := &a.filling
	if n := len(to.arrivals); n == maxArrivals || n > 0 && len(to.bytes)+len(b) > maxArrivalBytes {
		return false
	}
	start := len(to.bytes)
	to.bytes = append(to.bytes, b...)
	to.arrivals = append(to.arrivals, arrival{at: at, conn: conn, bytes: to.bytes[start:]})
	return true
}

func (a *arrivals) waiting() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.filling.arrivals) > 0
}

// take empties the queue. The result lasts until the next call, so only the holder of the client's lock may ask.
func (a *arrivals) take() []arrival {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.taken.reset()
	a.filling, a.taken = a.taken, a.filling
	return a.taken.arrivals
}

func (b *batch) reset() {
	if cap(b.bytes) > maxReusedBytes {
		*b = batch{}
		return
	}
	clear(b.arrivals)
	b.arrivals = b.arrivals[:0]
	b.bytes = b.bytes[:0]
}
