package storetest

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tactus-netcode/tactus/store"
)

const (
	// A race cannot be forced from outside a store, so it is offered many times.
	repeatRounds = 20
	repeatRacers = 4
)

// repeatMayRace makes each commit several times at once, as when a server gives up on a slow attempt that is still
// under way. A store that answers one of them with a conflict ends a zone whose save has in fact been made.
func repeatMayRace(s subject) {
	if err := raceRepeats(s.Context(), s.store); err != nil {
		s.Fatal(err)
	}
	for round := range repeatRounds {
		zone, profile := keysOf(round)
		s.wantNewest(zone, "1", 2)
		s.wantPrevious(zone, "0", 1)
		s.wantNewest(profile, "1", 2)
	}
}

func keysOf(round int) (zone, profile string) {
	return fmt.Sprint("zone/", round), fmt.Sprint("profile/", round)
}

// raceRepeats creates keys and then updates them, since a database finds the two races in different ways.
func raceRepeats(ctx context.Context, s store.Store) error {
	for round := range repeatRounds {
		zone, profile := keysOf(round)
		for revision := range store.Revision(2) {
			value := fmt.Sprint(revision)
			c := store.NewCommit(write(zone, value, revision), write(profile, value, revision))
			if err := commitAtOnce(ctx, s, c); err != nil {
				return fmt.Errorf("a commit at revision %d raced its own repeat, and each must return nil; "+
					"after losing a race for a key, call Commit.Records again in a new transaction: %w", revision, err)
			}
		}
	}
	return nil
}

func commitAtOnce(ctx context.Context, s store.Store, c store.Commit) error {
	var results [repeatRacers]error
	var racers sync.WaitGroup
	start := make(chan struct{})
	for i := range results {
		racers.Go(func() {
			<-start
			results[i] = s.Commit(ctx, c)
		})
	}
	close(start)
	racers.Wait()
	return errors.Join(results[:]...)
}
