package tactus

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Step is one call of a step or motion function. Such a function runs on the server and, as prediction, on the
// client, there many times for one tick. So it should depend on nothing but its arguments and shared states.
type Step struct{ inner game.Step }

func (s *Step) core() *game.Step { return &s.inner }

// DT returns the length of the tick in seconds. It is the same float64 on both ends.
func (s *Step) DT() float64 { return s.core().DT() }

// Now returns the network time of the tick, in whole milliseconds, and the same on both ends. Use it for cooldowns
// that are predicted.
func (s *Step) Now() clock.NetworkTime { return s.core().Now() }

// Tick returns the tick that the step is for. With a late input it is behind the zone's.
func (s *Step) Tick() clock.Tick { return s.core().Tick() }

// Entity returns the entity being stepped. In the function of [NewWorldStep] that is zero.
func (s *Step) Entity() ID { return s.core().Entity() }

// Teleport says that the entity jumps in this step, so that it is not drawn in between. The function of
// [NewWorldStep] calls [Kind.Teleport] instead.
func (s *Step) Teleport() { s.core().Teleport() }

func (s *Step) shared(k *game.Kind) unsafe.Pointer     { return s.core().Shared(k) }
func (s *Step) emit(p *game.Payload, v unsafe.Pointer) { s.core().Emit(p, v) }

// A client's replay rebuilds each entity by itself, so two that shared a slice here would not do so there.
func (s *Step) spawn(k *game.Kind, v unsafe.Pointer) state.ID {
	k.Type.Unshare(v)
	return s.core().Spawn(k, v)
}

func (s *Step) entities(k *game.Kind) game.Entities { return s.core().Members(k) }
func (s *Step) anyEntities() game.Entities          { return s.core().World() }

// A Scope is somewhere that shared state can be read: a *[Zone], a *[Step] or a *[Replica].
type Scope interface {
	shared(*game.Kind) unsafe.Pointer
}

// A Simulation is somewhere that things can happen: a *[Zone] or a *[Step]. Any step can spawn and emit. Only inside
// [NewWorldStep] can one reach other entities, and then only the members; any other attempt panics.
type Simulation interface {
	Scope
	emit(*game.Payload, unsafe.Pointer)
	spawn(*game.Kind, unsafe.Pointer) state.ID
	entities(*game.Kind) game.Entities
	anyEntities() game.Entities
}
