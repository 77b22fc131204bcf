package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tactus-netcode/tactus/store"
)

// The subjects of the stream of saves. Each keeps its last two messages, which are the newest record and the previous.
const (
	// A record starts at headSubject and its key's token.
	headSubject = "head."
	// What does not fit follows in the same batch, at partSubject, the token and a number.
	partSubject = "part."
	// Messages to checkSubject are empty, and only carry conditions.
	checkSubject = "check"

	partsHeader = "Tactus-Parts"
)

const (
	maxPartBytes = 512 << 10
	// maxHeads bounds the heads that are remembered. A commit to a forgotten key reads it first.
	maxHeads = 1 << 16
)

// A Store is a [store.Store] on JetStream. A [Node] has its own; [OpenStore] gives one to a tool, or to a single server.
type Store struct {
	bus       *bus
	saves     *stream
	directory directory
	id        string // of the stream of saves

	mu    sync.Mutex
	heads map[string]head
}

// A head is what a commit needs to know of a key's newest record. It may be out of date: the stream checks it.
type head struct {
	sequence uint64
	revision store.Revision
	commitID string
}

// OpenStore connects to a cluster's saves without joining it. It creates the cluster's streams if it is new, and
// refuses one whose saves have vanished.
func OpenStore(ctx context.Context, options Options) (*Store, error) {
	b, err := connect(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	s := &Store{bus: b, heads: map[string]head{}}
	if err := s.open(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("cluster: %w", err)
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	b := s.bus
	var isNew bool
	err = retry(ctx, func() (err error) {
		isNew, err = b.mayCreate(ctx)
		return err
	})
	if err != nil {
		return err
	}
	s.saves, err = b.openStream(ctx, b.Name+".saves.", jetstream.StreamConfig{
		Name: b.savesName(), Description: "Tactus: zones and profiles", MaxMsgsPerSubject: 2, AllowAtomicPublish: true,
	})
	if err != nil {
		return err
	}
	s.directory, err = b.openDirectory(ctx)
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{s.identify, s.checkDurability} {
		if err := retry(ctx, func() error { return step(ctx) }); err != nil {
			return err
		}
	}
	if isNew {
		b.Logger.Warn("created a new cluster; if it had saves, NATS has lost them, so stop the nodes and restore a backup", "name", b.Name)
	}
	_, err = b.conn.Subscribe(b.openSubject(), func(m *nats.Msg) {
		_ = m.Respond(nil) // it fails only on a connection that is down
	})
	return err
}

// Close ends the connection to NATS.
func (s *Store) Close() { s.bus.conn.Close() }

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string) (r store.Record, err error) {
	err = retry(ctx, func() error {
		var at head
		r, at, err = s.newest(ctx, key)
		if err != nil {
			return err
		}
		return s.confirm(ctx, at.stillNewest(key))
	})
	return r, err
}

// Previous implements [store.Store].
func (s *Store) Previous(ctx context.Context, key string) (r store.Record, err error) {
	err = retry(ctx, func() error {
		newest, err := s.lastHead(ctx, key)
		if err != nil {
			return err
		}
		oldest, err := s.saves.next(ctx, headSubject+token(key), 1)
		r = store.Record{}
		if err == nil && oldest.Sequence < newest.Sequence {
			r, err = s.assemble(ctx, key, oldest)
		}
		if err != nil {
			return err
		}
		return s.confirm(ctx, head{sequence: newest.Sequence}.stillNewest(key))
	})
	return r, err
}

// Keys implements [store.Store].
func (s *Store) Keys(ctx context.Context, prefix string) (keys []string, err error) {
	err = retry(ctx, func() error {
		keys, err = s.saves.list(ctx, headSubject)
		return cmp.Or(s.checkIntact(ctx), err)
	})
	keys = slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, prefix) })
	slices.Sort(keys)
	return keys, err
}

// stillNewest is the condition that nothing has been written to the key since h.
func (h head) stillNewest(key string) condition {
	return condition{headSubject + token(key), h.sequence}
}

// confirm proves that what was read is current, by a write that a majority of the replicas must accept.
func (s *Store) confirm(ctx context.Context, conditions ...condition) error {
	_, err := s.saves.write(ctx, s.checks(conditions)...)
	return err
}

func (s *Store) checks(conditions []condition) (msgs []*nats.Msg) {
	for _, c := range conditions {
		msgs = append(msgs, s.saves.onlyIf(c, s.saves.message(checkSubject, nil)))
	}
	return msgs
}

func (s *Store) newest(ctx context.Context, key string) (store.Record, head, error) {
	if len(key) > store.MaxKeyBytes || key == "" {
		return store.Record{}, head{}, final{fmt.Errorf("%w: key %.40q must have from 1 to %d bytes", store.ErrInvalid, key, store.MaxKeyBytes)}
	}
	msg, err := s.lastHead(ctx, key)
	if err != nil {
		return store.Record{}, head{}, err
	}
	r, err := s.assemble(ctx, key, msg)
	if err != nil {
		return store.Record{}, head{}, err
	}
	return r, s.remember(key, msg.Sequence, r), nil
}

// assemble reads the rest of the record that starts with first.
func (s *Store) assemble(ctx context.Context, key string, first *jetstream.RawStreamMsg) (r store.Record, err error) {
	if first.Sequence == 0 {
		return r, nil
	}
	data := first.Data
	parts, _ := strconv.Atoi(first.Header.Get(partsHeader))
	for i := 1; i < parts; i++ {
		part, err := s.saves.next(ctx, partOf(key, i), first.Sequence)
		if err != nil {
			return r, err
		}
		if part.Sequence != first.Sequence+uint64(i) {
			return r, fmt.Errorf("part %d of %q is missing", i, key)
		}
		data = append(data, part.Data...)
	}
	if err := r.UnmarshalBinary(data); err != nil {
		return r, final{fmt.Errorf("cluster: the save %q is damaged: %w", key, err)}
	}
	return r, nil
}

func partOf(key string, i int) string { return partSubject + token(key) + "." + strconv.Itoa(i) }

func (s *Store) remember(key string, sequence uint64, r store.Record) head {
	s.mu.Lock()
	defer s.mu.Unlock()
	for other := range s.heads {
		if len(s.heads) < maxHeads {
			break
		}
		delete(s.heads, other)
	}
	s.heads[key] = head{sequence, r.Revision, r.CommitID}
	return s.heads[key]
}
