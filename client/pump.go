package client

import (
	"context"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
)

// locked is the only way to the replica. It runs f after what has arrived, and then does what the replica asks for.
func (c *Client) locked(f func()) {
	c.mu.Lock()
	c.holding(f)
	c.catchUp()
}

// holding releases the lock, which its caller has taken.
func (c *Client) holding(f func()) {
	defer c.mu.Unlock()
	defer c.settle()
	c.core.SetDroppedCaptureLines(c.capture.Dropped())
	for _, a := range c.arrivals.take() {
		c.core.Receive(a.at, a.conn, a.bytes)
	}
	f()
}

// catchUp leaves no arrival waiting: either it gets the lock, or whoever has that comes here next.
func (c *Client) catchUp() {
	for c.arrivals.waiting() && c.mu.TryLock() {
		c.holding(func() {})
	}
}

func (c *Client) settle() {
	if c.core.Ended() != nil {
		c.timer.Stop()
		c.endLife()
		return
	}
	c.waiters = slices.DeleteFunc(c.waiters, (*waiter).release)
	deadline := c.core.Deadline()
	if deadline >= c.wakeAt {
		// Most calls only put the deadline off. Waking for nothing now and then is cheaper than moving the timer.
		return
	}
	c.wakeAt = deadline
	c.timer.Reset(realtime.Until(deadline))
}

func (c *Client) poll() {
	c.locked(func() {
		c.wakeAt = clock.Never
		c.core.Poll(realtime.Now())
		if dial, ok := c.core.Dial(realtime.Now()); ok {
			c.connections.Go(func() { c.connect(dial) })
		}
	})
}

type waiter struct {
	holds func() bool
	ready chan struct{}
}

func (w *waiter) release() bool {
	if !w.holds() {
		return false
	}
	close(w.ready)
	return true
}

// await waits for something to hold of the replica.
func (c *Client) await(ctx context.Context, holds func() bool) error {
	w := &waiter{holds: holds, ready: make(chan struct{})}
	c.locked(func() { c.waiters = append(c.waiters, w) })
	defer c.locked(func() { c.waiters = slices.DeleteFunc(c.waiters, func(o *waiter) bool { return o == w }) })
	select {
	case <-w.ready:
		return nil
	case <-c.Done():
		return c.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
