package store_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/store"
)

func Example() {
	ctx, saves := context.Background(), new(store.Memory)

	first := store.NewCommit(
		store.Write{Key: "zone/farm", Value: []byte("no turnip")},
		store.Write{Key: "profile/ada", Value: []byte("a turnip")},
	)
	fmt.Println(saves.Commit(ctx, first))
	fmt.Println(saves.Commit(ctx, first), "on a repeat")

	stale := store.NewCommit(store.Write{Key: "zone/farm", Value: []byte("a turnip")})
	fmt.Println(saves.Commit(ctx, stale))
	// Output:
	// <nil>
	// <nil> on a repeat
	// store: conflict: "zone/farm" is at revision 1, not 0
}

// put commits pairs of key and value.
func put(t *testing.T, s store.Store, pairs ...string) {
	t.Helper()
	c := store.NewCommit()
	for pair := range slices.Chunk(pairs, 2) {
		r, _ := s.Load(t.Context(), pair[0])
		c.Writes = append(c.Writes, store.Write{Key: pair[0], Value: []byte(pair[1]), Expect: r.Revision})
	}
	if err := s.Commit(t.Context(), c); err != nil {
		t.Fatal(err)
	}
}

func TestUndoNamesProfilesThatHaveMovedOn(t *testing.T) {
	s := new(store.Memory)
	put(t, s, "zone/a", "hat", "profile/ada", "-", "profile/bo", "-")
	put(t, s, "zone/a", "-", "profile/ada", "hat", "profile/bo", "tired")
	for range 3 {
		put(t, s, "zone/b", "hat", "profile/ada", "-")
	}
	undo, err := store.PlanUndo(t.Context(), s, "zone/a")
	if !errors.Is(err, store.ErrWrittenSince) || !strings.Contains(err.Error(), "profile/ada") {
		t.Errorf("got %v", err)
	}
	want := []store.Write{{Key: "zone/a", Value: []byte("hat"), Expect: 2}, {Key: "profile/bo", Value: []byte("-"), Expect: 2}}
	if !reflect.DeepEqual(undo.Commit.Writes, want) || !slices.Equal(undo.WrittenSince, []string{"profile/ada"}) {
		t.Errorf("the plan is %+v", undo)
	}
}

func TestUndoRefusesWithTheReason(t *testing.T) {
	s := new(store.Memory)
	put(t, s, "zone/a", "1", "profile/left", "1")
	put(t, s, "zone/a", "2", "profile/ada", "1")
	put(t, s, "zone/new", "1")
	for key, want := range map[string]string{
		"zone/none":    "no key",
		"zone/new":     "no earlier value",
		"profile/ada":  `committed with "zone/a"`,
		"profile/left": "cannot go back alone",
	} {
		if _, err := store.PlanUndo(t.Context(), s, key); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", key, err, want)
		}
	}
}

func TestUndoCanBeUndone(t *testing.T) {
	s := new(store.Memory)
	put(t, s, "zone/a", "1")
	put(t, s, "zone/a", "2", "profile/ada", "hat")
	for _, want := range []string{"", "hat"} {
		undo, err := store.PlanUndo(t.Context(), s, "zone/a")
		if err := errors.Join(err, s.Commit(t.Context(), undo.Commit)); err != nil {
			t.Fatal(err)
		}
		if r, _ := s.Load(t.Context(), "profile/ada"); string(r.Value) != want {
			t.Errorf("the profile holds %q, want %q", r.Value, want)
		}
	}
}

func TestRecordPacksAndRefusesEachTruncation(t *testing.T) {
	want := store.Record{Value: []byte("world"), Revision: 300, CommitID: "id", CommitKeys: []string{"zone/é", "b"}}
	data, _ := want.MarshalBinary()
	var got store.Record
	if err := got.UnmarshalBinary(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for n := range data {
		if got.UnmarshalBinary(data[:n]) == nil {
			t.Errorf("the first %d bytes passed for a record", n)
		}
	}
}
