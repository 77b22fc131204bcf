package store

import (
	"crypto/rand"
	"fmt"
	"unicode/utf8"
)

// The limits of a commit. A commit that exceeds one fails with [ErrInvalid].
const (
	MaxKeyBytes   = 1024
	MaxValueBytes = 256 << 20
	MaxWrites     = 100_000
)

// A Write replaces one key's value, if the key is still at the revision expected.
type Write struct {
	// Key is any UTF-8 text but the empty string.
	Key string
	// Value is the new value. An empty one means that the key holds nothing; the revision still rises, so that an
	// old owner stays fenced out.
	Value  []byte
	Expect Revision
}

// A Commit is writes that belong together, such as a zone and the profiles that it holds.
type Commit struct {
	// ID is unique to this commit, and is how a store knows a repeat.
	ID string
	// Writes has no key twice. The first is the one that the commit is about, and that [PlanUndo] takes: the zone.
	Writes []Write
}

// NewCommit returns a commit with a random ID.
func NewCommit(writes ...Write) Commit { return Commit{ID: rand.Text(), Writes: writes} }

// Records is for those who implement [Store]. Inside a transaction, it reads the newest record of each of c's keys
// through load, and returns the record to put in its place, in the order of c.Writes. The records share c's values.
//
// It returns no records and no error if c has been made already.
//
// Only Records can tell a conflict from a repeat. So a store whose write then loses a race for a key does not return
// [ErrConflict]: it starts a new transaction, and calls Records again. The winner may have been c's own first attempt.
func (c Commit) Records(load func(key string) (Record, error)) ([]Record, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	var conflict error
	records, keys := make([]Record, len(c.Writes)), make([]string, len(c.Writes))
	for i, w := range c.Writes {
		newest, err := load(w.Key)
		if err != nil {
			return nil, err
		}
		if newest.CommitID == c.ID {
			return nil, nil
		}
		// The conflict is not returned yet, since a later key may show that this commit is a repeat.
		if newest.Revision != w.Expect && conflict == nil {
			conflict = fmt.Errorf("%w: %q is at revision %d, not %d", ErrConflict, w.Key, newest.Revision, w.Expect)
		}
		records[i] = Record{Value: w.Value, Revision: w.Expect + 1, CommitID: c.ID}
		keys[i] = w.Key
	}
	if conflict != nil {
		return nil, conflict
	}
	records[0].CommitKeys = keys
	return records, nil
}

func (c Commit) validate() error {
	if c.ID == "" || len(c.ID) > MaxKeyBytes {
		return fmt.Errorf("%w: its ID has %d bytes, and must have from 1 to %d", ErrInvalid, len(c.ID), MaxKeyBytes)
	}
	if len(c.Writes) == 0 || len(c.Writes) > MaxWrites {
		return fmt.Errorf("%w: it has %d writes, and must have from 1 to %d", ErrInvalid, len(c.Writes), MaxWrites)
	}
	seen := make(map[string]bool, len(c.Writes))
	for _, w := range c.Writes {
		switch {
		case w.Key == "" || len(w.Key) > MaxKeyBytes:
			return fmt.Errorf("%w: key %.40q has %d bytes, and must have from 1 to %d", ErrInvalid, w.Key, len(w.Key), MaxKeyBytes)
		case !utf8.ValidString(w.Key):
			return fmt.Errorf("%w: key %q is not UTF-8", ErrInvalid, w.Key)
		case len(w.Value) > MaxValueBytes:
			return fmt.Errorf("%w: the value of %q has %d bytes, over the limit of %d", ErrInvalid, w.Key, len(w.Value), MaxValueBytes)
		case seen[w.Key]:
			return fmt.Errorf("%w: it writes %q twice", ErrInvalid, w.Key)
		}
		seen[w.Key] = true
	}
	return nil
}
