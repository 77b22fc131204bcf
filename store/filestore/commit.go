package filestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/tactus-netcode/tactus/store"
)

const (
	// maxGroup is the most commits that share a transaction. The rest wait for the next.
	maxGroup = 256
	// maxGrowth is the most that the file grows past what a commit needs.
	maxGrowth = 16 << 20
)

type request struct {
	commit store.Commit
	done   chan error
}

// Commit implements [store.Store]. Commits that arrive while the disk is busy share the next transaction, and each
// succeeds or conflicts by itself.
func (s *Store) Commit(ctx context.Context, c store.Commit) error {
	if s.options.ReadOnly {
		return s.withPath(fmt.Errorf("%w: the file is open only for reading", store.ErrInvalid))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// The caller may stop waiting, and reuse its memory, while the write goes on.
	c.Writes = slices.Clone(c.Writes)
	for i, w := range c.Writes {
		c.Writes[i].Value = bytes.Clone(w.Value)
	}
	r := request{commit: c, done: make(chan error, 1)}
	select {
	case s.commits <- r:
	case <-s.closing:
		return s.withPath(os.ErrClosed)
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-r.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Store) writeLoop() {
	signalFirstCommit := sync.OnceFunc(func() { close(s.firstCommit) })
	for {
		select {
		case <-s.closing:
			return
		case first := <-s.commits:
			wrote := s.writeGroup(first)
			if wrote {
				signalFirstCommit()
			}
		}
	}
}

// writeGroup is a group commit: it writes the first request and those that are waiting in one transaction, so that they
// share its syncs, and then answers each.
func (s *Store) writeGroup(first request) (wrote bool) {
	group := []request{first}
	var refusals [maxGroup]error
	var committed uint64
	err := s.withDB(func() error {
		group = s.gather(group)
		// With a large memory map, bbolt grows the file by AllocSize each time. This keeps a small file small.
		s.db.AllocSize = int(min(s.minSize, maxGrowth))
		return s.db.Update(func(tx *bbolt.Tx) error {
			b := tx.Bucket([]byte(bucketName))
			t, err := parseTally(b.Get([]byte(tallyKey)))
			if err != nil {
				return err
			}
			for i, r := range group {
				err := apply(b, &t, r.commit)
				switch {
				case err == nil:
					committed++
				case errors.Is(err, store.ErrConflict), errors.Is(err, store.ErrInvalid):
					refusals[i] = err
				default:
					return err
				}
			}
			if committed == 0 {
				return errAllRefused
			}
			// A repeat is synced like a new commit: the first try may have failed at its last sync.
			s.copyStale = true
			return putTally(b, t)
		})
	})
	if err == nil {
		s.count(func(st *Stats) {
			st.Commits += committed
			st.Transactions++
		})
	}
	for i, r := range group {
		if errors.Is(err, errAllRefused) {
			r.done <- refusals[i]
		} else {
			// The transaction's error comes first: a conflict with a commit that was then rolled back is no conflict.
			r.done <- cmp.Or(err, refusals[i])
		}
	}
	return err == nil
}

// errAllRefused rolls back a transaction that has nothing to write.
var errAllRefused = errors.New("every commit was refused")

func (s *Store) gather(group []request) []request {
	for len(group) < maxGroup {
		select {
		case r := <-s.commits:
			group = append(group, r)
		default:
			return group
		}
	}
	return group
}

func apply(b *bbolt.Bucket, t *tally, c store.Commit) error {
	records, err := c.Records(func(key string) (store.Record, error) { return getRecord(b, slotNewest, key) })
	if err != nil {
		return err
	}
	// bbolt splits pages only as it commits, so many new keys out of order would take quadratic time.
	order := make([]int, len(records))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(c.Writes[i].Key, c.Writes[j].Key) })
	for _, i := range order {
		if err := putRecord(b, t, c.Writes[i].Key, records[i]); err != nil {
			return err
		}
	}
	return nil
}
