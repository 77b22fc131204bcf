package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tactus-netcode/tactus/internal/tests/natstest"
	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/storetest"
)

var quiet = slog.New(slog.DiscardHandler)

func openStore(t testing.TB, url string) *Store {
	t.Helper()
	s, err := OpenStore(t.Context(), Options{NATS: url, Logger: quiet})
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(key, value string, expect store.Revision) store.Commit {
	return store.NewCommit(store.Write{Key: key, Value: []byte(value), Expect: expect})
}

func holds(t *testing.T, s store.Store, key, want string) {
	t.Helper()
	if r, err := s.Load(t.Context(), key); err != nil || string(r.Value) != want {
		t.Fatalf("%q holds %.40q, %v; want %.40q", key, r.Value, err, want)
	}
}

func TestStoreConforms(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) store.Store { return openStore(t, natstest.Start(t)) })
}

func TestCommitSeesWhatAnotherProcessWrote(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := openStore(t, url), openStore(t, url)
	must(t, a.Commit(t.Context(), put("k", "a", 0)))
	must(t, b.Commit(t.Context(), put("k", "b", 1)))
	if err := a.Commit(t.Context(), put("k", "stale", 1)); !errors.Is(err, store.ErrConflict) {
		t.Errorf("a commit on a remembered revision returned %v", err)
	}
	must(t, a.Commit(t.Context(), put("k", "a again", 2)))
	// b remembers revision 2, which alone would make this a conflict.
	must(t, b.Commit(t.Context(), put("k", "b again", 3)))
	holds(t, a, "k", "b again")
}

func TestHistoryIsBounded(t *testing.T) {
	t.Parallel()
	const size = 40 << 10
	s := openStore(t, natstest.Start(t, func(o *natsd.Options) { o.MaxPayload = 16 << 10 }))
	for i := range 20 {
		value := strings.Repeat(string(rune('a'+i)), size)
		must(t, s.Commit(t.Context(), put("k", value, store.Revision(i))))
		holds(t, s, "k", value)
	}
	info, err := s.saves.handle.Info(t.Context())
	must(t, err)
	if info.State.Bytes > 5*size/2 {
		t.Errorf("20 saves of %d bytes left %d bytes in the stream", size, info.State.Bytes)
	}
}

func TestCommitPastTheBatchLimitNamesTheSetting(t *testing.T) {
	t.Parallel()
	s := openStore(t, natstest.Start(t, func(o *natsd.Options) { o.JetStreamLimits.MaxBatchSize = 4 }))
	c := store.NewCommit()
	for i := range 50 {
		c.Writes = append(c.Writes, store.Write{Key: fmt.Sprint(i), Value: []byte("v")})
	}
	if err := s.Commit(t.Context(), c); !errors.Is(err, store.ErrInvalid) || !strings.Contains(err.Error(), "batch.max_msgs") {
		t.Errorf("got %v", err)
	}
	holds(t, s, "0", "")
	if limit, err := s.maxBatch(t.Context()); limit != 4 || err != nil {
		t.Errorf("measured a limit of %d, %v", limit, err)
	}
}

func TestImportCopiesEverythingAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	s, from := openStore(t, natstest.Start(t)), new(store.Memory)
	want := map[string]string{"zone/large": string(bytes.Repeat([]byte("crop"), 300_000)), "profile/emptied": ""}
	for i := range 40 {
		want[fmt.Sprint("profile/", i)] = fmt.Sprint("hat ", i)
	}
	for key, value := range want {
		must(t, from.Commit(t.Context(), put(key, value, 0)))
	}
	must(t, s.Commit(t.Context(), put("profile/7", "hat 7", 0))) // as an interrupted copy leaves it
	if n, err := s.Import(t.Context(), from); err != nil || n != len(want)-1 {
		t.Fatalf("copied %d of %d: %v", n, len(want), err)
	}
	for key, value := range want {
		holds(t, s, key, value)
	}

	must(t, s.Commit(t.Context(), put("profile/7", "crown", 1)))
	must(t, from.Commit(t.Context(), put("profile/new", "boots", 0)))
	if _, err := s.Import(t.Context(), from); err == nil || !strings.Contains(err.Error(), `"profile/7"`) {
		t.Errorf("a copy over newer saves returned %v", err)
	}
	holds(t, s, "profile/7", "crown")
	holds(t, s, "profile/new", "")
}

