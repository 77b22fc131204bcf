package server

import (
	"sync"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// itemSize is what an item counts for besides its bytes, so that empty envelopes are bounded too.
	itemSize = 48
	// connectionShare is the part of an inbox that one connection may fill.
	connectionShare = 8
	// maxKeptBatch keeps one burst from pinning its size in memory.
	maxKeptBatch = 1 << 20
)

// An inbox holds, in order, what other goroutines have for a zone. Inputs and receipts are of no use before the next
// tick, so they wait for it without waking anyone.
type inbox struct {
	limit int
	wake  chan struct{}

	mu      sync.Mutex
	waiting batch
	number  int // of the waiting batch
	closed  bool
}

type batch struct {
	items []item
	bytes []byte
}

// An item is a task, or else an envelope: the next size bytes of its batch.
type item struct {
	task     func()
	from     *seat
	at       clock.Instant
	size     int
	isUrgent bool
}

func (b *batch) size() int { return len(b.bytes) + itemSize*len(b.items) }

func (b *batch) empty() {
	if b.size() > maxKeptBatch {
		*b = batch{}
	}
	clear(b.items)
	b.items = b.items[:0]
	b.bytes = b.bytes[:0]
}

// addEnvelope copies b, and reports false if there is no room.
func (in *inbox) addEnvelope(from *seat, at clock.Instant, b []byte) bool {
	isUrgent := wire.Urgent(b)
	if isUrgent {
		defer in.signal()
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.closed {
		return true
	}
	if from.batch != in.number {
		from.batch = in.number
		from.queued = 0
	}
	size := len(b) + itemSize
	from.queued += size
	if from.queued > in.limit/connectionShare || in.waiting.size()+size > in.limit {
		// Nothing may follow a frame that was lost, so the rest of this batch is refused too.
		from.queued = in.limit
		return false
	}
	in.waiting.bytes = append(in.waiting.bytes, b...)
	in.waiting.items = append(in.waiting.items, item{from: from, at: at, size: len(b), isUrgent: isUrgent})
	return true
}

// addTask has the zone's goroutine run task soon, unless the zone ends first. It never refuses: its callers are
// bounded by other limits.
func (in *inbox) addTask(task func()) {
	defer in.signal()
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.closed {
		in.waiting.items = append(in.waiting.items, item{task: task})
	}
}

func (in *inbox) full() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.waiting.size() >= in.limit
}

func (in *inbox) signal() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

// swap exchanges an empty batch for the waiting one.
func (in *inbox) swap(b *batch) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.waiting, *b = *b, in.waiting
	in.number++
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.waiting = batch{}
	in.closed = true
}
