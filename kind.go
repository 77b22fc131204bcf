package tactus

import (
	"iter"
	"reflect"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// An ID names an entity, whatever its kind, and is never used again in its zone. Zero names none. A field of this
// type is a reference to an entity.
type ID = state.ID

// A Kind is a type of entity.
type Kind[T any] struct{ core *game.Kind }

// NewKind declares a kind of entity whose state is the struct T.
func NewKind[T any](g *Game, name string) *Kind[T] {
	return &Kind[T]{declared[*game.Kind]("kind", name)(g.core().DeclareKind(name, "", reflect.TypeFor[T]()))}
}

// NewMovingKind declares a kind whose entities move by themselves, as projectiles do. The motion function runs for
// each of them every tick, and returns false to despawn it. A client runs it too, for those that its own steps spawn.
func NewMovingKind[T any](g *Game, name string, motion func(step *Step, entity *T) (alive bool)) *Kind[T] {
	k := NewKind[T](g, name)
	k.core.SetMotion(func(s *game.Step, v unsafe.Pointer) bool { return motion(handle.Cast[Step](s), (*T)(v)) })
	return k
}

// Spawn adds an entity. One that a step spawns belongs to the stepped entity's owner, whose client shows it at once.
// There its ID is provisional until the server's is known. The step may store that ID, or put it in an event.
//
// A step's spawn, and any member of the world step, gets its own copy of the slices and maps that travel.
func (k *Kind[T]) Spawn(in Simulation, entity T) ID { return in.spawn(k.core, unsafe.Pointer(&entity)) }

// Despawn removes an entity, if it is there. It is safe while ranging over [Kind.All].
func (k *Kind[T]) Despawn(in Simulation, id ID) { in.entities(k.core).Despawn(k.core, id) }

// Get returns an entity to read and change, or nil if there is none of this kind.
func (k *Kind[T]) Get(in Simulation, id ID) *T { return (*T)(in.entities(k.core).Get(k.core, id)) }

// All yields the entities to read and change, oldest first. It leaves out those that are spawned meanwhile.
func (k *Kind[T]) All(in Simulation) iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		entities := in.entities(k.core)
		for slot := range entities.Slots(k.core) {
			id, value := entities.At(k.core, slot)
			if value != nil && !yield(id, (*T)(value)) {
				return
			}
		}
	}
}

// Len returns the number of entities.
func (k *Kind[T]) Len(in Simulation) int { return in.entities(k.core).Len(k.core) }

// Teleport says that an entity jumps in this tick, so that it is not drawn in between.
func (k *Kind[T]) Teleport(in Simulation, id ID) { in.entities(k.core).TeleportEntity(k.core, id) }

// SetOwner gives an entity to a player, or with nil to nobody. Its owner always sees it, exact and with the fields
// tagged owner. The entity outlasts its owner, unless that player controls it.
func (k *Kind[T]) SetOwner(z *Zone, id ID, p *Player) { z.core().SetOwner(k.core, id, p.core()) }

// Owner returns an entity's owner, or nil.
func (k *Kind[T]) Owner(z *Zone, id ID) *Player {
	return handle.Cast[Player](z.core().Owner(k.core, id))
}

// VisibleIf installs the game's own rule of interest. Each tick it is asked, for each player, about the entities
// inside that player's area of interest, and the one that it follows. It is also asked just after a player's Join and
// just before its Leave, but never outside the two. It must not change the zone.
func (k *Kind[T]) VisibleIf(z *Zone, rule func(p *Player, id ID, entity *T) bool) {
	z.core().SetVisible(k.core, func(p *zone.Player, id ID, v unsafe.Pointer) bool { return rule(handle.Cast[Player](p), id, (*T)(v)) })
}

// SetViewRadius gives the kind a radius of its own, in place of each player's, as for towers that are seen from afar.
// Zero is no limit, and [SeesNothing] shows each player only its own. A player whose radius is SeesNothing still sees
// none. It panics if the kind has no axes.
func (k *Kind[T]) SetViewRadius(z *Zone, r float64) { z.core().SetViewRadius(k.core, r) }

