package filestore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
)

func (s *Store) copyPath() string  { return s.path + ".copy" }
func (s *Store) makesCopies() bool { return !s.options.ReadOnly && s.options.CopyEvery > 0 }

func (s *Store) hasCopy() bool {
	_, err := os.Stat(s.copyPath())
	return err == nil
}

func (s *Store) copyLoop() {
	ticker := time.NewTicker(s.options.CopyEvery)
	defer ticker.Stop()
	first := s.firstCommit
	for {
		select {
		case <-s.closing:
			return
		case <-first:
			first = nil
		case <-ticker.C:
		}
		if err := s.renewCopy(); err != nil {
			s.options.Logger.Error("the store's copy was not renewed", "error", err)
		}
	}
}

// renewCopy replaces the copy, if the store has changed, by one that has passed the same check as an opened file.
func (s *Store) renewCopy() error {
	if !s.makesCopies() {
		return nil
	}
	var tx *bbolt.Tx
	err := s.withDB(func() (err error) {
		if s.copyStale {
			s.copyStale = false
			tx, err = s.db.Begin(false)
		}
		return err
	})
	if err == nil && tx == nil {
		return nil
	}
	if err == nil {
		err = s.writeCopy(tx)
	}
	if err == nil {
		s.count(func(st *Stats) { st.Copies++ })
		return nil
	}
	s.count(func(st *Stats) { st.FailedCopies++ })
	// A damaged copy may mean a damaged store, so then the store is checked too.
	suspect := errors.Is(err, ErrDamaged)
	storeErr := s.withDB(func() (err error) {
		s.copyStale = true
		if suspect {
			_, err = verifyFile(s.path)
		}
		return err
	})
	if storeErr != nil {
		return storeErr
	}
	return fmt.Errorf("copying store file %s: %w", s.path, err)
}

// writeCopy reads the file and not its memory map, so it cannot fault. It needs no lock, and commits go on meanwhile.
func (s *Store) writeCopy(tx *bbolt.Tx) error {
	draft := s.copyPath() + ".new"
	defer discard(draft)
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, s.openedInfo.Mode().Perm())
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	_, err = tx.WriteTo(f)
	if err := errors.Join(err, tx.Rollback(), f.Sync(), f.Close()); err != nil {
		return err
	}
	if _, err := verifyFile(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, s.copyPath()); err != nil {
		return err
	}
	return syncDir(filepath.Dir(s.path))
}
