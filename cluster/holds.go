package cluster

import (
	"context"
	"errors"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/store"
)

// A holding is this node's interest in one key of the store. The node's lock guards it.
type holding struct {
	// claims counts those that are waiting, granted or being given up.
	claims int
	grant  *grant // nil unless one is granted
}

type grant struct {
	lease    *lease
	revision uint64
	wanted   chan struct{}
}

// Acquire queues behind this process's other claims, and only then asks the cluster.
func (m member) Acquire(key string, h keylock.Holder) (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.queue(key, h, func(ctx context.Context, at *holding, wanted chan struct{}) { m.hold(ctx, key, at, h, wanted) })
}

// queue calls use once it is the key's turn, unless h is released or refused before. It is called under the node's lock.
func (n *Node) queue(key string, h keylock.Holder, use func(ctx context.Context, at *holding, wanted chan struct{})) (release func()) {
	at := n.holds[key]
	if at == nil {
		at = new(holding)
		n.holds[key] = at
	}
	at.claims++
	ctx, release := context.WithCancel(context.Background())
	turn, wanted := make(chan struct{}, 1), make(chan struct{}, 1)
	done := n.turns.Acquire(holdKind+token(key), keylock.Holder{
		Granted: func() { request(turn) },
		Wanted:  func() { request(wanted) },
		Lost:    h.Lost,
		// A claim that has been released keeps its turn until the directory is clear of it, but has no player.
		InUse:  func() bool { return ctx.Err() == nil && h.InUse != nil && h.InUse() },
		Polite: h.Polite,
	})
	go func() {
		select {
		case <-ctx.Done():
		case <-turn:
			use(ctx, at, wanted)
			// A write whose answer was lost may have made the claim all the same.
			n.disown(holdKind + token(key))
		}
		n.locked(func() {
			at.claims--
			if at.claims == 0 {
				delete(n.holds, key)
			}
			done()
		})
	}()
	return release
}

// hold takes a key, and tells its holder what becomes of it. It returns once the holder has released it.
func (n *Node) hold(ctx context.Context, key string, at *holding, h keylock.Holder, wanted chan struct{}) {
	defer func() { <-ctx.Done() }()
	g := &grant{lease: n.latest(), wanted: wanted}
	if err := n.take(ctx, key, g, h.Polite); err != nil {
		h.Lost(err)
		return
	}
	n.locked(func() { at.grant = g })
	defer n.locked(func() { at.grant = nil })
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

// take writes the claim once its holder has given it up, or that holder's lease has ended.
func (n *Node) take(ctx context.Context, key string, g *grant, polite bool) error {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		var c claim
		var revision uint64
		err := retry(ctx, func() (err error) {
			c = (claim{})
			if !g.lease.stands() {
				return final{clusterapi.ErrCutOff}
			}
			if revision, _, err = n.directory.get(ctx, holdKind+token(key), &c); err != nil {
				return err
			}
			if free, err := n.free(ctx, c, g.lease); !free {
				return err
			}
			// Even a claim that is already this node's is written again, so that no late removal of it succeeds.
			g.revision, err = n.directory.put(ctx, holdKind+token(key), revision, claim{Lease: g.lease.id}, 0)
			return err
		})
		if err != nil || g.revision != 0 {
			return err
		}
		if polite && n.bus.call(ctx, c.Lease, want{Key: key, Polite: true}) == inUse {
			return keylock.ErrInUse
		}
		// A polite claim passes on the want of one that waits behind it on this node.
		if !polite || len(g.wanted) > 0 {
			n.bus.call(ctx, c.Lease, want{Key: key, Revision: revision})
		}
		n.await(ctx, c.Lease, pause)
	}
}

// free reports whether l may write over a claim.
func (n *Node) free(ctx context.Context, c claim, l *lease) (bool, error) {
	if c.Lease == "" || c.Lease == l.id {
		return true, nil
	}
	return n.ended(ctx, c.Lease)
}

// hearWant ignores a want for an earlier claim: the player has left and come back since.
func (n *Node) hearWant(w want) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch at := n.holds[w.Key]; {
	case at == nil:
		n.queue(w.Key, keylock.Holder{}, func(context.Context, *holding, chan struct{}) {})
	case at.grant != nil && at.grant.revision == w.Revision:
		request(at.grant.wanted)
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
			if at := s.node.holds[c.Writes[0].Key]; at != nil && at.grant != nil {
				l = at.grant.lease
			}
		}
	})
	err := errFenced
	if l != nil && l.stands() {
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
