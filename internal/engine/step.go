package engine

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Step is one call of a step or motion function, on a server or, as prediction, on a client.
type Step struct {
	tick     clock.Tick
	now      clock.NetworkTime
	dt       float64
	id       state.ID
	sequence clock.InputSequence // zero unless a player's own input is being applied

	// On a server.
	zone      *Zone
	entity    *entity
	view      View
	spawned   []*entity
	recording *recording // nil unless the driver wants this call

	// On a client. Only the first prediction of an input has effects.
	predictor *predictor
	body      *body
	fresh     bool
}

func (s *Step) at(schedule clock.Schedule, tick clock.Tick) {
	// Whole milliseconds are exact in TypeScript too, so a cooldown ends on the same tick in both.
	t := schedule.TimeOf(tick)
	s.tick, s.now, s.dt = tick, t-t%clock.NetworkTime(time.Millisecond), 1/float64(schedule.RateAt(tick))
}

// Tick returns the tick that the step is for.
func (s *Step) Tick() clock.Tick { return s.tick }

// Now returns that tick's time, rounded down to a millisecond.
func (s *Step) Now() clock.NetworkTime { return s.now }

// DT returns that tick's length in seconds.
func (s *Step) DT() float64 { return s.dt }

// Entity returns the entity being stepped.
func (s *Step) Entity() state.ID { return s.id }

// Teleport keeps the entity being stepped from being interpolated across this tick.
func (s *Step) Teleport() {
	if s.zone != nil {
		s.entity.jumps++
	} else {
		s.body.jumps++
	}
}

// Shared returns a shared state: the live one on a server, and the newest known on a client.
func (s *Step) Shared(k *Kind) unsafe.Pointer {
	if s.zone != nil {
		return s.zone.Shared(k)
	}
	return s.predictor.shared(k)
}

// Emit records an event about the entity being stepped.
func (s *Step) Emit(event *Payload, value unsafe.Pointer) {
	if s.zone == nil {
		if s.fresh {
			s.predictor.emit(event, value)
		}
		return
	}
	if s.recording != nil {
		s.recording.emit(event, value)
	}
	cause := Cause{Player: s.entity.owner, Entity: s.id, View: s.view}
	s.zone.emit(emitted{payload: event, value: value, cause: cause, sequence: s.sequence, about: s.entity.kind})
}

// Spawn adds an entity, which the stepped entity's owner owns. The ID is provisional on a client.
func (s *Step) Spawn(k *Kind, value unsafe.Pointer) state.ID {
	if s.zone == nil {
		if s.fresh {
			return s.predictor.spawn(k, value)
		}
		return 0
	}
	k.in(s.zone.rules.Game)
	e := s.zone.spawn(k, value)
	e.setOwner(s.entity.owner)
	if e.cause = s.sequence; e.cause != 0 {
		for _, earlier := range s.spawned {
			if earlier.kind == k {
				e.causeIndex++
			}
		}
	}
	s.spawned = append(s.spawned, e)
	return e.id
}

// begin readies the zone's one Step.
func (z *Zone) begin(tick clock.Tick, e *entity) *Step {
	clear(z.step.spawned)
	z.step = Step{zone: z, entity: e, id: e.id, spawned: z.step.spawned[:0]}
	z.step.at(z.schedule, tick)
	return &z.step
}

// catchUp moves what a late input has spawned to where its player's client has it.
func (z *Zone) catchUp(from clock.Tick) {
	if from == z.tick || len(z.step.spawned) == 0 {
		return
	}
	for _, e := range append([]*entity(nil), z.step.spawned...) {
		for tick := from; tick < z.tick && e.kind.motion != nil; tick++ {
			z.move(e, tick)
		}
	}
}

func (z *Zone) runMotions() {
	for i, k := range z.rules.Game.kinds {
		if k.motion != nil {
			for _, e := range z.tables[i].entities {
				z.move(e, z.tick)
			}
		}
	}
}

// move leaves an entity that a player controls to that player's input.
func (z *Zone) move(e *entity, tick clock.Tick) {
	if e.value == nil || e.owner != nil && e.owner.body == e {
		return
	}
	step := z.begin(tick, e)
	step.record(nil, nil)
	alive := e.kind.motion(step, e.value)
	if step.recorded(alive); !alive {
		z.despawn(e)
	}
}
