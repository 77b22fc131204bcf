// Package storetest checks that a [store.Store] keeps the promises that saves depend on.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/store"
)

// Run tests a store. For each subtest it calls open, which returns an empty store and registers its clean-up.
//
// It cannot test that a commit survives a crash: that rests on the database's own settings.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(subject)
	}{
		{"KeepsTheNewestAndThePrevious", keepsNewestAndPrevious},
		{"CarriesAnyKeyAndAnyBytes", carriesAnything},
		{"CommitsAZoneWithManyProfiles", commitsManyKeys},
		{"SharesNoMemory", sharesNoMemory},
		{"ListsKeysByPrefix", listsKeys},
		{"RefusesInvalidCommits", refusesInvalid},
		{"StopsForACancelledContext", stopsWhenCancelled},
		{"ConflictWritesNothing", conflictWritesNothing},
		{"FencesOutAnOldOwner", fencesOldOwner},
		{"RepeatedCommitTakesEffectOnce", repeatsOnce},
		{"RepeatMayRaceItsFirstAttempt", repeatMayRace},
		{"RaceHasOneWinner", raceHasOneWinner},
		{"ConcurrentMovesLoseNothing", movesLoseNothing},
		{"UndoesAWholeCommit", undoesWholeCommit},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(subject{t, open(t)}) })
	}
}

type subject struct {
	*testing.T
	store store.Store
}

func write(key, value string, expect store.Revision) store.Write {
	return store.Write{Key: key, Value: []byte(value), Expect: expect}
}

func (s subject) commit(writes ...store.Write) store.Commit {
	s.Helper()
	c := store.NewCommit(writes...)
	s.wantCommit(c, nil)
	return c
}

func (s subject) wantCommit(c store.Commit, want error) {
	s.Helper()
	if err := s.store.Commit(s.Context(), c); !errors.Is(err, want) {
		s.Fatalf("Commit returned %v, want %v", err, want)
	}
}

func (s subject) wantNewest(key, value string, revision store.Revision) store.Record {
	s.Helper()
	r, err := s.store.Load(s.Context(), key)
	if err != nil || string(r.Value) != value || r.Revision != revision {
		s.Fatalf("Load(%.40q) = %.40q at %d, %v; want %.40q at %d", key, r.Value, r.Revision, err, value, revision)
	}
	return r
}

func (s subject) wantPrevious(key, value string, revision store.Revision) store.Record {
	s.Helper()
	r, err := s.store.Previous(s.Context(), key)
	if err != nil || string(r.Value) != value || r.Revision != revision {
		s.Fatalf("Previous(%.40q) = %.40q at %d, %v; want %.40q at %d", key, r.Value, r.Revision, err, value, revision)
	}
	return r
}

func (s subject) wantKeys(prefix string, want ...string) {
	s.Helper()
	if got, err := s.store.Keys(s.Context(), prefix); err != nil || !slices.Equal(got, want) {
		s.Fatalf("Keys(%q) = %.40q, %v; want %.40q", prefix, got, err, want)
	}
}

func keepsNewestAndPrevious(s subject) {
	s.wantNewest("zone/a", "", 0)
	s.wantPrevious("zone/a", "", 0)
	s.commit(write("zone/a", "one", 0))
	s.wantPrevious("zone/a", "", 0)
	second := s.commit(write("zone/a", "two", 1))
	third := s.commit(write("zone/a", "three", 2), write("profile/ada", "hat", 0))
	if r := s.wantNewest("zone/a", "three", 3); r.CommitID != third.ID || !slices.Equal(r.CommitKeys, []string{"zone/a", "profile/ada"}) {
		s.Errorf("the newest record names commit %q of %q", r.CommitID, r.CommitKeys)
	}
	if r := s.wantPrevious("zone/a", "two", 2); r.CommitID != second.ID {
		s.Errorf("the previous record names commit %q, want %q", r.CommitID, second.ID)
	}
	s.commit(write("zone/a", "", 3))
	s.wantNewest("zone/a", "", 4)
	s.wantPrevious("zone/a", "three", 3)
}

func carriesAnything(s subject) {
	keys := []string{
		"a", "A", "a ", "a.b", "a/b", "a.*", ">", "../a", "#", "'; --", "a\x00b", "a\nb", "\u00e9", "e\u0301", "zone/農場🌱",
		string(bytes.Repeat([]byte("k"), store.MaxKeyBytes)),
	}
	for _, key := range keys {
		s.commit(write(key, "\x00\xff"+key, 0))
	}
	for _, key := range keys {
		s.wantNewest(key, "\x00\xff"+key, 1)
	}
	s.wantKeys("", slices.Sorted(slices.Values(keys))...)

	var large []byte
	for i := 0; len(large) < 3<<20; i++ {
		large = fmt.Appendf(large, "%d,", i)
	}
	s.commit(write("large", string(large), 0))
	s.commit(write("large", string(large[1:]), 1))
	s.commit(write("large", "small", 2))
	s.wantNewest("large", "small", 3)
	s.wantPrevious("large", string(large[1:]), 2)
}

func commitsManyKeys(s subject) {
	writes := []store.Write{write("zone/a", "world", 0)}
	for i := range 500 {
		writes = append(writes, write(fmt.Sprint("profile/", i), fmt.Sprint(i), 0))
	}
	s.commit(writes...)
	for _, w := range writes {
		s.wantNewest(w.Key, string(w.Value), 1)
	}
}

func sharesNoMemory(s subject) {
	clear(s.commit(write("k", "one", 0)).Writes[0].Value)
	clear(s.wantNewest("k", "one", 1).Value)
	kept := s.wantNewest("k", "one", 1)
	s.commit(write("k", "two", 1))
	clear(s.wantPrevious("k", "one", 1).Value)
	s.wantPrevious("k", "one", 1)
	s.commit(write("k", "six", 2))
	if string(kept.Value) != "one" {
		s.Errorf("later commits changed a loaded value to %q", kept.Value)
	}
}

func listsKeys(s subject) {
	s.wantKeys("")
	s.commit(write("zone/b", "1", 0), write("zone/B", "1", 0), write("zones", "1", 0), write("profile/a", "1", 0))
	s.commit(write("zone/b", "", 1), write("zone/a", "1", 0))
	s.wantKeys("zone/", "zone/B", "zone/a", "zone/b")
	s.wantKeys("prof", "profile/a")
	s.wantKeys("zone_")
	s.wantKeys("%")
}
