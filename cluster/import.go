package cluster

import (
	"bytes"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-netcode/tactus/store"
)

// importers is how many keys are copied at once, so that they share the disk's syncs.
const importers = 16

// Import copies the newest save of each key in another store, and returns how many there are. Run it before any node
// starts. If it is interrupted, run it again.
//
// It overwrites nothing: if the cluster has a different save under one of the keys, it fails before it writes any.
func (s *Store) Import(ctx context.Context, from store.Store) (saves int, err error) {
	keys, err := from.Keys(ctx, "")
	if err != nil {
		return 0, err
	}
	taken, err := s.Keys(ctx, "")
	if err != nil {
		return 0, err
	}
	missing := map[string]bool{}
	for _, key := range keys {
		missing[key] = true
	}
	for _, key := range taken {
		if missing[key] {
			if err := s.compare(ctx, from, key); err != nil {
				return 0, err
			}
			delete(missing, key)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(importers)
	for key := range missing {
		group.Go(func() error {
			r, err := from.Load(ctx, key)
			if err != nil {
				return err
			}
			return s.Commit(ctx, store.NewCommit(store.Write{Key: key, Value: r.Value}))
		})
	}
	if err := group.Wait(); err != nil {
		return 0, fmt.Errorf("cluster: the copy is not complete, so run it again before any node starts: %w", err)
	}
	return len(keys), nil
}

func (s *Store) compare(ctx context.Context, from store.Store, key string) error {
	ours, err := s.Load(ctx, key)
	if err != nil {
		return err
	}
	theirs, err := from.Load(ctx, key)
	if err == nil && !bytes.Equal(ours.Value, theirs.Value) {
		err = fmt.Errorf("cluster: %q already has a different save in the cluster, so nothing was copied", key)
	}
	return err
}
