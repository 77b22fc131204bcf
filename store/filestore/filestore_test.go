package filestore

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/storetest"
)

func Example() {
	dir, err := os.MkdirTemp("", "saves")
	if err != nil {
		log.Fatal(err)
	}
	saves, err := Open(filepath.Join(dir, "data", "farm.db"), Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	fmt.Println(saves.Commit(ctx, store.NewCommit(store.Write{Key: "zone/farm", Value: []byte("turnips")})))
	fmt.Println(saves.Keys(ctx, "zone/"))
	fmt.Println(saves.Close(), os.RemoveAll(dir))
	// Output:
	// <nil>
	// [zone/farm] <nil>
	// <nil> <nil>
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "saves.db") }

func open(t testing.TB, path string, options Options) *Store {
	t.Helper()
	options.Logger = slog.New(slog.DiscardHandler)
	s, err := Open(path, options)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func put(s *Store, key, value string) error {
	r, err := s.Load(context.Background(), key)
	if err != nil {
		return err
	}
	return s.Commit(context.Background(), store.NewCommit(store.Write{Key: key, Value: []byte(value), Expect: r.Revision}))
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// valueIn opens a file as a tool would.
func valueIn(t *testing.T, path, key string) string {
	t.Helper()
	s := open(t, path, Options{ReadOnly: true})
	r, err := s.Load(t.Context(), key)
	must(t, errors.Join(err, s.Close()))
	return string(r.Value)
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		s := open(t, newPath(t), Options{})
		t.Cleanup(func() {
			must(t, s.Close())
			_, err := verifyFile(s.path)
			must(t, err)
		})
		return s
	})
}

// The fixture is never regenerated: every release must open it.
func TestOpensFormat1(t *testing.T) {
	zipped, err := gzip.NewReader(bytes.NewReader(read(t, "testdata/format1.db.gz")))
	must(t, err)
	data, err := io.ReadAll(zipped)
	path := newPath(t)
	must(t, errors.Join(err, os.WriteFile(path, data, 0o600)))

	s := open(t, path, Options{})
	zone, err := s.Load(t.Context(), "zone/農場")
	must(t, err)
	if got := fmt.Sprintf("%s %d %s %s", zone.Value, zone.Revision, zone.CommitID, zone.CommitKeys); got != "bare 2 second [zone/農場 profile/ada]" {
		t.Errorf("got %s", got)
	}
	undo, err := store.PlanUndo(t.Context(), s, "zone/農場")
	must(t, errors.Join(err, s.Commit(t.Context(), undo.Commit), s.Close()))
	if got := valueIn(t, path, "zone/農場") + ", " + valueIn(t, path, "profile/ada"); got != "a turnip, no turnip" {
		t.Errorf("after an undo: %s", got)
	}
}

func TestRacingOpensMakeOneStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "saves.db")
	var (
		racers sync.WaitGroup
		stores [6]*Store
	)
	for i := range stores {
		racers.Go(func() {
			var err error
			stores[i], err = Open(path, Options{})
			if err != nil && !errors.Is(err, ErrLocked) {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	opened := 0
	for _, s := range stores {
		if s != nil {
			opened++
			must(t, s.Close())
		}
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); opened != 1 || len(files) != 1 {
		t.Errorf("%d opened, and the folder holds %v", opened, files)
	}
}

func TestReadOnlyWritesNothing(t *testing.T) {
	path := newPath(t)
	if _, err := Open(path, Options{ReadOnly: true}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("with no file: %v", err)
	}
	s := open(t, path, Options{CopyEvery: -1})
	must(t, errors.Join(put(s, "k", "v"), s.Close()))
	if err := put(s, "k", "w"); !errors.Is(err, os.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
	before := read(t, path)
	s = open(t, path, Options{ReadOnly: true})
	if err := put(s, "k", "w"); !errors.Is(err, store.ErrInvalid) || valueIn(t, path, "k") != "v" {
		t.Errorf("Commit returned %v", err)
	}
	must(t, s.Close())
	if s.hasCopy() || !bytes.Equal(read(t, path), before) {
		t.Error("something was written")
	}
}

func TestWaitingCommitsShareATransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The test plays the writer, so that it can let the commits queue up first.
		s := &Store{path: newPath(t), commits: make(chan request)}
		must(t, s.open())
		defer func() { must(t, s.db.Close()) }()
		results := make(chan error, 20)
		for i := range cap(results) {
			go func() {
				results <- s.Commit(t.Context(), store.NewCommit(store.Write{Key: fmt.Sprint(i / 2), Value: []byte("v")}))
			}()
		}
		synctest.Wait()
		s.writeGroup(<-s.commits)
		conflicts := 0
		for range cap(results) {
			if errors.Is(<-results, store.ErrConflict) {
				conflicts++
			}
		}
		if got := s.Stats(); conflicts != 10 || got.Commits != 10 || got.Transactions != 1 {
			t.Errorf("%d conflicts, %+v", conflicts, got)
		}
	})
}

func TestCopyIsRenewedWhenThereIsNews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), Options{})
		expect := func(after time.Duration, value string, copies uint64) {
			t.Helper()
			<-time.After(after)
			synctest.Wait()
			if got := valueIn(t, s.copyPath(), "k"); got != value || s.Stats().Copies != copies {
				t.Errorf("the copy holds %q, want %q; %+v", got, value, s.Stats())
			}
		}
		must(t, put(s, "k", "first"))
		expect(0, "first", 1)
		must(t, put(s, "k", "second"))
		expect(9*time.Minute, "first", 1)
		expect(time.Minute, "second", 2)
		expect(time.Hour, "second", 2)
		must(t, errors.Join(put(s, "k", "last"), s.Close()))
		expect(0, "last", 3)
	})
}

func TestCommitThatGrowsTheFileDoesNotWaitForACopy(t *testing.T) {
	if runtime.GOOS == "windows" || strconv.IntSize < 64 {
		t.Skip("here it does")
	}
	s := open(t, newPath(t), Options{})
	copying, err := s.db.Begin(false)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	err = s.Commit(ctx, store.NewCommit(store.Write{Key: "k", Value: make([]byte, 1<<20)}))
	must(t, errors.Join(err, copying.Rollback()))
	if size := len(read(t, s.path)); size > 2<<20 {
		t.Errorf("1 MiB made a file of %d bytes", size)
	}
}

func TestFailedCopyIsCountedAndTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, newPath(t), Options{})
		must(t, os.MkdirAll(filepath.Join(s.copyPath()+".new", "obstacle"), 0o700))
		must(t, put(s, "k", "v"))
		synctest.Wait()
		must(t, errors.Join(os.RemoveAll(s.copyPath()+".new"), s.Close()))
		if got := s.Stats(); got.FailedCopies != 1 || valueIn(t, s.copyPath(), "k") != "v" {
			t.Errorf("%+v", got)
		}
	})
}

func BenchmarkCommit(b *testing.B) {
	for _, zones := range []int{1, 64} {
		b.Run(fmt.Sprint(zones, "-at-once"), func(b *testing.B) {
			s, value := open(b, newPath(b), Options{CopyEvery: -1}), strings.Repeat("x", 1000)
			for b.Loop() {
				var all sync.WaitGroup
				for zone := range zones {
					all.Go(func() {
						if err := put(s, fmt.Sprint("zone/", zone), value); err != nil {
							b.Error(err)
						}
					})
				}
				all.Wait()
			}
			b.ReportMetric(float64(s.Stats().Commits)/float64(s.Stats().Transactions), "commits/tx")
		})
	}
}
