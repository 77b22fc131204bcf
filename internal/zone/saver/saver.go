// Package saver locks, loads and commits the keys of a store for one zone, without ever making that zone wait.
//
// It knows keys and bytes, and nothing of what they mean. Its owner asks for keys, hands over their new bytes when a
// commit is due, and polls for what has been loaded, committed or lost.
package saver

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/store"
)

// DefaultEvery is the time between commits unless the options give another.
const DefaultEvery = 30 * time.Second

// Options are what a saver works with.
type Options struct {
	Store store.Store
	Locks keylock.Table
	// Every is the time between commits that nobody has asked for.
	Every time.Duration
	// Go runs a call of the store off the owner's goroutine.
	Go func(work func(context.Context))
	// Wake asks the owner to poll soon. It is called from any goroutine, and must not block.
	Wake func()
}

// A Saver has at most one commit in flight. Whatever is asked for meanwhile shares the next. It is not safe for
// concurrent use: the store and the locks answer through an inbox.
type Saver struct {
	options Options
	inbox   inbox

	pending   *pendingCommit
	callbacks []func(error) // for the next commit
	requested bool          // for a commit before the interval is up
	dueAt     clock.Instant // when it is up
	notBefore clock.Instant
	// mainWrittenAt is when the main value was last part of a commit.
	mainWrittenAt clock.Instant
}

// New returns a saver that holds no key.
func New(o Options, now clock.Instant) *Saver {
	o.Every = cmp.Or(max(o.Every, 0), DefaultEvery)
	return &Saver{options: o, dueAt: now.Add(o.Every), notBefore: now}
}

// An Event is something that the owner must act on.
type Event struct {
	Kind EventKind
	// Key is set for Loaded, Unreadable, Refused and Wanted.
	Key *Key
	// Value is what Loaded found. It is empty for a key that holds nothing.
	Value []byte
	// Written is how many keys Committed wrote. It is zero if nothing had changed.
	Written int
	Err     error
	// Callbacks are the owner's to call, for Committed and Lost.
	Callbacks []func(error)
}

// An EventKind says what has happened.
type EventKind int

// The kinds of event.
const (
	// Loaded says that a key is locked, and has been read.
	Loaded EventKind = iota
	// Unreadable says that a key could not be locked or read. The error may be [keylock.ErrInUse].
	Unreadable
	// Refused says that a key holds nothing, and that its Reserve has refused.
	Refused
	// Wanted says that someone else is waiting for a key.
	Wanted
	// Committed says that the last batch is durable.
	Committed
	// Retrying says that a write has failed, and will be repeated.
	Retrying
	// Lost says that someone else has a key, or that the store will never take the batch. Nothing may be committed after it.
	Lost
)

// Poll returns the next event, if there is one.
func (s *Saver) Poll(now clock.Instant) (Event, bool) {
	for {
		result, ok := s.inbox.pop()
		if !ok {
			return Event{}, false
		}
		event, ok := result(now)
		if ok {
			return event, true
		}
	}
}

// report has Poll call result. It is safe for concurrent use.
func (s *Saver) report(r result) {
	s.inbox.push(r)
	s.options.Wake()
}

// A result is an answer of the store or the locks. It runs on the owner's goroutine, and may find that it is out of date.
type result func(now clock.Instant) (e Event, ok bool)

type inbox struct {
	mu      sync.Mutex
	results order.Queue[result]
}

func (in *inbox) push(r result) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.results.Push(r)
}

func (in *inbox) pop() (result, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.results.Len() == 0 {
		return nil, false
	}
	return in.results.Pop(), true
}
