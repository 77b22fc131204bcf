package filestore

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// mappedRoom is how far the file can grow before bbolt must map it again, which waits for a copy that is under way.
// It takes address space, and no memory.
const mappedRoom = 4 << 30

// Open checks the whole file at path and opens it. If neither it nor its copy exists, Open creates it, and its folder.
func Open(path string, options Options) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	options.CopyEvery = cmp.Or(options.CopyEvery, 10*time.Minute)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	s := &Store{
		path: path, options: options,
		commits: make(chan request), firstCommit: make(chan struct{}), closing: make(chan struct{}),
	}
	if err := s.open(); err != nil {
		return nil, s.withPath(err)
	}
	s.close = sync.OnceValue(s.shutDown)
	if !options.ReadOnly {
		s.workers.Go(s.writeLoop)
	}
	if s.makesCopies() {
		s.workers.Go(s.copyLoop)
	}
	return s, nil
}

func (s *Store) open() error {
	info, err := os.Stat(s.path)
	switch missing := errors.Is(err, os.ErrNotExist); {
	case missing && s.hasCopy():
		err = damage("it is missing, though its copy is there")
	case missing && !s.options.ReadOnly:
		err = create(s.path)
	case err == nil && !info.Mode().IsRegular():
		err = errors.New("it is a folder or a device, and must be a file")
	}
	if err != nil {
		return err
	}

	// The file is first opened read-only, which takes the lock and reads only the meta pages. Opening it to write reads
	// more and may write, so that waits until the file has been verified.
	lockErr := s.openBolt(true)
	if errors.Is(lockErr, ErrLocked) {
		return lockErr
	}
	entries, err := verifyFile(s.path)
	if lockErr != nil {
		return cmp.Or(err, lockErr)
	}
	if err != nil {
		return errors.Join(err, s.db.Close())
	}
	// The last process may have died with commits that its copy lacks.
	s.copyStale = entries > 0
	if s.options.ReadOnly {
		return nil
	}
	if err := s.db.Close(); err != nil {
		return err
	}
	return s.openBolt(false)
}

func (s *Store) openBolt(readOnly bool) (err error) {
	var mapped int64
	// Windows would make the file itself that large, and a 32-bit process has no address space to spare.
	if !readOnly && s.makesCopies() && runtime.GOOS != "windows" && strconv.IntSize == 64 {
		mapped = s.openedInfo.Size() + mappedRoom
	}
	s.db, err = bbolt.Open(s.path, 0, &bbolt.Options{
		ReadOnly:        readOnly,
		InitialMmapSize: int(mapped),
		Timeout:         time.Nanosecond, // one try: zero would wait for ever
		OpenFile: func(name string, flag int, _ os.FileMode) (_ *os.File, err error) {
			s.file, err = os.OpenFile(name, flag&^os.O_CREATE, 0)
			if err == nil {
				s.openedInfo, err = s.file.Stat()
			}
			return s.file, err
		},
	})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return ErrLocked
	}
	return err
}

// create makes a new store appear whole or not at all, so that an empty file is always a damaged one.
func create(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, filepath.Base(path)+".new*")
	if err != nil {
		return err
	}
	defer discard(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	db, err := bbolt.Open(draft.Name(), 0o600, &bbolt.Options{PageSize: pageSize})
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucket([]byte(bucketName))
		if err != nil {
			return err
		}
		return putTally(b, tally{})
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces the store of a process that got there first.
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return syncDir(dir)
}

// discard removes a draft. One that stays behind does no harm.
func discard(path string) { _ = os.Remove(path) }

func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
