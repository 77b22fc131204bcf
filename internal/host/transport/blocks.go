package transport

import "sync"

const (
	// smallBlock holds a datagram, or a small snapshot, which is all that most connections ever queue.
	smallBlock = 2 << 10
	// largeBlock is also how much of a stream is written at once, so that a slow link shows progress.
	largeBlock = 16 << 10
)

var (
	smallBlocks = sync.Pool{New: func() any { return &block{bytes: make([]byte, 0, smallBlock)} }}
	largeBlocks = sync.Pool{New: func() any { return &block{bytes: make([]byte, 0, largeBlock)} }}
)

type block struct {
	bytes []byte
	taken int
	next  *block
}

// blocks is a queue of bytes. Its memory follows what it holds, where one buffer would keep the size of its peak.
type blocks struct {
	first, last *block
	size        int // the bytes that wait
	memory      int // the capacity of the blocks that they wait in
}

// add appends head and body. If together they fit a small block, they are not split between two.
func (q *blocks) add(head, body []byte) {
	size := len(head) + len(body)
	q.size += size
	if size > 0 && q.room() < min(size, smallBlock) {
		q.grow()
	}
	q.write(head)
	q.write(body)
}

func (q *blocks) write(b []byte) {
	for len(b) > 0 {
		if q.room() == 0 {
			q.grow()
		}
		n := min(len(b), q.room())
		q.last.bytes = append(q.last.bytes, b[:n]...)
		b = b[n:]
	}
}

func (q *blocks) room() int {
	if q.last == nil {
		return 0
	}
	return cap(q.last.bytes) - len(q.last.bytes)
}

func (q *blocks) grow() {
	added := poolFor(q.size).Get().(*block)
	if q.last == nil {
		q.first = added
	} else {
		q.last.next = added
	}
	q.last = added
	q.memory += cap(added.bytes)
}

func poolFor(size int) *sync.Pool {
	if size <= smallBlock {
		return &smallBlocks
	}
	return &largeBlocks
}

// front returns some leading bytes of a queue that is not empty. Nothing changes them until they are taken.
func (q *blocks) front() []byte { return q.first.bytes[q.first.taken:] }

// take removes n bytes of the front.
func (q *blocks) take(n int) {
	first := q.first
	first.taken += n
	q.size -= n
	if first.taken < len(first.bytes) {
		return
	}
	q.first = first.next
	if q.first == nil {
		q.last = nil
	}
	q.memory -= cap(first.bytes)
	*first = block{bytes: first.bytes[:0]}
	poolFor(cap(first.bytes)).Put(first)
}

// discard empties the queue. The first block may be in the middle of a write, so no block goes back to the pool.
func (q *blocks) discard() {
	if q.first != nil {
		q.first.next = nil
	}
	*q = blocks{}
}
