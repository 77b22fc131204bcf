package game

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Effects are all that a step function can do beyond its own entity. A zone carries them out, and a client predicts
// them.
type Effects interface {
	// Shared returns a shared state: the live one on a server, and the newest known on a client.
	Shared(k *Kind) unsafe.Pointer
	// Emit records an event about the entity being stepped.
	Emit(event *Payload, value unsafe.Pointer)
	// Spawn adds an entity, which the stepped entity's owner owns. The ID is provisional on a client.
	Spawn(k *Kind, value unsafe.Pointer) state.ID
	// Teleport keeps the entity being stepped from being interpolated across this tick.
	Teleport()
}

// A Step is one call of a step or motion function. Both ends make it here, so that both give the same numbers.
type Step struct {
	Effects
	tick   clock.Tick
	now    clock.NetworkTime
	dt     float64
	entity state.ID
	world  World // nil outside the world step
}

// NewStep returns the step of an entity for a tick.
func NewStep(schedule clock.Schedule, tick clock.Tick, entity state.ID, effects Effects) Step {
	// Whole milliseconds are exact in TypeScript too, so a cooldown ends on the same tick in both.
	now := schedule.TimeOf(tick)
	now -= now % clock.NetworkTime(time.Millisecond)
	return Step{Effects: effects, tick: tick, now: now, dt: 1 / float64(schedule.RateAt(tick)), entity: entity}
}

// Tick returns the tick that the step is for.
func (s *Step) Tick() clock.Tick { return s.tick }

// Now returns that tick's time, rounded down to a millisecond.
func (s *Step) Now() clock.NetworkTime { return s.now }

// DT returns that tick's length in seconds.
func (s *Step) DT() float64 { return s.dt }

// Entity returns the entity being stepped, which is zero in the world's function.
func (s *Step) Entity() state.ID { return s.entity }

// Teleport implements [Effects]. It panics in the world's function, which has no entity.
func (s *Step) Teleport() {
	if s.entity == 0 {
		panic("tactus: the world step has no entity of its own: call the Teleport of a kind")
	}
	s.Effects.Teleport()
}
