package cluster

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/tactus-netcode/tactus/store"
)

// Commit implements [store.Store]. A commit is one atomic batch, with a message for each key and one for each further
// 512 KiB of a value. Past NATS's batch.max_msgs, 1,000 unless raised, it fails with [store.ErrInvalid].
func (s *Store) Commit(ctx context.Context, c store.Commit) error { return s.commit(ctx, c) }

// commit stores c, unless one of the fences' conditions has stopped holding.
func (s *Store) commit(ctx context.Context, c store.Commit, fences ...condition) error {
	reread := false
	return retry(ctx, func() error {
		var read []condition
		records, err := c.Records(func(key string) (store.Record, error) {
			h, err := s.headOf(ctx, key, reread)
			read = append(read, h.stillNewest(key))
			return store.Record{Revision: h.revision, CommitID: h.commitID}, err
		})
		reread = true
		switch {
		case errors.Is(err, store.ErrInvalid):
			return final{err}
		case errors.Is(err, store.ErrConflict):
			// A conflict ends a zone, so first prove that the revisions behind it were not read from a stale replica.
			if err := s.confirm(ctx, read...); err != nil {
				return err
			}
			return final{err}
		case err != nil || records == nil:
			return err
		}
		err = s.put(ctx, c, records, read, fences)
		if errors.Is(err, errChanged) && s.fenceChanged(ctx, fences) {
			return final{errFenced}
		}
		return err
	})
}

func (s *Store) headOf(ctx context.Context, key string, reread bool) (h head, err error) {
	s.mu.Lock()
	h, known := s.heads[key]
	s.mu.Unlock()
	if !known || reread {
		_, h, err = s.newest(ctx, key)
	}
	return h, err
}

func (s *Store) put(ctx context.Context, c store.Commit, records []store.Record, read, fences []condition) error {
	msgs := s.checks(fences)
	starts := make([]uint64, len(records))
	for i, r := range records {
		parts := s.split(c.Writes[i].Key, r)
		s.saves.onlyIf(read[i], parts[0])
		starts[i] = uint64(len(msgs))
		msgs = append(msgs, parts...)
	}
	first, err := s.saves.write(ctx, msgs...)
	if err != nil {
		return err
	}
	for i, r := range records {
		s.remember(c.Writes[i].Key, first+starts[i], r)
	}
	return nil
}

// maxBatch finds NATS's batch.max_msgs, which no API reports, by a binary search that stores nothing. It sends message
// number n of a batch that was never begun. NATS refuses that as incomplete if n is within the limit, and else as too large.
func (s *Store) maxBatch(ctx context.Context) (limit int, err error) {
	limit = sort.Search(store.MaxWrites, func(fits int) bool {
		if err != nil {
			return true
		}
		msg := s.saves.message(checkSubject, nil)
		msg.Header.Set(jetstreamext.BatchIDHeader, "never-begun")
		msg.Header.Set(jetstreamext.BatchSeqHeader, strconv.Itoa(max(2, fits+1)))
		_, refusal := s.saves.write(ctx, msg)
		if api, ok := errors.AsType[*jetstream.APIError](refusal); ok && api.ErrorCode == jetstreamext.JSErrCodeBatchPublishIncomplete {
			return false
		}
		if end, ok := errors.AsType[final](refusal); !ok || !errors.Is(end.error, store.ErrInvalid) {
			err = refusal
		}
		return true
	})
	return limit, err
}

func (s *Store) split(key string, r store.Record) (parts []*nats.Msg) {
	data, _ := r.MarshalBinary()
	// NATS answers a read in base64, which must fit a message too.
	size := min(maxPartBytes, int(s.bus.conn.MaxPayload()/2))
	for part := range slices.Chunk(data, size) {
		subject := headSubject + token(key)
		if len(parts) > 0 {
			subject = partOf(key, len(parts))
		}
		parts = append(parts, s.saves.message(subject, part))
	}
	parts[0].Header.Set(partsHeader, strconv.Itoa(len(parts)))
	return parts
}
