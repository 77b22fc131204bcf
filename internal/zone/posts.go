package zone

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
)

// ErrEnded is the error of posting to a zone that has ended, or has begun to close.
var ErrEnded = errors.New("the zone has ended")

// Posts are the functions that wait for one zone's goroutine. A zone that closes first runs all that were accepted, so
// only one that fails leaves any unrun. The methods are safe for concurrent use.
type Posts struct {
	wake func()

	mu      sync.Mutex
	waiting order.Queue[func()]
	closed  bool
}

// NewPosts returns an empty queue. For each call of wake, which must not block, the driver calls [Zone.RunPosted].
func NewPosts(wake func()) *Posts { return &Posts{wake: wake} }

// Add queues a function, or returns [ErrEnded].
func (p *Posts) Add(f func()) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return ErrEnded
	}
	p.waiting.Push(f)
	p.wake()
	return nil
}

// Discard refuses all further functions, and returns how many will now never run.
func (p *Posts) Discard() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	unrun := p.waiting.Len()
	p.waiting = order.Queue[func()]{}
	return unrun
}

// close refuses all further functions, and reports whether any are waiting.
func (p *Posts) close() (waiting bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	return p.waiting.Len() > 0
}

// take returns the oldest function, or nil.
func (p *Posts) take() func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting.Len() == 0 {
		return nil
	}
	return p.waiting.Pop()
}

// Post has the zone run f between two ticks. It is safe for concurrent use.
func (z *Zone) Post(f func()) error { return z.env.host.Posts.Add(f) }

// RunPosted runs the oldest function that has been posted.
func (z *Zone) RunPosted(now clock.Instant) { z.Run(now, z.runOldestPost) }

// runOldestPost has what the function changes saved, even in a new world that no player has joined yet.
func (z *Zone) runOldestPost() {
	f := z.env.host.Posts.take()
	if f == nil {
		return
	}
	z.env.noteProgress()
	z.storage.establish()
	f()
}

// discardPosts reports the functions that a zone which has failed will never run.
func (z *Zone) discardPosts() {
	unrun := z.env.host.Posts.Discard()
	if unrun > 0 {
		z.env.notify(PostsDropped, fmt.Sprint(unrun))
	}
}
