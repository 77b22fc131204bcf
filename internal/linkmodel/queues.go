package linkmodel

import "github.com/tactus-netcode/tactus/clock"

// A fifo is a queue that reuses its memory.
type fifo[T any] struct {
	items []T
	head  int
}

func (q *fifo[T]) len() int  { return len(q.items) - q.head }
func (q *fifo[T]) front() *T { return &q.items[q.head] }
func (q *fifo[T]) push(v T)  { q.items = append(q.items, v) }

func (q *fifo[T]) pop() T {
	v := q.items[q.head]
	q.head++
	if q.head >= q.len() {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[n:])
		q.items = q.items[:n]
		q.head = 0
	}
	return v
}

// An arrival is a packet on its way.
type arrival struct {
	at     clock.Instant
	order  uint64 // breaks ties, so that a link with no jitter keeps packets in order
	class  class
	dir    Direction     // of the data; an acknowledgement travels against it
	number uint64        // the packet's, or the one acknowledged
	sent   clock.Instant // for a datagram, when it was handed over
	span   span          // a segment's bytes, or in an acknowledgement those received without a gap
	bytes  []byte
}

func (a *arrival) before(b *arrival) bool { return a.at < b.at || a.at == b.at && a.order < b.order }

// An arrivalQueue is a binary min-heap of arrivals, by time. container/heap would allocate for each.
type arrivalQueue struct {
	heap  []arrival
	added uint64
}

func (q *arrivalQueue) next() clock.Instant {
	if len(q.heap) == 0 {
		return clock.Never
	}
	return q.heap[0].at
}

func (q *arrivalQueue) push(a arrival) {
	q.added++
	a.order = q.added
	i := len(q.heap)
	q.heap = append(q.heap, a)
	for ; i > 0 && a.before(&q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	q.heap[i] = a
}

func (q *arrivalQueue) pop() arrival {
	h := q.heap
	first := h[0]
	// The last arrival, at n, is sifted down from the root to its place at i.
	n := len(h) - 1
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(&h[n]) {
			break
		}
		h[i] = h[child]
		i = child
	}
	h[i] = h[n]
	h[n].bytes = nil
	q.heap = h[:n]
	return first
}

// Buffers beyond these bounds are left to the garbage collector.
const (
	maxPooled     = 512
	maxPooledSize = 16 << 10
)

// A pool recycles the copies of what is sent.
type pool [][]byte

func (p *pool) clone(b []byte) []byte {
	var buf []byte
	if n := len(*p) - 1; n >= 0 {
		buf = (*p)[n]
		*p = (*p)[:n]
	}
	return append(buf, b...)
}

func (p *pool) release(b []byte) {
	if cap(b) > 0 && cap(b) <= maxPooledSize && len(*p) < maxPooled {
		*p = append(*p, b[:0])
	}
}
