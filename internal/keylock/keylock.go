// Package keylock locks the keys of the store, so that only one run of one zone has a saved zone or a profile at a time.
package keylock

import (
	"errors"
	"slices"
	"sync"
)

// A Table has a lock for each key of the store. [Local] serves one process, and a cluster has its own for all its nodes.
// The locks only prevent conflicts. If one fails, the store's revisions still keep a save from being overwritten.
type Table interface {
	// Acquire requests the lock on a key, and does not block. Release gives it up, or withdraws a request that is still
	// waiting. It does not block either, and is called exactly once, after Lost too.
	Acquire(key string, h Holder) (release func())
}

// A Holder hears what becomes of a request for a lock. Its functions do not block or call the table, and may be called from any
// goroutine: inside Acquire, more than once, and after release.
type Holder struct {
	// Granted says that the key is the holder's. Whoever had it before has made its last commit.
	Granted func()
	// Wanted says, after Granted, that another request is waiting. A zone then releases a profile, but never its own key.
	Wanted func()
	// Lost says that the request has failed, or that the key is no longer the holder's.
	Lost func(error)

	// InUse reports whether a player has the key, or is about to. Nil means never.
	InUse func() bool
	// Polite says that the request must not take the key from a player. It causes no Wanted, and is Lost with
	// [ErrInUse] if a request ahead of it is in use, when it is made or when the key changes hands. Otherwise it waits
	// its turn.
	Polite bool
}

// ErrInUse ends a polite request.
var ErrInUse = errors.New("the key is in use")

func (h *Holder) inUse() bool { return h.InUse != nil && h.InUse() }

func (h *Holder) insists() bool { return !h.Polite }

// Local is a [Table] for one process. Requests are granted in order, and a grant is never lost. The zero Local is
// ready, and is safe for concurrent use.
type Local struct {
	mu     sync.Mutex
	queues map[string][]*Holder // by key; the first in each queue has the lock
}

// Acquire implements [Table].
func (l *Local) Acquire(key string, h Holder) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues == nil {
		l.queues = map[string][]*Holder{}
	}
	if h.Polite && slices.ContainsFunc(l.queues[key], (*Holder).inUse) {
		h.Lost(ErrInUse)
		return func() {}
	}
	queue := append(l.queues[key], &h)
	l.queues[key] = queue
	if len(queue) == 1 {
		h.Granted()
	} else if h.insists() {
		queue[0].Wanted()
	}
	return func() { l.release(key, &h) }
}

// InUse reports whether any request on a key is in use, granted or not.
func (l *Local) InUse(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.queues[key], (*Holder).inUse)
}

func (l *Local) release(key string, h *Holder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.queues[key], h)
	if i < 0 {
		return // it was refused while it waited
	}
	queue := slices.Delete(l.queues[key], i, i+1)
	if len(queue) == 0 {
		delete(l.queues, key)
		return
	}
	if i == 0 {
		queue[0].Granted()
		queue = refusePolite(queue)
		if slices.ContainsFunc(queue[1:], (*Holder).insists) {
			queue[0].Wanted()
		}
	}
	l.queues[key] = queue
}

// refusePolite ends each polite request that is behind one in use, and returns the rest.
func refusePolite(queue []*Holder) (rest []*Holder) {
	inUse := false
	for _, h := range queue {
		if inUse && h.Polite {
			h.Lost(ErrInUse)
			continue
		}
		inUse = inUse || h.inUse()
		rest = append(rest, h)
	}
	return rest
}
