package saver

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/store"
)

// A Key is one key of the store, from asking for its lock to releasing it.
type Key struct {
	name    string
	unlock  func() // nil once released
	granted bool
	unused  atomic.Bool

	revision store.Revision
	stored   []byte

	reservation reservation
}

// LockOptions say how a key is taken.
type LockOptions struct {
	// Polite is as in [keylock.Holder].
	Polite bool
	// Reserve, if set, is asked off the owner's goroutine for room in the store, should the key hold nothing. Unless it
	// refuses, end is called once: when the key is first written, or else when it is released.
	Reserve func(context.Context) (end func(used bool), err error)
}

// Lock asks for a key's lock, and then reads it. One of Loaded, Unreadable and Refused follows. Whichever it is, the
// key must be released.
func (s *Saver) Lock(name string, o LockOptions) *Key {
	k := &Key{name: name}
	k.unlock = s.options.Locks.Acquire(name, keylock.Holder{
		Polite: o.Polite,
		InUse:  func() bool { return !k.unused.Load() },
		Granted: func() {
			s.reportOn(k, func() (Event, bool) {
				if !k.granted {
					k.granted = true
					s.options.Go(func(ctx context.Context) { s.read(ctx, k, o) })
				}
				return Event{}, false
			})
		},
		Wanted: func() {
			s.reportOn(k, func() (Event, bool) { return Event{Kind: Wanted, Key: k}, true })
		},
		Lost: func(err error) {
			s.reportOn(k, func() (Event, bool) {
				if k.granted {
					return s.lose(fmt.Errorf("lost the lock on %q: %w", name, err)), true
				}
				return Event{Kind: Unreadable, Key: k, Err: err}, true
			})
		},
	})
	return k
}

// reportOn is report for what is of no interest once a key has been released.
func (s *Saver) reportOn(k *Key, result func() (Event, bool)) {
	s.report(func(clock.Instant) (Event, bool) {
		if k.Released() {
			return Event{}, false
		}
		return result()
	})
}

// read runs off the owner's goroutine.
func (s *Saver) read(ctx context.Context, k *Key, o LockOptions) {
	record, err := s.options.Store.Load(ctx, k.name)
	event := Event{Kind: Loaded, Key: k, Value: record.Value}
	if err != nil {
		event = Event{Kind: Unreadable, Key: k, Err: err}
	} else if len(record.Value) == 0 && o.Reserve != nil {
		if err := k.reservation.begin(ctx, o.Reserve); err != nil {
			event = Event{Kind: Refused, Key: k, Err: err}
		}
	}
	s.reportOn(k, func() (Event, bool) {
		k.revision = record.Revision
		return event, true
	})
}

// Name returns the key's name in the store.
func (k *Key) Name() string { return k.name }

// Stored returns the bytes that were last committed, or given to SetStored.
func (k *Key) Stored() []byte { return k.stored }

// SetStored says which bytes stand for what the store holds, so that a batch with the same ones writes nothing.
func (k *Key) SetStored(b []byte) { k.stored = b }

// MarkUnused says that the key is held only for its last commit, so a polite lock of it may wait.
func (k *Key) MarkUnused() { k.unused.Store(true) }

// Release gives the key up. It may be called more than once.
func (k *Key) Release() {
	if k.unlock != nil {
		k.unlock()
		k.unlock = nil
		k.reservation.end(false)
	}
}

// Released reports whether Release has been called.
func (k *Key) Released() bool { return k.unlock == nil }

// A reservation is room in the store for a key that holds nothing yet. The key may be released while it is being made.
type reservation struct {
	mu     sync.Mutex
	finish func(used bool)
	ended  bool
}

func (r *reservation) begin(ctx context.Context, reserve func(context.Context) (func(bool), error)) error {
	finish, err := reserve(ctx)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		finish(false)
	} else {
		r.finish = finish
	}
	return nil
}

func (r *reservation) end(used bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finish != nil {
		r.finish(used)
	}
	r.finish = nil
	r.ended = true
}
