package store

import (
	"context"
	"errors"
	"fmt"
)

// ErrWrittenSince reports that a commit cannot be undone whole, because some of its keys have been written again.
var ErrWrittenSince = errors.New("store: keys have been written since")

// An Undo is a plan to take back one commit. A zone and the profiles saved with it go back together, or an item
// that moved between them would exist twice or not at all.
type Undo struct {
	// Commit gives each key the value that it had before, or nothing if it was new. It is a commit like any other:
	// a server that still holds one of the keys is fenced out, and it can be undone in turn.
	Commit Commit
	// WrittenSince lists the keys that Commit leaves out, because a later commit wrote them.
	WrittenSince []string
}

// PlanUndo plans to take back the newest commit to key, which must be that commit's first key. It writes nothing:
// pass the plan's commit to s.
//
// With [ErrWrittenSince] it still returns a plan, for an operator who accepts that items may be doubled or lost.
func PlanUndo(ctx context.Context, s Store, key string) (Undo, error) {
	last, err := s.Load(ctx, key)
	switch {
	case err != nil:
		return Undo{}, err
	case last.Revision == 0:
		return Undo{}, fmt.Errorf("store: there is no key %q", key)
	case len(last.CommitKeys) == 0:
		return Undo{}, notFirst(ctx, s, key, last.CommitID)
	}
	undo := Undo{Commit: NewCommit()}
	for _, k := range last.CommitKeys {
		newest, err := s.Load(ctx, k)
		if err != nil {
			return Undo{}, err
		}
		if newest.CommitID != last.CommitID {
			undo.WrittenSince = append(undo.WrittenSince, k)
			continue
		}
		previous, err := s.Previous(ctx, k)
		if err != nil {
			return Undo{}, err
		}
		if k == key && len(previous.Value) == 0 {
			return Undo{}, fmt.Errorf("store: %q has no earlier value to go back to", key)
		}
		undo.Commit.Writes = append(undo.Commit.Writes, Write{Key: k, Value: previous.Value, Expect: newest.Revision})
	}
	if len(undo.WrittenSince) > 0 {
		return undo, fmt.Errorf("%w they were committed with %q, so going back may double or lose items: %q",
			ErrWrittenSince, key, undo.WrittenSince)
	}
	return undo, nil
}

// notFirst explains which key to undo instead.
func notFirst(ctx context.Context, s Store, key, commitID string) error {
	keys, err := s.Keys(ctx, "")
	if err != nil {
		return err
	}
	for _, k := range keys {
		r, err := s.Load(ctx, k)
		if err != nil {
			return err
		}
		if r.CommitID == commitID && len(r.CommitKeys) > 0 {
			return fmt.Errorf("store: %q was committed with %q: undo that key, and both go back", key, k)
		}
	}
	return fmt.Errorf("store: %q cannot go back alone, and the key that it was committed with has been written since", key)
}
