package tactus

import (
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/savecodec"
)

// Persist has the kind saved with its zone, and returns it. Entities keep their IDs, so references to them hold.
//
// A persistent entity is saved whether or not a player controls it, and stays when that player leaves. It then has no
// owner, and [Kind.Avatar] finds it again. What follows a player from zone to zone goes in a [Profile].
//
// Every field is saved by name, unless tagged transient. Persist panics if one cannot be, as a pointer or a tick cannot.
// Saved data that the game does not declare is written back as it was, until the game names it as dropped.
func (k *Kind[T]) Persist(migrations ...Migration[T]) *Kind[T] {
	return declared[*Kind[T]]("kind", k.core.Name)(k, k.core.Persist(untyped(migrations)))
}

// Persist has the state saved with its zone, as [Kind.Persist] does, and returns it.
func (s *Shared[T]) Persist(migrations ...Migration[T]) *Shared[T] {
	return declared[*Shared[T]]("shared state", s.core.Name)(s, s.core.Persist(untyped(migrations)))
}

// Was has a persistent kind load the entities that were saved under its former names, newest first, and returns it.
// Call it after [Kind.Persist].
func (k *Kind[T]) Was(names ...string) *Kind[T] {
	return declared[*Kind[T]]("kind", k.core.Name)(k, k.core.Rename(names))
}

// Was has a persistent state load from its former names, as [Kind.Was] does, and returns it.
func (s *Shared[T]) Was(names ...string) *Shared[T] {
	return declared[*Shared[T]]("shared state", s.core.Name)(s, s.core.Rename(names))
}

// DropSaved names kinds and shared states that the game once saved and has given up. Each zone's next save deletes
// them; otherwise they are carried along for good. For a field, use the tag option dropped=.
func (g *Game) DropSaved(names ...string) {
	for _, name := range names {
		declared[*Game]("dropped name", name)(g, g.core().DropSaved(name))
	}
}

// Avatar returns the entity that [Kind.LastControlled] finds, or else spawns fresh as the player's. Call it in Join.
//
// A guest has no account to come back with. So its avatar is not saved, and is despawned after its Leave, unless an
// account has taken control of it. Nothing is spawned for a player who has left.
func (k *Kind[T]) Avatar(p *Player, fresh T) ID {
	return p.core().Avatar(k.core, unsafe.Pointer(&fresh))
}

// LastControlled returns the entity of a persistent kind that the player's account last controlled in this zone, even
// before a restart. It is not ok for a guest, or if the entity has since been despawned or controlled by someone else.
// It panics if the kind is not persistent.
func (k *Kind[T]) LastControlled(p *Player) (id ID, ok bool) {
	id = p.core().LastControlled(k.core)
	return id, id != 0
}

// A Migration loads a T that was saved in an older shape.
type Migration[T any] struct{ core savecodec.Migration }

// Migrate returns a migration from the struct as it was to the struct as it is. Adding, renaming, dropping and widening
// fields need none.
//
// Earlier migrations lead to Old, and make a chain: Migrate(v2ToV3, Migrate(v1ToV2)). A save enters the chain at the
// struct that it fits, even if it lacks some of that struct's fields, and no migration runs on it twice. A save that
// could be from either side of a migration is refused. Make Old a copy of the struct in the last release before the
// change.
//
// Old and New must differ in their saved fields, or the declaration that is given the migration panics. When only a
// field's meaning changes, rename it, as from Gold to Cents.
func Migrate[Old, New any](convert func(Old) New, earlier ...Migration[Old]) Migration[New] {
	return Migration[New]{savecodec.Migrate(convert, untyped(earlier)...)}
}

func untyped[T any](migrations []Migration[T]) (all []savecodec.Migration) {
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
type Profile[T any] struct{ core *game.Profile }

// NewProfile declares the game's one profile, which starts as the zero T for each account.
func NewProfile[T any](g *Game, migrations ...Migration[T]) *Profile[T] {
	t := reflect.TypeFor[T]()
	return &Profile[T]{declared[*game.Profile]("profile", t.String())(g.core().DeclareProfile(t, untyped(migrations)))}
}
