package client

import (
	"context"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
)

// locked is the only way to the replica. It delivers what has arrived, runs f, and then does what the replica asks for.
func (c *Client) locked(f func()) {
	c.mu.Lock()
	c.runAndUnlock(f)
	c.catchUp()
}

// runAndUnlock is the body of locked, for a caller that has taken the lock.
func (c *Client) runAndUnlock(f func()) {
	defer c.mu.Unlock()
	defer c.followReplica()
	c.core.SetDroppedCaptureLines(c.capture.Dropped())
	for _, a := range c.arrivals.take() {
		c.core.Receive(a.at, a.conn, a.bytes)
	}
	f()
}

// catchUp leaves no arrival waiting: either it gets the lock, or whoever has that comes here next.
func (c *Client) catchUp() {
	for c.arrivals.waiting() {
		gotLock := c.mu.TryLock()
		if !gotLock {
			return
		}
		c.runAndUnlock(func() {})
	}
}

// followReplica acts on the replica's new state: it wakes those who wait for it, and sets the timer for its deadline.
func (c *Client) followReplica() {
	if c.core.Ended() != nil {
		c.timer.Stop()
		c.endLife()
		return
	}
	for w := range c.waiters {
		if w.holds() {
			close(w.ready)
			delete(c.waiters, w)
		}
	}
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
		dial, ok := c.core.Dial(realtime.Now())
		if ok {
			c.connections.Go(func() { c.connect(dial) })
		}
	})
}

// A waiter is a goroutine in await.
type waiter struct {
	holds func() bool
	ready chan struct{}
}

// await waits for something to hold of the replica.
func (c *Client) await(ctx context.Context, holds func() bool) error {
	w := &waiter{holds: holds, ready: make(chan struct{})}
	c.locked(func() { c.waiters[w] = struct{}{} })
	defer c.locked(func() { delete(c.waiters, w) })
	select {
	case <-w.ready:
		return nil
	case <-c.Done():
		return c.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
