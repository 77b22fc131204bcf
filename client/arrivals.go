package client

import (
	"slices"
	"sync"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
)

// maxArrivals and maxArrivalBytes bound what waits for a frame to finish. Past either, the reader waits too.
const maxArrivals, maxArrivalBytes = 4096, 8 << 20

// arrivals are the envelopes that came while the client's lock was held. The reader goes on reading meanwhile, so
// that a slow frame does not look like a slow link.
type arrivals struct {
	mu    sync.Mutex
	queue []arrival
	bytes int
}

type arrival struct {
	at    clock.Instant
	conn  transport.Conn
	bytes []byte
}

func (c *Client) receive(conn transport.Conn, b []byte) {
	at := realtime.Now()
	receive := func() { c.core.Receive(at, conn, b) }
	if c.mu.TryLock() {
		c.holding(receive)
	} else if !c.arrivals.add(at, conn, b) {
		c.locked(receive)
	}
	c.catchUp()
}

func (a *arrivals) add(at clock.Instant, conn transport.Conn, b []byte) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.queue) == maxArrivals || a.bytes+len(b) > maxArrivalBytes {
		return false
	}
	a.queue = append(a.queue, arrival{at, conn, slices.Clone(b)})
	a.bytes += len(b)
	return true
}

func (a *arrivals) waiting() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.queue) > 0
}

func (a *arrivals) take() (queue []arrival) {
	a.mu.Lock()
	defer a.mu.Unlock()
	queue = a.queue
	a.queue = nil
	a.bytes = 0
	return queue
}
