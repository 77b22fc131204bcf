package storetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tactus-netcode/tactus/store"
)

func refusesInvalid(s subject) {
	good := write("good", "1", 0)
	for _, c := range []store.Commit{
		store.NewCommit(),
		{Writes: []store.Write{good}},
		store.NewCommit(good, good),
		store.NewCommit(good, write("", "1", 0)),
		store.NewCommit(good, write("\xff", "1", 0)),
		store.NewCommit(good, write(strings.Repeat("k", store.MaxKeyBytes+1), "1", 0)),
	} {
		s.wantCommit(c, store.ErrInvalid)
	}
	s.wantKeys("")
}

func stopsWhenCancelled(s subject) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	c := store.NewCommit(write("k", "1", 0))
	if err := s.store.Commit(ctx, c); !errors.Is(err, context.Canceled) {
		s.Errorf("Commit returned %v, want %v", err, context.Canceled)
	}
	s.wantCommit(c, nil)
	s.wantNewest("k", "1", 1)
}

func conflictWritesNothing(s subject) {
	s.commit(write("a", "one", 0), write("b", "one", 0))
	for _, stale := range []store.Write{write("b", "x", 0), write("b", "x", 2), write("c", "x", 1)} {
		s.wantCommit(store.NewCommit(write("a", "x", 1), write("new", "x", 0), stale), store.ErrConflict)
		s.wantCommit(store.NewCommit(stale, write("a", "x", 1)), store.ErrConflict)
	}
	s.wantNewest("a", "one", 1)
	s.wantPrevious("a", "", 0)
	s.wantKeys("", "a", "b")
}

func fencesOldOwner(s subject) {
	s.commit(write("zone/a", "world", 0), write("profile/ada", "hat", 0))
	s.commit(write("zone/a", "world", 1))
	s.wantCommit(store.NewCommit(write("zone/a", "stale", 1), write("profile/ada", "stale", 1)), store.ErrConflict)
	s.wantNewest("zone/a", "world", 2)
	s.wantNewest("profile/ada", "hat", 1)
}

func repeatsOnce(s subject) {
	s.commit(write("zone/a", "one", 0))
	c := s.commit(write("profile/ada", "hat", 0), write("zone/a", "two", 1))
	s.wantCommit(c, nil)
	s.wantNewest("zone/a", "two", 2)
	s.wantPrevious("zone/a", "one", 1)
	s.wantCommit(store.NewCommit(c.Writes...), store.ErrConflict)

	// The player has gone on to another zone before the first one hears the outcome.
	s.commit(write("zone/b", "one", 0), write("profile/ada", "no hat", 1))
	s.wantCommit(c, nil)
	s.wantNewest("profile/ada", "no hat", 2)

	s.commit(write("zone/a", "successor", 2))
	s.wantCommit(c, store.ErrConflict)
	s.wantNewest("zone/a", "successor", 3)
}

func raceHasOneWinner(s subject) {
	for revision := range store.Revision(3) {
		var (
			results [8]error
			racers  sync.WaitGroup
		)
		own := func(i int) string { return fmt.Sprint("racer/", revision, "/", i) }
		for i := range results {
			racers.Go(func() {
				results[i] = s.store.Commit(s.Context(), store.NewCommit(write(own(i), "won", 0), write("zone/a", own(i), revision)))
			})
		}
		racers.Wait()
		winners := 0
		for i, err := range results {
			switch {
			case err == nil:
				winners++
				s.wantNewest("zone/a", own(i), revision+1)
			case errors.Is(err, store.ErrConflict):
				s.wantNewest(own(i), "", 0)
			default:
				s.Fatal(err)
			}
		}
		if winners != 1 {
			s.Fatalf("%d commits won the race for revision %d", winners, revision+1)
		}
	}
}

// movesLoseNothing passes coins round a ring of purses, one mover to a purse.
func movesLoseNothing(s subject) {
	const purses, moves = 4, 10
	purse := func(i int) string { return fmt.Sprint("purse/", i%purses) }
	coins := strings.Repeat("o", moves)
	for i := range purses {
		s.commit(write(purse(i), coins, 0))
	}
	var movers sync.WaitGroup
	for i := range purses {
		movers.Go(func() {
			for moved, tries := 0, 0; moved < moves; tries++ {
				switch err := s.move(purse(i), purse(i+1)); {
				case err == nil:
					moved++
				case !errors.Is(err, store.ErrConflict) || tries > 100*purses*moves:
					s.Errorf("try %d: %v", tries, err)
					return
				}
			}
		})
	}
	movers.Wait()
	for i := range purses {
		s.wantNewest(purse(i), coins, 1+2*moves)
	}
}

func (s subject) move(from, to string) error {
	a, errA := s.store.Load(s.Context(), from)
	b, errB := s.store.Load(s.Context(), to)
	if err := errors.Join(errA, errB); err != nil {
		return err
	}
	return s.store.Commit(s.Context(), store.NewCommit(
		write(from, strings.TrimPrefix(string(a.Value), "o"), a.Revision), write(to, string(b.Value)+"o", b.Revision)))
}

func undoesWholeCommit(s subject) {
	s.commit(write("zone/a", "hat, key", 0), write("profile/ada", "no hat", 0))
	s.commit(write("zone/a", "bare", 1), write("profile/ada", "hat", 1), write("profile/new", "key", 0))
	undo, err := store.PlanUndo(s.Context(), s.store, "zone/a")
	if err != nil {
		s.Fatal(err)
	}
	s.wantCommit(undo.Commit, nil)
	s.wantNewest("zone/a", "hat, key", 3)
	s.wantNewest("profile/ada", "no hat", 3)
	s.wantNewest("profile/new", "", 2)
}