// SeenAt yields copies of the entities as viewers saw them in a view, such as the [Cause.View] of a shot. Fields
// tagged owner are zero. An entity may have despawned since.
func (k *Kind[T]) SeenAt(z *Zone, v View) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		var entity T
		z.core().Seen(k.core, v.inner, unsafe.Pointer(&entity), func(id ID) bool { return yield(id, entity) })
	}
}

// View yields the entities as a client should draw them in this frame: its own and the members of the world step
// predicted, and the rest interpolated.
func (k *Kind[T]) View(r *Replica) iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		var entity, zero T
		r.core().Each(k.core, func(id ID, pose scene.Pose) bool {
			entity = zero
			pose.Load(unsafe.Pointer(&entity))
			return yield(id, entity)
		})
	}
}

// ViewOf returns one entity of [Kind.View].
func (k *Kind[T]) ViewOf(r *Replica, id ID) (entity T, ok bool) {
	pose, ok := r.core().Pose(k.core, id)
	if ok {
		pose.Load(unsafe.Pointer(&entity))
	}
	return entity, ok
}

// OnChange adds a callback for each entity that appears in a client's view or disappears from it, with its first or
// last state.
func (k *Kind[T]) OnChange(r *Replica, f func(c Change, entity T)) (remove func()) {
	return r.core().OnChange(k.core, func(c scene.Change, pose scene.Pose) {
		var entity T
		pose.Load(unsafe.Pointer(&entity))
		f(Change{ID: c.ID, Why: Why(c.Why), Was: c.Was}, entity)
	})
}

// OnCorrection adds a callback for each time that the server's state has visibly changed a client's prediction of an
// entity. The size is how far it moved, by its axes or else by all its lerp fields.
func (k *Kind[T]) OnCorrection(r *Replica, f func(id ID, size float64)) (remove func()) {
	return r.core().OnCorrection(k.core, f)
}

// SetCorrectionFade says how long a client takes to fade 95% of a correction out of what it draws. The default is
// 240 ms, and zero shows each at once.
func (k *Kind[T]) SetCorrectionFade(r *Replica, d time.Duration) {
	r.core().SetCorrectionFade(k.core, d)
}

// A Change says that an entity has appeared in a client's view, or disappeared from it.
type Change struct {
	ID  ID
	Why Why
	// Was is the provisional ID that a [Confirmed] entity had until now.
	Was ID
}

// Why is the cause of a [Change].
type Why string

// The causes of a change. The first four take effect on the render clock, unless the entity is predicted.
const (
	Spawned   Why = "spawned"
	Despawned Why = "despawned"
	// Entered and Left are about an entity that lives on outside the area of interest, or in a zone that the
	// client has just joined or moved on from.
	Entered Why = "entered"
	Left    Why = "left"
	// Predicted is a spawn that the client has predicted, under a provisional ID. It is later Confirmed, and takes the
	// server's ID, or Withdrawn, which says that it never happened.
	Predicted Why = "predicted"
	Confirmed Why = "confirmed"
	Withdrawn Why = "withdrawn"
)

// A Shared state belongs to the zone as a whole, as its walls, scores or countdown do. Every player sees it.
type Shared[T any] struct{ core *game.Kind }

// NewShared declares a shared state, which starts as the zero T in each zone.
func NewShared[T any](g *Game, name string) *Shared[T] {
	return &Shared[T]{declared[*game.Kind]("shared state", name)(g.core().DeclareKind(name, state.Shared, reflect.TypeFor[T]()))}
}

// Get returns the state. Change it only through a [Zone] or, if it is a member, in the world step. A client's steps see
// the newest that has arrived, and its frames see it on the render clock. Both see a member as it is predicted.
func (s *Shared[T]) Get(in Scope) *T { return (*T)(in.shared(s.core)) }
