package cluster

import (
	"context"
	"encoding/json"
	"errors"
)

// keepSwept removes the claims of ended leases. A new owner would write over one, but a room gets no new owner, so its
// claim would stay for ever.
func (n *Node) keepSwept() {
	for {
		select {
		case <-n.life.Done():
			return
		case <-n.sweepNow:
		}
		if err := retry(n.life, func() error { return n.sweep(n.life) }); err != nil && n.life.Err() == nil {
			n.log.Warn("cannot clear the claims of nodes that have gone", "error", err)
		}
	}
}

// sweep does not use the bucket's watcher, which never closes its channel if its context ends while it starts.
func (n *Node) sweep(ctx context.Context) error {
	return n.directory.scan(ctx, []string{zoneKind + "*", lockKind + "*"}, func(key string, revision uint64, value []byte) error {
		var c claim
		if json.Unmarshal(value, &c) != nil || c.Offered || c.Lease == n.latest().id {
			return nil
		}
		over, err := n.fenceIfEnded(ctx, c.Lease)
		if over {
			err = n.directory.remove(ctx, key, revision)
		}
		if errors.Is(err, errChanged) {
			return nil
		}
		return err
	})
}

// removeClaim removes a claim if it is this node's. The caller has locked its entry, and nothing here uses the claim.
func (n *Node) removeClaim(key string) {
	l := n.latest()
	// If this fails, the claim is removed when another node next wants it, or when the lease ends.
	_ = retry(l.life, func() error {
		var c claim
		revision, _, err := n.directory.get(l.life, key, &c)
		if err != nil || c.Lease != l.id || c.Offered {
			return err
		}
		return n.directory.remove(l.life, key, revision)
	})
}
