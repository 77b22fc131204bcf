package admission

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/store"
)

const (
	// failingAfter is how long every read, or every write, must have failed for the store to count as failing.
	failingAfter = 10 * time.Second
	// writeMemory is how long a failed write counts. A zone repeats its write sooner, even if each attempt times out,
	// so after this long nothing is waiting to be saved.
	writeMemory = 45 * time.Second
)

// A watchedStore notes whether the calls that pass through it work.
type watchedStore struct {
	store.Store
	now func() clock.Instant

	mu            sync.Mutex
	reads, writes failures
}

// failures is a run of calls with no success among them.
type failures struct {
	last        error // nil if there is no such run
	since, till clock.Instant
}

func (w *watchedStore) Load(ctx context.Context, key string) (store.Record, error) {
	began := w.now()
	record, err := w.Store.Load(ctx, key)
	w.note(&w.reads, began, err)
	return record, err
}

func (w *watchedStore) Commit(ctx context.Context, c store.Commit) error {
	began := w.now()
	err := w.Store.Commit(ctx, c)
	w.note(&w.writes, began, err)
	return err
}

func (w *watchedStore) note(run *failures, began clock.Instant, err error) {
	// These say nothing about the store.
	if errors.Is(err, context.Canceled) || errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrInvalid) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if run.last == nil {
		run.since = began
	}
	run.last = err
	run.till = w.now()
}

func (w *watchedStore) runs() (reads, writes failures) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.now().Sub(w.writes.till) > writeMemory {
		w.writes = failures{}
	}
	return w.reads, w.writes
}

// hasFailed reports whether the last read or the last write failed. If not, check has nothing to find.
func (w *watchedStore) hasFailed() bool {
	reads, writes := w.runs()
	return reads.last != nil || writes.last != nil
}

// check returns an error if the store is failing.
func (w *watchedStore) check(ctx context.Context) error {
	// Nothing repeats a read that failed, and it may have been that one key's fault.
	if reads, _ := w.runs(); reads.last != nil {
		_, _ = w.Load(ctx, storekey.Game)
	}
	reads, writes := w.runs()
	for _, run := range []failures{reads, writes} {
		if lasted := w.now().Sub(run.since); run.last != nil && lasted >= failingAfter {
			return fmt.Errorf("the store has been failing for %v: %w", lasted.Round(time.Second), run.last)
		}
	}
	return nil
}
