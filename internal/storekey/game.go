package storekey

import (
	"context"
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/store"
)

// BindGame makes a store that has no game yet this game's, and refuses another game's.
func BindGame(ctx context.Context, s store.Store, game string) error {
	for {
		record, err := s.Load(ctx, Game)
		switch owner := string(record.Value); {
		case err != nil:
			return fmt.Errorf("cannot read which game the store belongs to: %w", err)
		case owner == game:
			return nil
		case owner != "":
			return fmt.Errorf("the store belongs to the game %.64q, and this is %q: give each game its own, "+
				"or after a rename delete the store's key %q", owner, game, Game)
		}
		write := store.Write{Key: Game, Value: []byte(game), Expect: record.Revision}
		err = s.Commit(ctx, store.Commit{ID: fmt.Sprintf("game-%d", record.Revision), Writes: []store.Write{write}})
		// Another server may have been first, which the next read shows.
		if err != nil && !errors.Is(err, store.ErrConflict) {
			return fmt.Errorf("cannot write the game's name to the store: %w", err)
		}
	}
}
