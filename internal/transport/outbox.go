package transport

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	// handOverTime is how long bytes may wait for a goroutine to pick them up before that counts as congestion.
	handOverTime = 10 * time.Millisecond
	// writeChunk is how much of a stream is written at once, so that a slow link shows progress.
	writeChunk = 16 << 10
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// outbox makes a blocking writer one that never blocks. While nothing waits, it
// holds no buffer and, but for keepWorker, no goroutine.
type outbox struct {
	write   func([]byte) (int, error) // writes some leading bytes, and may block
	try     func([]byte) int          // optional: writes what it can without blocking
	tooSlow func(error)               // ends the connection without blocking
	run     func()                    // drain, bound once so that starting it allocates nothing

	mu       sync.Mutex
	pending  *bytes.Buffer // not yet taken by drain; nil when empty
	queued   int           // pending, and what drain has taken but not written
	moved    time.Time     // when drain started, or last wrote
	started  time.Time     // when drain started
	held     bool
	draining bool
	closed   bool
	worker   chan struct{} // wakes the goroutine that is kept, if there is one
	last     func()        // runs when drain stops
}

func newOutbox(write func([]byte) (int, error), tooSlow func(error)) *outbox {
	o := &outbox{write: write, tooSlow: tooSlow}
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
	if o.checkStall(); o.closed {
		return net.ErrClosed
	}
	if o.try != nil && o.queued == 0 && !o.held && len(head) == 0 {
		if body = body[o.try(body):]; len(body) == 0 {
			return nil
		}
	}
	size := len(head) + len(body)
	if o.queued+size > MaxQueued {
		o.giveUp(fmt.Errorf("%w: over %d MiB is waiting for it", ErrTooSlow, MaxQueued>>20))
		return net.ErrClosed
	}
	if o.pending == nil {
		o.pending = buffers.Get().(*bytes.Buffer)
	}
	o.pending.Write(head)
	o.pending.Write(body)
	o.queued += size
	if !o.held {
		o.start()
	}
	return nil
}

// hold gathers what is put until release, to write it in one system call.
func (o *outbox) hold() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = true
}

func (o *outbox) release() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = false
	if o.pending != nil && o.try != nil && !o.draining {
		o.queued -= len(o.pending.Next(o.try(o.pending.Bytes())))
		if o.queued == 0 {
			free(o.pending)
			o.pending = nil
		}
	}
	o.start()
}

// close refuses further bytes, and calls last on another goroutine once the rest is written or cannot be.
func (o *outbox) close(last func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	if o.start(); o.draining {
		o.last = last
	} else {
		go last()
	}
}

func (o *outbox) size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.queued
}

func (o *outbox) congested() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.checkStall()
	return o.draining && time.Since(o.started) > handOverTime
}

// checkStall needs no timer, since a sender either sends or asks whether it should.
func (o *outbox) checkStall() {
	if o.draining && !o.closed && time.Since(o.moved) > StallTimeout {
		o.giveUp(fmt.Errorf("%w: it has read nothing for %v", ErrTooSlow, StallTimeout))
	}
}

func (o *outbox) giveUp(cause error) {
	o.closed, o.pending = true, nil
	o.tooSlow(cause)
}

func (o *outbox) start() {
	if o.pending != nil && !o.draining {
		o.draining, o.started = true, time.Now()
		o.moved = o.started
		if o.worker != nil {
			o.worker <- struct{}{}
		} else {
			go o.run()
		}
	}
}

// drain reports no write error: the reader meets it too, after the peer's last frames.
func (o *outbox) drain() {
	o.mu.Lock()
	for o.pending != nil {
		batch := o.pending
		o.pending = nil
		for batch.Len() > 0 {
			o.mu.Unlock()
			n, err := o.write(batch.Bytes())
			o.mu.Lock()
			if err != nil {
				o.closed, o.pending = true, nil
				break
			}
			o.queued -= len(batch.Next(n))
			o.moved = time.Now()
		}
		free(batch)
	}
	o.draining = false
	last := o.last
	o.mu.Unlock()
	if last != nil {
		last()
	}
}

func free(buf *bytes.Buffer) {
	recycle(buf)
	buffers.Put(buf)
}
