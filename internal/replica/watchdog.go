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

// A watchdog notices a WebTransport connection that is open and does not carry. The welcome shows that the stream works
// both ways, and a pong that datagrams do. The zero value watches nothing.
//
// Silence alone may be an outage, so the connection is kept, and a spare is dialled beside it. The spare takes over only
// if it opens while the silence lasts.
type watchdog struct {
	watching bool
	patience time.Duration
	openedAt clock.Instant
	isSpare  bool // the connection replaced a silent one

	askedAt clock.Instant // when the oldest hello or ping that has no answer left, or Never
	retryAt clock.Instant // no spare is dialled before this
	proven  bool          // a pong has come
	outage  bool          // a spare has failed in this silence
}

// newWatchdog watches a connection whose hello leaves now.
func newWatchdog(now clock.Instant, dialTook time.Duration, isSpare bool) watchdog {
	return watchdog{watching: true, patience: basePatience + min(dialTook, basePatience), openedAt: now, isSpare: isSpare, askedAt: now}
}

func (d *watchdog) pinged(now clock.Instant) { d.askedAt = min(d.askedAt, now) }

// answered notes that the server has the hello.
func (d *watchdog) answered() {
	d.askedAt = clock.Never
	d.outage = false
}

func (d *watchdog) ponged() {
	d.answered()
	d.proven = true
}

func (d *watchdog) spareFailed(now clock.Instant) {
	d.retryAt = now.Add(basePatience / 2)
	d.outage = true
}

// silentAt returns when the connection counts as silent, unless an answer comes first.
func (d *watchdog) silentAt() clock.Instant {
	if !d.watching || d.askedAt == clock.Never {
		return clock.Never
	}
	return d.askedAt.Add(d.patience)
}

// spareAt returns when to dial a spare.
func (d *watchdog) spareAt() clock.Instant { return max(d.silentAt(), d.retryAt) }

// blamesTransport reports whether the next connection should be a WebSocket. WebTransport gets another chance if it
// has worked, or if nothing else got through either.
func (d *watchdog) blamesTransport() bool {
	switch {
	case !d.watching:
		return false
	case !d.proven:
		return d.isSpare || !d.outage
	default:
		return d.isSpare && !d.outage && d.askedAt < d.openedAt.Add(probation)
	}
}
