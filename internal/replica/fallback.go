package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	// basePatience is how long WebTransport may go unanswered: eight pings. The time that its dial took is added, up to
	// as much again, since that grows with the round trip.
	basePatience = 2 * time.Second
	// probation is how long a connection that replaced a silent one must work for WebTransport to be trusted again.
	probation = 10 * time.Second
)

// A fallback decides when to give up WebTransport for WebSocket. It notices a connection that is open and carries
// nothing: the welcome shows that the stream works both ways, and a pong that datagrams do. The zero value watches nothing.
//
// Silence alone may be an outage, so the connection is kept, and a spare is dialled beside it. The spare takes over only
// if it opens while the silence lasts.
type fallback struct {
	watching bool
	patience time.Duration
	openedAt clock.Instant
	isSpare  bool // the connection replaced a silent one

	askedAt clock.Instant // when the oldest hello or ping that has no answer left, or Never
	retryAt clock.Instant // no spare is dialled before this
	proven  bool          // a pong has come
	outage  bool          // a spare has failed in this silence
}

// newFallback watches a connection whose hello leaves now.
func newFallback(now clock.Instant, dialTook time.Duration, isSpare bool) fallback {
	return fallback{watching: true, patience: basePatience + min(dialTook, basePatience), openedAt: now, isSpare: isSpare, askedAt: now}
}

func (f *fallback) pinged(now clock.Instant) { f.askedAt = min(f.askedAt, now) }

// answered notes that the server has the hello.
func (f *fallback) answered() {
	f.askedAt = clock.Never
	f.outage = false
}

func (f *fallback) ponged() {
	f.answered()
	f.proven = true
}

func (f *fallback) spareFailed(now clock.Instant) {
	f.retryAt = now.Add(basePatience / 2)
	f.outage = true
}

// silentAt returns when the connection counts as silent, unless an answer comes first.
func (f *fallback) silentAt() clock.Instant {
	if !f.watching || f.askedAt == clock.Never {
		return clock.Never
	}
	return f.askedAt.Add(f.patience)
}

// spareAt returns when to dial a spare.
func (f *fallback) spareAt() clock.Instant { return max(f.silentAt(), f.retryAt) }

// blamesTransport reports whether the next connection should be a WebSocket. WebTransport gets another chance if it
// has worked, or if nothing else got through either.
func (f *fallback) blamesTransport() bool {
	switch {
	case !f.watching:
		return false
	case !f.proven:
		return f.isSpare || !f.outage
	default:
		return f.isSpare && !f.outage && f.askedAt < f.openedAt.Add(probation)
	}
}
