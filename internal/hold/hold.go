// Package hold says who has a zone or a profile, so that one run of one zone has it at a time.
package hold

import (
	"slices"
	"sync"
)

// A Table hands out keys, which are those of the store. [Local] serves one process; a cluster supplies leases.
// A table only keeps holders out of each other's way: it is the store's revisions that keep a save safe.
type Table interface {
	// Claim asks for a key, and does not block. Release gives the key up, or withdraws a claim that is still
	// waiting. It does not block either, and is called exactly once, after Lost too.
	Claim(key string, h Holder) (release func())
}

// A Holder hears what becomes of a claim. Its functions do not block or call the table, and may be called from any
// goroutine: inside Claim, more than once, and after release.
type Holder struct {
	// Granted says that the key is the holder's. Whoever had it before has made its last commit.
	Granted func()
	// Wanted says, after Granted, that another claim is waiting. A zone then lets a profile go, but never itself.
	Wanted func()
	// Lost says that the claim has failed, or that the key is no longer the holder's.
	Lost func(error)
}

// Local is a [Table] for one process. Claims are granted in order, and never lost. The zero Local is ready, and is
// safe for concurrent use.
type Local struct {
	mu     sync.Mutex
	queues map[string][]*Holder // the first of each has the key
}

// Claim implements [Table].
func (l *Local) Claim(key string, h Holder) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queues == nil {
		l.queues = map[string][]*Holder{}
	}
	queue := append(l.queues[key], &h)
	if l.queues[key] = queue; len(queue) == 1 {
		h.Granted()
	} else {
		queue[0].Wanted()
	}
	return func() { l.release(key, &h) }
}

func (l *Local) release(key string, h *Holder) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.queues[key], h)
	queue := slices.Delete(l.queues[key], i, i+1)
	if len(queue) == 0 {
		delete(l.queues, key)
		return
	}
	if l.queues[key] = queue; i == 0 {
		queue[0].Granted()
		if len(queue) > 1 {
			queue[0].Wanted()
		}
	}
}
