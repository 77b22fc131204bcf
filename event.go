package tactus

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// An Event is something that happens at a tick, as a shot or an explosion does. Each client gets it once and in
// order, when its render clock reaches that tick. One that is kicked or moved, or whose zone closes, gets the last
// few at once.
type Event[T any] struct{ core *game.Payload }

// NewEvent declares an event.
func NewEvent[T any](g *Game, name string) *Event[T] {
	return &Event[T]{declared[*game.Payload]("event", name)(g.core().DeclareEvent(name, reflect.TypeFor[T]()))}
}

// Emit records an event. From a zone it goes to every player. From a step it goes to those who see the stepped
// entity, and its owner gets it at once, as a prediction. From the function of [NewWorldStep] it goes to every player,
// and each predicts it.
//
// A value that cannot travel is logged and counted, and is not emitted.
func (e *Event[T]) Emit(in Simulation, event T) { in.emit(e.core, unsafe.Pointer(&event)) }

// EmitTo records an event for one player.
func (e *Event[T]) EmitTo(p *Player, event T) {
	p.core().Emit(e.core, unsafe.Pointer(&event))
}

// EmitAbout records an event for the players who see an entity. It may have despawned in this tick: the event
// then goes to those who saw it last and, unless its kind has a [Kind.VisibleIf], to those near where it ended.
func (e *Event[T]) EmitAbout(in Simulation, id ID, event T) {
	in.anyEntities().EmitAbout(id, e.core, unsafe.Pointer(&event))
}

// A Cause says where an event came from. It is zero for one that no entity's own step or motion emitted.
type Cause struct {
	// Player owns the stepped entity, or is nil.
	Player *Player
	Entity ID
	// View is the world as the player saw it when they acted, checked and capped by the server.
	View View
}

// Emitted yields the events of this tick so far, for [Match.Tick] to act on.
func (e *Event[T]) Emitted(z *Zone) iter.Seq2[Cause, T] {
	return func(yield func(Cause, T) bool) {
		z.core().Emitted(e.core, func(c zone.Cause, v unsafe.Pointer) bool {
			return yield(Cause{Player: handle.Cast[Player](c.Player), Entity: c.Entity, View: View{c.View}}, *(*T)(v))
		})
	}
}

// An Occurrence says when an event happened. One that was lost and repaired fires late, with its own time.
type Occurrence struct {
	Tick clock.Tick
	Time clock.NetworkTime
	// Revision rises with each event of the zone. It is zero in a prediction.
	Revision clock.Revision
	// Predicted says that the client's prediction emitted it. The server's copy will not fire again.
	Predicted bool
}

// On adds a client's callback for the event.
func (e *Event[T]) On(r *Replica, f func(event T, when Occurrence)) (remove func()) {
	return r.core().OnEvent(e.core, e.listener(f))
}

// OnWithdrawn adds a client's callback for a predicted event that did not happen on the server. One that happened a few
// ticks apart, or with other floats, stands. If any other field was wrong, the server's event fires in its place.
func (e *Event[T]) OnWithdrawn(r *Replica, f func(event T, when Occurrence)) (remove func()) {
	return r.core().OnWithdrawn(e.core, e.listener(f))
}

func (e *Event[T]) listener(f func(T, Occurrence)) replica.EventFunc {
	return func(payload []byte, when scene.Occurrence) { f(unpack[T](e.core.Codec, payload), Occurrence(when)) }
}

// unpack decodes a payload that the engine checked on arrival.
func unpack[T any](c *state.Codec, payload []byte) (v T) {
	_ = c.Unmarshal(payload, unsafe.Pointer(&v))
	return v
}
