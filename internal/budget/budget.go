// Package budget puts one bound on all the bytes that a server has queued for its clients, wherever they wait.
package budget

import (
	"sync"
	"sync/atomic"
)

// A Pool is the bound. Once its shares add up to more, it sheds the largest until the rest fit. It is safe for
// concurrent use. A nil Pool has no bound.
type Pool struct {
	limit int64
	used  atomic.Int64
	shed  atomic.Uint64

	mu     sync.Mutex
	shares map[*Share]struct{}
}

// A Share is what one queue holds. Its methods are safe for concurrent use, and do nothing on a nil Share.
type Share struct {
	pool   *Pool
	onShed func()
	bytes  atomic.Int64 // ended once the share is closed or shed
}

const ended = -1

// NewPool returns a pool of so many bytes.
func NewPool(limit int) *Pool { return &Pool{limit: int64(limit), shares: map[*Share]struct{}{}} }

// Used returns the bytes of all shares.
func (p *Pool) Used() int { return int(p.used.Load()) }

// Shed counts the shares that have been shed.
func (p *Pool) Shed() uint64 { return p.shed.Load() }

// Open adds an empty share. If it is shed, onShed is called once, and must see to it that the queue is emptied soon.
// It is called from inside Set of any share, this one included, so it must neither block nor take a queue's lock.
func (p *Pool) Open(onShed func()) *Share {
	if p == nil {
		return nil
	}
	s := &Share{pool: p, onShed: onShed}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shares[s] = struct{}{}
	return s
}

// Set says how many bytes the queue holds now. It reports false once the share has been shed or closed.
func (s *Share) Set(bytes int) (ok bool) {
	if s == nil {
		return true
	}
	for {
		was := s.bytes.Load()
		if was == ended || was == int64(bytes) {
			return was != ended
		}
		if !s.bytes.CompareAndSwap(was, int64(bytes)) {
			continue
		}
		if s.pool.used.Add(int64(bytes)-was) > s.pool.limit {
			s.pool.shedLargest()
		}
		return s.bytes.Load() != ended
	}
}

// Close gives the share's bytes back. It may be called more than once.
func (s *Share) Close() {
	if s == nil {
		return
	}
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.end()
}

// end is called under the pool's lock.
func (s *Share) end() {
	if was := s.bytes.Swap(ended); was != ended {
		s.pool.used.Add(-was)
	}
	delete(s.pool.shares, s)
}

func (p *Pool) shedLargest() {
	for s := p.takeLargest(); s != nil; s = p.takeLargest() {
		p.shed.Add(1)
		s.onShed()
	}
}

// takeLargest ends the largest share and returns it, unless the shares fit.
func (p *Pool) takeLargest() (largest *Share) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.used.Load() <= p.limit {
		return nil
	}
	var most int64
	for s := range p.shares {
		if bytes := s.bytes.Load(); bytes > most {
			largest, most = s, bytes
		}
	}
	if largest != nil {
		largest.end()
	}
	return largest
}
