package cluster

import (
	"context"
	"errors"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/store"
)

// A lockState is what this node knows of the lock on one key of the store. Node.mu guards it.
type lockState struct {
	// requests counts those that are waiting, granted or being released.
	requests int
	grant    *grant // nil unless one is granted
}

// A grant is a lock that this node has, under a lease and by the claim of that revision in the directory.
type grant struct {
	lease    *lease
	revision uint64
	// wanted is signalled when another request, on any node, waits for the lock.
	wanted chan struct{}
}

// Acquire queues behind this process's other requests for the key, and only then asks the cluster.
func (m member) Acquire(key string, h keylock.Holder) (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.enqueue(key, h, func(ctx context.Context, state *lockState, wanted chan struct{}) {
		m.keepLock(ctx, key, state, h, wanted)
	})
}

// enqueue calls use once the request is the first for its key on this node, unless it is released or refused before.
// When use returns, the key's claim is removed. The caller has Node.mu.
func (n *Node) enqueue(key string, h keylock.Holder, use func(ctx context.Context, state *lockState, wanted chan struct{})) (release func()) {
	state := n.locks[key]
	if state == nil {
		state = new(lockState)
		n.locks[key] = state
	}
	state.requests++
	ctx, release := context.WithCancel(context.Background())
	first := make(chan struct{}, 1)
	wanted := make(chan struct{}, 1)
	unlock := n.entryLocks.Acquire(lockKind+token(key), keylock.Holder{
		Granted: func() { notify(first) },
		Wanted:  func() { notify(wanted) },
		Lost:    h.Lost,
		// A released request stays in the queue until its claim has been removed, but has no player by then.
		InUse:  func() bool { return ctx.Err() == nil && h.InUse != nil && h.InUse() },
		Polite: h.Polite,
	})
	go func() {
		select {
		case <-ctx.Done():
		case <-first:
			use(ctx, state, wanted)
			// Even if use failed, a write whose answer was lost may have stored the claim.
			n.removeClaim(lockKind + token(key))
		}
		n.locked(func() {
			state.requests--
			if state.requests == 0 {
				delete(n.locks, key)
			}
			unlock()
		})
	}()
	return release
}

// keepLock gets the lock on a key, and tells its holder what becomes of it. It returns once the holder has released it.
func (n *Node) keepLock(ctx context.Context, key string, state *lockState, h keylock.Holder, wanted chan struct{}) {
	defer func() { <-ctx.Done() }()
	g := &grant{lease: n.latest(), wanted: wanted}
	if err := n.claimLock(ctx, key, g, h.Polite); err != nil {
		h.Lost(err)
		return
	}
	n.locked(func() { state.grant = g })
	defer n.locked(func() { state.grant = nil })
	h.Granted()
	for {
		select {
		case <-ctx.Done():
			return
		case <-wanted:
			h.Wanted()
		case <-g.lease.life.Done():
			h.Lost(context.Cause(g.lease.life))
			return
		}
	}
}

// claimLock writes this node's claim on a key, once the node that has it has given it up, or that node's lease has ended.
func (n *Node) claimLock(ctx context.Context, key string, g *grant, polite bool) error {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		var c claim
		var revision uint64
		err := retry(ctx, func() (err error) {
			c = claim{}
			if !g.lease.valid() {
				return final{clusterapi.ErrCutOff}
			}
			revision, _, err = n.directory.get(ctx, lockKind+token(key), &c)
			if err != nil {
				return err
			}
			free, err := n.mayReplace(ctx, c, g.lease)
			if !free {
				return err
			}
			// A claim that is already this node's is written again too. The new revision makes any delayed removal fail.
			g.revision, err = n.directory.put(ctx, lockKind+token(key), revision, claim{Lease: g.lease.id}, 0)
			return err
		})
		if err != nil || g.revision != 0 {
			return err
		}
		if polite && n.bus.call(ctx, c.Lease, want{Key: key, Polite: true}) == inUse {
			return keylock.ErrInUse
		}
		// A polite request asks for the key only on behalf of one that is not polite, and waits behind it on this node.
		if !polite || len(g.wanted) > 0 {
			n.bus.call(ctx, c.Lease, want{Key: key, Revision: revision})
		}
		n.waitForPeer(ctx, c.Lease, pause)
	}
}

// mayReplace reports whether l may write over a claim. If the claim is an ended lease's, it first fences that lease out.
func (n *Node) mayReplace(ctx context.Context, c claim, l *lease) (bool, error) {
	if c.Lease == "" || c.Lease == l.id {
		return true, nil
	}
	return n.fenceIfEnded(ctx, c.Lease)
}

// hearWant tells a lock's holder that another node wants it. A want for an earlier claim is ignored: the player has left
// and come back since.
func (n *Node) hearWant(w want) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch state := n.locks[w.Key]; {
	case state == nil:
		// Nobody here has the lock, so its claim was left behind. An empty request removes it.
		n.enqueue(w.Key, keylock.Holder{}, func(context.Context, *lockState, chan struct{}) {})
	case state.grant != nil && state.grant.revision == w.Revision:
		notify(state.grant.wanted)
	}
}

// A fencedStore makes each commit under the lease that its first key was granted to.
type fencedStore struct {
	*Store
	node *Node
}

func (s fencedStore) Commit(ctx context.Context, c store.Commit) error {
	var l *lease
	s.node.locked(func() {
		if len(c.Writes) > 0 {
			if state := s.node.locks[c.Writes[0].Key]; state != nil && state.grant != nil {
				l = state.grant.lease
			}
		}
	})
	err := errFenced
	if l != nil && l.valid() {
		err = s.commitUnder(ctx, l, c)
	}
	if errors.Is(err, errFenced) {
		s.node.locked(func() { s.node.stats.FencedCommits++ })
	}
	return err
}

func (s fencedStore) commitUnder(ctx context.Context, l *lease, c store.Commit) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.life, cancel)()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case lane := <-l.fence:
		defer func() { l.fence <- lane }()
		return s.commit(ctx, c, lane)
	}
}
