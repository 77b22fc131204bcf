package tactus

import (
	"reflect"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/persist"
)

// Persist has the kind saved with its zone, and returns it. Entities keep their IDs, so references to them hold.
//
// A save is the world without its players: an entity that a player controls is left out, and one that a player
// merely owns comes back with no owner. What belongs to a player goes in a [Profile].
//
// Fields are saved by name, unless tagged transient. Persist panics if one cannot be, as ticks and network time cannot.
func (k *Kind[T]) Persist(migrations ...Migration[T]) *Kind[T] {
	return declared[*Kind[T]]("kind", k.core.Name)(k, k.core.Persist(untyped(migrations)))
}

// Persist has the state saved with its zone, as [Kind.Persist] does, and returns it.
func (s *Shared[T]) Persist(migrations ...Migration[T]) *Shared[T] {
	return declared[*Shared[T]]("shared state", s.core.Name)(s, s.core.Persist(untyped(migrations)))
}

// A Migration loads a T that was saved in an older shape.
type Migration[T any] struct{ core persist.Migration }

// Migrate returns a migration from the struct as it was to the struct as it is. Adding, removing and widening fields
// need none.
func Migrate[Old, New any](convert func(Old) New) Migration[New] {
	return Migration[New]{persist.Migrate(convert)}
}

func untyped[T any](migrations []Migration[T]) (all []persist.Migration) {
	for _, m := range migrations {
		all = append(all, m.core)
	}
	return all
}

// A Profile is what an account owns, such as an inventory. It follows its player from zone to zone, and is saved in
// one transaction with the zone that holds it, so a crash never doubles or loses what moved between the two. An
// account that joins one zone while it is in another is taken out of that one first.
//
// A profile stays on the server: show it to its player in fields tagged owner.
type Profile[T any] struct{ core *engine.Profile }

// NewProfile declares the game's one profile, which starts as the zero T for each account.
func NewProfile[T any](g *Game, migrations ...Migration[T]) *Profile[T] {
	t := reflect.TypeFor[T]()
	return &Profile[T]{declared[*engine.Profile]("profile", t.String())(g.core().DeclareProfile(t, untyped(migrations)))}
}
