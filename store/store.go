// Package store says what Tactus needs of a place that keeps saves. [Memory] keeps them until the process ends, and
// package filestore keeps them in a file.
//
// To use another database, implement [Store] and run package storetest against it. [Commit.Records] holds the
// rules of a commit, so a store supplies only a transaction and two records for each key.
package store

import (
	"context"
	"errors"
)

// A Store carries bytes under keys. It never reads them, and no clock plays a part. Its methods are safe for
// concurrent use, keep none of the caller's memory, and share none of their own.
type Store interface {
	// Load returns a key's newest record, never a stale one. A key that was never written has the zero Record.
	Load(ctx context.Context, key string) (Record, error)

	// Previous returns the record before the newest, or the zero Record if there is none.
	Previous(ctx context.Context, key string) (Record, error)

	// Commit makes all of c's writes or none, and returns nil once they are durable. Each key's revision is then
	// one more than its write expected.
	//
	// After [ErrConflict] or [ErrInvalid] the call wrote nothing. After any other error the outcome is unknown: make
	// the same commit again, ID and all, until it is known. If any of its keys still holds that ID, the repeat
	// writes nothing and returns nil. That holds too for a repeat that comes while the first attempt is still under way.
	Commit(ctx context.Context, c Commit) error

	// Keys returns each key that starts with prefix and was ever written, in byte order.
	Keys(ctx context.Context, prefix string) ([]string, error)
}

var (
	// ErrConflict reports that someone else wrote a key since the caller loaded it. Whoever owned the key has lost
	// it, and must not write what it holds in memory.
	ErrConflict = errors.New("store: conflict")
	// ErrInvalid reports a commit that no store accepts, however often it is tried.
	ErrInvalid = errors.New("store: invalid commit")
)

// A Revision counts the writes to one key. A key that was never written is at 0.
//
// It is also a fencing token: a new owner commits the key before it acts, and from then on the old owner's commits
// conflict.
type Revision uint64
