package transport

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"
)

// handOverTime is how long bytes may wait for a goroutine to pick them up before that counts as congestion.
const handOverTime = 10 * time.Millisecond

// outbox makes a blocking writer one that never blocks. While nothing waits, it holds no buffer, and no goroutine
// unless keepWorker was called.
type outbox struct {
	owner   *life
	write   func([]byte) (int, error) // writes some leading bytes, and may block
	try     func([]byte) int          // optional: writes what it can without blocking
	tooSlow func(error)               // ends the connection without blocking
	run     func()                    // the method drain, stored so that starting it allocates nothing

	mu       sync.Mutex
	queue    blocks
	charged  int       // how much of the queue's memory the owner's account knows of
	moved    time.Time // when drain started, or last wrote
	started  time.Time // when drain started
	corked   bool
	draining bool
	closed   bool
	worker   chan struct{} // wakes the goroutine that is kept, if there is one
	last     func()        // runs when drain stops
}

func newOutbox(owner *life, write func([]byte) (int, error), tooSlow func(error)) *outbox {
	o := &outbox{owner: owner, write: write, tooSlow: tooSlow}
	o.run = o.drain
	return o
}

// keepWorker has one goroutine do the draining until ctx ends. A new one for each tick would grow its stack each time.
func (o *outbox) keepWorker(ctx context.Context) {
	// Only one drain is due at a time, so waking never blocks.
	wake := make(chan struct{}, 1)
	o.worker = wake
	go func() {
		for range wake {
			o.drain()
		}
	}()
	context.AfterFunc(ctx, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.worker = nil
		close(wake)
	})
}

// put sends head and body with nothing in between.
func (o *outbox) put(head, body []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.checkStall()
	if o.closed {
		return net.ErrClosed
	}
	if o.try != nil && o.queue.size == 0 && !o.corked && len(head) == 0 {
		body = body[o.try(body):]
		if len(body) == 0 {
			return nil
		}
	}
	if o.queue.size+len(head)+len(body) > MaxQueued {
		o.giveUp(fmt.Errorf("%w: over %d MiB is waiting for it", ErrTooSlow, MaxQueued>>20))
		return net.ErrClosed
	}
	o.queue.add(head, body)
	allowed := o.charge()
	if !allowed {
		o.empty()
		return net.ErrClosed
	}
	if !o.corked {
		o.start()
	}
	return nil
}

// charge brings the owner's account up to date, and reports whether the queue may stay.
func (o *outbox) charge() bool {
	change := o.queue.memory - o.charged
	o.charged = o.queue.memory
	return change == 0 || o.owner.queued.add(change)
}

// cork gathers what is put until uncork, to write it in few system calls.
func (o *outbox) cork() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.corked = true
}

func (o *outbox) uncork() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.corked = false
	for o.queue.size > 0 && o.try != nil && !o.draining {
		front := o.queue.front()
		n := o.try(front)
		o.queue.take(n)
		if n < len(front) {
			break
		}
	}
	o.charge()
	o.start()
}

// close refuses further bytes, and calls last on another goroutine once the rest is written or cannot be.
func (o *outbox) close(last func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.start()
	if o.draining {
		o.last = last
	} else {
		go last()
	}
}

// discard refuses further bytes, and lets go of those that wait.
func (o *outbox) discard() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.empty()
}

func (o *outbox) empty() {
	o.closed = true
	o.queue.discard()
	o.charge()
}

func (o *outbox) size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.queue.size
}

func (o *outbox) congested() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.checkStall()
	return o.draining && time.Since(o.started) > handOverTime
}

// isBackedUp reports whether a datagram would only wait behind a long queue.
func (o *outbox) isBackedUp() bool { return o.congested() && o.size() > maxQueuedDatagrams }

// checkStall ends a connection whose peer has stopped reading. It needs no timer, since each tick calls put or congested.
func (o *outbox) checkStall() {
	if limit := o.owner.limits.stall; o.draining && !o.closed && time.Since(o.moved) > limit {
		o.giveUp(fmt.Errorf("%w: it has read nothing for %v", ErrTooSlow, limit))
	}
}

func (o *outbox) giveUp(cause error) {
	o.empty()
	o.tooSlow(cause)
}

func (o *outbox) start() {
	if o.queue.size == 0 || o.draining {
		return
	}
	o.draining = true
	o.started = time.Now()
	o.moved = o.started
	if o.worker != nil {
		o.worker <- struct{}{}
	} else {
		go o.run()
	}
}

// drain writes the queue until it is empty. It reports no write error, since the reader meets that too,
// after the peer's last frames.
func (o *outbox) drain() {
	o.mu.Lock()
	for o.queue.size > 0 {
		front := o.queue.front()
		o.mu.Unlock()
		n, err := o.write(front)
		o.mu.Lock()
		// The queue may have been discarded meanwhile.
		if err != nil || o.queue.size == 0 {
			o.empty()
			break
		}
		o.queue.take(n)
		o.charge()
		o.moved = time.Now()
	}
	o.draining = false
	last := o.last
	o.mu.Unlock()
	if last != nil {
		last()
	}
}
