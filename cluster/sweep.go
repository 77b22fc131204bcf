package cluster

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// keepSwept removes the claims of ended leases. They stand in nobody's way, but a room's would stay for ever.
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

func (n *Node) sweep(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bucket, err := n.bus.js.KeyValue(ctx, n.directory.bucket)
	if err != nil {
		return err
	}
	watcher, err := bucket.WatchFiltered(ctx, []string{zoneKind + "*", holdKind + "*"}, jetstream.IgnoreDeletes())
	if err != nil {
		return err
	}
	// The watcher waits for its reader, even once it has been stopped.
	defer func() {
		cancel()
		for range watcher.Updates() {
		}
	}()
	for entry := range watcher.Updates() {
		if entry == nil {
			return nil
		}
		var c claim
		if json.Unmarshal(entry.Value(), &c) != nil || c.Offered || c.Lease == n.latest().id {
			continue
		}
		over, err := n.ended(ctx, c.Lease)
		if over {
			err = n.directory.remove(ctx, entry.Key(), entry.Revision())
		}
		if err != nil && !errors.Is(err, errChanged) {
			return err
		}
	}
	return errors.New("the listing of claims broke off")
}

// disown removes a claim if it is this node's. The caller has the key's turn, and nothing here uses the claim.
func (n *Node) disown(key string) {
	l := n.latest()
	// A claim that stays goes when it is next wanted, or with its lease.
	_ = retry(l.life, func() error {
		var c claim
		revision, _, err := n.directory.get(l.life, key, &c)
		if err != nil || c.Lease != l.id || c.Offered {
			return err
		}
		return n.directory.remove(l.life, key, revision)
	})
}
