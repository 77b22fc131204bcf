// Package filestore keeps saves in one bbolt file, with no set-up.
//
// bbolt trusts its file: a damaged one can crash the process, or read as a different world. So the store checks
// every page and value before it lets bbolt have the file, and keeps a checked copy beside it.
package filestore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tactus-netcode/tactus/store"
)

var (
	// ErrLocked reports that another process, or another Store in this one, has the file open.
	ErrLocked = errors.New("in use by another process")
	// ErrDamaged reports a file that is damaged, missing or another program's. The store does not write to it.
	ErrDamaged = errors.New("damaged, or not a Tactus store")
)

// Options configure a [Store]. The zero value works.
type Options struct {
	// ReadOnly opens the file for a tool. Nothing is created or written, and several readers may share the file.
	ReadOnly bool
	// CopyEvery is how often the copy is renewed, if anything has changed. Zero means 10 minutes, and a negative
	// value turns copies off. The first commit and Close also make one.
	CopyEvery time.Duration
	// Logger hears of copies that fail. Nil means [slog.Default].
	Logger *slog.Logger
}

// Stats counts what a [Store] has done since it was opened.
type Stats struct {
	// Commits that succeeded, and the transactions that they were grouped into.
	Commits, Transactions uint64
	Copies, FailedCopies  uint64
}

// A Store is a [store.Store] in a file.
type Store struct {
	path       string
	options    Options
	file       *os.File // bbolt's own handle
	openedInfo os.FileInfo

	commits     chan request
	firstCommit chan struct{}
	closing     chan struct{}
	workers     sync.WaitGroup
	close       func() error

	// mu is held around each use of db, so that the file can be checked first.
	mu        sync.Mutex
	db        *bbolt.DB
	broken    error // once set, db is not used again
	panicked  bool  // db may hold its own locks for ever
	copyStale bool  // there are commits that the copy lacks
	minSize   int64 // the file's size when it was last checked; bbolt never shrinks it

	statsMu sync.Mutex
	stats   Stats
}

var _ store.Store = (*Store)(nil)

// Load implements [store.Store].
func (s *Store) Load(ctx context.Context, key string) (store.Record, error) {
	return s.record(ctx, slotNewest, key)
}

// Previous implements [store.Store].
func (s *Store) Previous(ctx context.Context, key string) (store.Record, error) {
	return s.record(ctx, slotPrevious, key)
}

func (s *Store) record(ctx context.Context, slot, key string) (r store.Record, err error) {
	err = s.view(ctx, func(b *bbolt.Bucket) (err error) {
		r, err = getRecord(b, slot, key)
		return err
	})
	return r, err
}

// Keys implements [store.Store].
func (s *Store) Keys(ctx context.Context, prefix string) (keys []string, err error) {
	err = s.view(ctx, func(b *bbolt.Bucket) error {
		c, start := b.Cursor(), []byte(slotNewest+prefix)
		for k, _ := c.Seek(start); bytes.HasPrefix(k, start); k, _ = c.Next() {
			keys = append(keys, string(k[len(slotNewest):]))
		}
		return nil
	})
	return keys, err
}

// Stats returns the counts so far. It never waits for the disk.
func (s *Store) Stats() Stats {
	s.statsMu.Lock()
	defer s.statsMu.Unlock()
	return s.stats
}

// Close finishes the commits under way, renews the copy and releases the file. Later calls return the same result.
func (s *Store) Close() error { return s.close() }

func (s *Store) shutDown() error {
	close(s.closing)
	s.workers.Wait()
	copyErr := s.renewCopy()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.broken = s.withPath(os.ErrClosed)
	if s.panicked {
		return errors.Join(copyErr, s.file.Close())
	}
	return errors.Join(copyErr, s.db.Close())
}

func (s *Store) count(change func(*Stats)) {
	s.statsMu.Lock()
	defer s.statsMu.Unlock()
	change(&s.stats)
}

func (s *Store) view(ctx context.Context, read func(*bbolt.Bucket) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.withDB(func() error {
		return s.db.View(func(tx *bbolt.Tx) error { return read(tx.Bucket([]byte(bucketName))) })
	})
}

// withDB runs f, which may use s.db. If the file is damaged while it is open, this call and every later one return an
// error. That includes a fault in the memory map, which would otherwise end the process.
func (s *Store) withDB(f func() error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken != nil {
		return s.broken
	}
	wasSet := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(wasSet)
	defer func() {
		if cause := recover(); cause != nil {
			s.panicked = true
			err = damage("%v", cause)
		}
		err = s.withPath(err)
		if errors.Is(err, ErrDamaged) {
			s.broken = err
		}
	}()
	if err := s.checkFile(); err != nil {
		return err
	}
	return f()
}

// checkFile fails if the file has been removed, replaced or cut short, or has a damaged meta page. Otherwise a commit
// could be acknowledged into a file that the next start will not find or accept.
func (s *Store) checkFile() error {
	now, err := os.Stat(s.path)
	switch {
	case errors.Is(err, os.ErrNotExist), err == nil && !os.SameFile(now, s.openedInfo):
		return damage("it was removed or replaced while open")
	case err != nil:
		return err
	case now.Size() < s.minSize:
		return damage("it was cut short while open")
	}
	s.minSize = now.Size()
	_, err = readMeta(s.file)
	return err
}

func damage(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// withPath adds the file's path to an error. If the file is damaged, it also says what to do about it.
func (s *Store) withPath(err error) error {
	if err == nil {
		return nil
	}
	advice := ""
	if errors.Is(err, ErrDamaged) {
		advice = fmt.Sprintf("; there is no copy at %s, so restore it from a backup, or move it away to start afresh", s.copyPath())
		if s.hasCopy() {
			advice = fmt.Sprintf("; to restore it, copy %s to its place, or move both away to start afresh", s.copyPath())
		}
	}
	return fmt.Errorf("store file %s: %w%s", s.path, err, advice)
}
