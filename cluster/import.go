package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/store"
)

const (
	// importers is how many keys are copied at once, so that they share the disk's syncs.
	importers = 16
	// importSubject is in the stream of saves. Its newest message is not empty while a copy is incomplete.
	importSubject = "import"
)

// Import copies the newest save of each key in another store, and returns how many there are. It refuses while a node
// runs. If it is interrupted, no node starts until it has been run again.
//
// It overwrites nothing, and mixes no games: it fails before it writes anything if the cluster is another game's, or
// has a different save under one of the keys.
func (s *Store) Import(ctx context.Context, from store.Store) (saves int, err error) {
	running, err := s.InUse(ctx, storekey.Game)
	if err != nil {
		return 0, err
	}
	if running {
		return 0, errors.New("cluster: a node is running, so nothing was copied: stop every node first")
	}
	keys, err := from.Keys(ctx, "")
	if err != nil {
		return 0, err
	}
	taken, err := s.Keys(ctx, "")
	if err != nil {
		return 0, err
	}
	game, err := s.sharedGame(ctx, from, keys, taken)
	if err != nil {
		return 0, err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == storekey.Game })
	var missing []string
	for _, key := range keys {
		if !hasKey(taken, key) {
			missing = append(missing, key)
			continue
		}
		value, err := s.sharedValue(ctx, from, key)
		if err != nil {
			return 0, err
		}
		if len(value) > 0 {
			saves++
		}
	}
	copied, err := s.copyAll(ctx, from, game, missing)
	if err != nil {
		return 0, fmt.Errorf("cluster: the copy is not complete, so run it again: %w", err)
	}
	return saves + copied, nil
}

func hasKey(sorted []string, key string) bool {
	_, found := slices.BinarySearch(sorted, key)
	return found
}

// sharedGame returns the name of from's game, if it has one. It fails if the cluster may be another game's.
func (s *Store) sharedGame(ctx context.Context, from store.Store, keys, taken []string) (string, error) {
	ours, theirs, err := s.loadBoth(ctx, from, storekey.Game)
	if err != nil {
		return "", err
	}
	if len(ours) > 0 && len(theirs) > 0 {
		if !bytes.Equal(ours, theirs) {
			return "", fmt.Errorf("cluster: the saves are those of the game %.64q, and the cluster belongs to %.64q, so nothing was copied",
				theirs, ours)
		}
		return string(theirs), nil
	}
	// With no name to go by, the cluster may hold only what an interrupted copy has left there.
	for _, key := range taken {
		if key != storekey.Game && !hasKey(keys, key) || key == storekey.Game && len(ours) > 0 {
			return "", fmt.Errorf("cluster: the cluster already has %q, and may be another game's, so nothing was copied: "+
				"run the game's server once on each side, which names its game there", key)
		}
	}
	return string(theirs), nil
}

// sharedValue returns the value of a key that both stores have. It fails if they differ.
func (s *Store) sharedValue(ctx context.Context, from store.Store, key string) ([]byte, error) {
	ours, theirs, err := s.loadBoth(ctx, from, key)
	if err == nil && !bytes.Equal(ours, theirs) {
		err = fmt.Errorf("cluster: %q already has a different save in the cluster, so nothing was copied", key)
	}
	return ours, err
}

func (s *Store) loadBoth(ctx context.Context, from store.Store, key string) (ours, theirs []byte, err error) {
	our, ourErr := s.Load(ctx, key)
	their, theirErr := from.Load(ctx, key)
	return our.Value, their.Value, errors.Join(ourErr, theirErr)
}

// copyAll returns how many of the keys held a save.
func (s *Store) copyAll(ctx context.Context, from store.Store, game string, keys []string) (int, error) {
	if err := s.markImport(ctx, "incomplete"); err != nil {
		return 0, err
	}
	if game != "" {
		if err := storekey.BindGame(ctx, s, game); err != nil {
			return 0, err
		}
	}
	var saves atomic.Int64
	group, copying := errgroup.WithContext(ctx)
	group.SetLimit(importers)
	for _, key := range keys {
		group.Go(func() error {
			r, err := from.Load(copying, key)
			if err != nil || len(r.Value) == 0 {
				return err
			}
			saves.Add(1)
			return s.Commit(copying, store.NewCommit(store.Write{Key: key, Value: r.Value}))
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	return int(saves.Load()), s.markImport(ctx, "")
}

func (s *Store) markImport(ctx context.Context, mark string) error {
	return retry(ctx, func() error {
		_, err := s.saves.write(ctx, s.saves.message(importSubject, []byte(mark)))
		return err
	})
}

// checkImported fails during an import, when a node would mistake a save that is not yet copied for a new player or zone.
func (s *Store) checkImported(ctx context.Context) error {
	msg, err := s.last(ctx, importSubject)
	if err == nil && len(msg.Data) > 0 {
		return final{errors.New("a copy of saves into the cluster is not complete: let it finish, or run it again")}
	}
	return err
}