func storeOf(t *testing.T, values map[string]string) store.Store {
	s := new(store.Memory)
	for key, value := range values {
		must(t, s.Commit(t.Context(), put(key, value, 0)))
	}
	return s
}

func TestImportMixesNoGames(t *testing.T) {
	t.Parallel()
	type saves = map[string]string
	url := natstest.Start(t)
	for i, c := range []struct {
		cluster, file saves
		refusal       string
	}{
		{saves{}, saves{"game": "farm"}, ""},
		{saves{}, saves{}, ""},
		{saves{"game": "farm", "zone/old": "kept"}, saves{"game": "farm"}, ""},
		{saves{"game": ""}, saves{"game": "farm"}, ""},
		{saves{"game": "arena"}, saves{"game": "farm"}, `belongs to "arena"`},
		{saves{"game": "arena"}, saves{}, "may be another game's"},
		{saves{"zone/old": "kept"}, saves{"game": "farm"}, "may be another game's"},
		{saves{"zone/old": "kept"}, saves{}, "may be another game's"},
	} {
		s, err := OpenStore(t.Context(), Options{NATS: url, Name: fmt.Sprint("case-", i), Logger: quiet})
		must(t, err)
		t.Cleanup(s.Close)
		for key, value := range c.cluster {
			must(t, s.Commit(t.Context(), put(key, value, 0)))
		}
		c.file["profile/ada"] = "hat"
		_, err = s.Import(t.Context(), storeOf(t, c.file))
		want := c.file
		if c.refusal != "" {
			want = c.cluster
		}
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("case %d: got %v, want %q", i, err, c.refusal)
		}
		holds(t, s, "game", want["game"])
		holds(t, s, "profile/ada", want["profile/ada"])
	}
}

// A scratched store cannot read one key.
type scratched struct {
	store.Store
	key string
}

func (s scratched) Load(ctx context.Context, key string) (store.Record, error) {
	if key == s.key {
		return store.Record{}, errors.New("scratched")
	}
	return s.Store.Load(ctx, key)
}

func TestNoNodeRunsOnAnIncompleteCopy(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	s, from := openStore(t, url), storeOf(t, map[string]string{"game": "quarry", "profile/ada": "hat", "profile/bob": "boots"})
	if _, err := s.Import(t.Context(), scratched{from, "profile/bob"}); err == nil {
		t.Fatal("the copy passed over a save")
	}
	if err := refusal(t, Options{NATS: url}); !strings.Contains(fmt.Sprint(err), "not complete") {
		t.Errorf("a node got %v", err)
	}
	_, err := s.Import(t.Context(), from)
	must(t, err)
	holds(t, join(t, url, "a").Store(), "profile/bob", "boots")
	if _, err := s.Import(t.Context(), from); !strings.Contains(fmt.Sprint(err), "stop every node") {
		t.Errorf("a copy under a running node returned %v", err)
	}
}

// A deposed stream answers its next read as a leader that has been replaced would.
type deposed struct {
	jetstream.Stream
	stale *jetstream.RawStreamMsg
}

func (d *deposed) GetLastMsgForSubject(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	if msg := d.stale; msg != nil {
		d.stale = nil
		return msg, nil
	}
	return d.Stream.GetLastMsgForSubject(ctx, subject)
}

func TestLoadIsNotMisledByADeposedLeader(t *testing.T) {
	t.Parallel()
	s := openStore(t, natstest.Start(t))
	must(t, s.Commit(t.Context(), put("k", "old", 0)))
	old, err := s.saves.last(t.Context(), headSubject+token("k"))
	must(t, err)
	must(t, s.Commit(t.Context(), put("k", "new", 1)))
	for _, stale := range []*jetstream.RawStreamMsg{old, {}} {
		s.saves.handle = &deposed{s.saves.handle, stale}
		holds(t, s, "k", "new")
	}
}
