package cluster

import (
	"context"

	"github.com/tactus-netcode/tactus/internal/storekey"
)

// InUse reports whether a running node has a key: a zone that is open, or the profile of a player who is in one. Every
// node has the key that names the game. A tool asks before it writes, since a write under a zone ends that zone.
func (s *Store) InUse(ctx context.Context, key string) (used bool, err error) {
	err = retry(ctx, func() error {
		leases, err := s.leasesOn(ctx, key)
		if err != nil {
			return err
		}
		for _, id := range leases {
			used = used || s.bus.call(ctx, id, want{}) != silent
		}
		return ctx.Err()
	})
	return used, err
}

func (s *Store) leasesOn(ctx context.Context, key string) ([]string, error) {
	if key == storekey.Game {
		return s.directory.list(ctx, nodeKind)
	}
	var c claim
	_, found, err := s.directory.get(ctx, lockKind+token(key), &c)
	if !found {
		return nil, err
	}
	return []string{c.Lease}, nil
}
