package saver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

const (
	// MaxCallbacks bounds those that wait for the next commit.
	MaxCallbacks = 1 << 16
	// idleWriteEvery is how often a main value is written that has not changed. Its stamp then only renews the
	// absence, which must stay far below its cap.
	idleWriteEvery = 10 * time.Minute
	// commitSpacing keeps a fast disk and an eager game from spending the owner's goroutine on encoding.
	commitSpacing = 20 * time.Millisecond
	// The wait after a failed write doubles from the first to the last.
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// A Value is the state of one key at one moment. The saver keeps the bytes.
type Value struct {
	Key      *Key
	Bytes    []byte
	Timeline save.Timeline
}

// A Batch is everything that the owner holds, as of one moment. Only what has changed is written, in one transaction.
type Batch struct {
	// Main, if it has a key, comes first in every commit that writes anything, so that the commit can be undone by it.
	Main   Value
	Others []Value
	// ForceMain has the main value written even if nothing has changed.
	ForceMain bool
	Stamp     clock.WallMillis
	// Nonce returns bytes that make the commit's ID unique.
	Nonce func() []byte
}

// A pendingCommit is one whose outcome is not known yet. It never changes, so that the store can tell a repeat.
type pendingCommit struct {
	id        string
	stamp     clock.WallMillis
	values    []Value
	writes    []store.Write // without their values
	callbacks []func(error)

	backoff time.Duration
	retryAt clock.Instant // Never while the store has it
}

// Request asks for a commit soon. Done, if not nil, comes back in the event that tells of that commit's outcome. It
// reports false, and does nothing, if too many callbacks are waiting.
func (s *Saver) Request(done func(error)) bool {
	if done != nil {
		if len(s.callbacks) == MaxCallbacks {
			return false
		}
		s.callbacks = append(s.callbacks, done)
	}
	s.requested = true
	return true
}

// Requests returns how many callbacks wait for the next commit.
func (s *Saver) Requests() int { return len(s.callbacks) }

// CancelRequests removes and returns those callbacks, but for the first so many.
func (s *Saver) CancelRequests(keep int) []func(error) {
	cancelled := slices.Clone(s.callbacks[keep:])
	s.callbacks = s.callbacks[:keep]
	return cancelled
}

// Busy reports whether a commit is in flight.
func (s *Saver) Busy() bool { return s.pending != nil }

// Deadline returns when to call Retry if the saver is busy, and otherwise when to call Commit.
func (s *Saver) Deadline() clock.Instant {
	switch {
	case s.Busy():
		return s.pending.retryAt
	case s.requested:
		return s.notBefore
	}
	return s.dueAt
}

// Commit starts to write a batch, and must not be called while the saver is busy. One of Committed and Lost follows.
func (s *Saver) Commit(now clock.Instant, b Batch) {
	c := &pendingCommit{stamp: b.Stamp, values: s.changedValues(now, b), callbacks: s.callbacks}
	s.pending = c
	s.callbacks = nil
	s.requested = false
	s.dueAt = now.Add(s.options.Every)
	s.notBefore = now.Add(commitSpacing)
	if len(c.values) == 0 {
		c.retryAt = clock.Never
		s.inbox.push(func(now clock.Instant) (Event, bool) { return s.conclude(now, c, nil) })
		return
	}
	var revisions store.Revision
	for _, v := range c.values {
		c.writes = append(c.writes, store.Write{Key: v.Key.name, Expect: v.Key.revision})
		revisions += v.Key.revision
	}
	// The revisions keep two simulations with one seed and one store from looking like repeats of each other.
	c.id = fmt.Sprintf("%x-%d", b.Nonce(), revisions)
	s.attempt(c)
}

func (s *Saver) changedValues(now clock.Instant, b Batch) []Value {
	unchanged := func(v Value) bool { return bytes.Equal(v.Bytes, v.Key.stored) }
	values := slices.DeleteFunc(b.Others, unchanged)
	if b.Main.Key == nil {
		return values
	}
	if len(values) == 0 && !b.ForceMain && unchanged(b.Main) && now.Sub(s.mainWrittenAt) < idleWriteEvery {
		return nil
	}
	s.mainWrittenAt = now
	return slices.Insert(values, 0, b.Main)
}

// Retry repeats the commit in flight, if it has failed and its wait is over.
func (s *Saver) Retry(now clock.Instant) {
	if s.Busy() && now >= s.pending.retryAt {
		s.attempt(s.pending)
	}
}

// attempt leaves the checksums to the store's goroutine.
func (s *Saver) attempt(c *pendingCommit) {
	c.retryAt = clock.Never
	s.options.Go(func(ctx context.Context) {
		commit := store.Commit{ID: c.id, Writes: slices.Clone(c.writes)}
		for i, v := range c.values {
			commit.Writes[i].Value = v.Timeline.Save(c.stamp, v.Bytes)
		}
		err := s.options.Store.Commit(ctx, commit)
		s.report(func(now clock.Instant) (Event, bool) { return s.conclude(now, c, err) })
	})
}

func (s *Saver) conclude(now clock.Instant, c *pendingCommit, err error) (Event, bool) {
	switch {
	case s.pending != c:
		return Event{}, false
	case errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrInvalid):
		return s.lose(err), true
	case err != nil:
		c.backoff = min(max(2*c.backoff, firstRetry), lastRetry)
		c.retryAt = now.Add(c.backoff)
		return Event{Kind: Retrying, Err: fmt.Errorf("%w; trying again in %v", err, c.backoff)}, true
	}
	s.pending = nil
	for _, v := range c.values {
		v.Key.revision++
		v.Key.stored = v.Bytes
		v.Key.reservation.end(true)
	}
	return Event{Kind: Committed, Callbacks: c.callbacks, Written: len(c.values)}, true
}

func (s *Saver) lose(why error) Event { return Event{Kind: Lost, Err: why, Callbacks: s.Abandon()} }

// Abandon gives up the commit in flight, which the store may yet make, and the next. It returns the callbacks of both.
func (s *Saver) Abandon() []func(error) {
	callbacks := s.callbacks
	if s.Busy() {
		callbacks = append(s.pending.callbacks, callbacks...)
	}
	s.pending = nil
	s.callbacks = nil
	return callbacks
}
