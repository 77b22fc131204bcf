package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/store"
)

// Restore takes back a key's last commit. Unless forced, it refuses if some of that commit's keys were written since.
func Restore(ctx context.Context, out io.Writer, s store.Store, typed string, force bool) error {
	key, err := find(ctx, s, typed)
	if err != nil {
		return err
	}
	undo, err := store.PlanUndo(ctx, s, key)
	if err != nil && !(force && errors.Is(err, store.ErrWrittenSince)) {
		return err
	}
	var report strings.Builder
	for _, w := range undo.Commit.Writes {
		if len(w.Value) == 0 {
			fmt.Fprintf(&report, "%s is empty again\n", printable(w.Key))
			continue
		}
		if w.Key == storekey.Game {
			fmt.Fprintf(&report, "the store belongs to the game %q again\n", w.Value)
			continue
		}
		contents, _, err := decode(w.Value)
		if err != nil {
			return fmt.Errorf("nothing was restored, because of the previous save of %q: %w", w.Key, err)
		}
		fmt.Fprintf(&report, "%s is back at %s\n", printable(w.Key), savedAt(contents))
	}
	for _, key := range undo.WrittenSince {
		fmt.Fprintf(&report, "%s was saved since, and stays as it is\n", printable(key))
	}
	if err := s.Commit(ctx, undo.Commit); err != nil {
		return err
	}
	_, err = io.WriteString(out, report.String())
	return err
}

// Delete commits an empty value to a key. The revision rises, so a server that still has the key cannot write it
// back, and the value becomes the previous one, so [Restore] brings it back.
func Delete(ctx context.Context, out io.Writer, s store.Store, key string) error {
	record, err := s.Load(ctx, key)
	switch {
	case err != nil:
		return err
	case record.Revision == 0:
		return unknownKey(ctx, s, key)
	case len(record.Value) == 0:
		// A second empty value would push out the one that Restore needs.
		return fmt.Errorf("%q holds nothing to delete", key)
	}
	if err := s.Commit(ctx, store.NewCommit(store.Write{Key: key, Expect: record.Revision})); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s is deleted; --restore brings it back, until a server writes it again\n", printable(key))
	return err
}

// unknownKey only suggests a near match, since one that differs in case may be another player's.
func unknownKey(ctx context.Context, s store.Store, typed string) error {
	near, err := find(ctx, s, typed)
	if err != nil {
		return fmt.Errorf("nothing was deleted: %w", err)
	}
	return fmt.Errorf("nothing was deleted: the store has no key %q, but it has %q", typed, near)
}
