package predict

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A stepper sets up each call of a step or motion function, in memory that it reuses.
type stepper struct {
	step game.Step
	call stepCall
}

// A stepCall is the [game.Effects] of one predicted step.
type stepCall struct {
	game   *game.Game
	shared *scene.SharedCache
	bits   state.Writer

	body   *body
	when   scene.Occurrence
	viewed *state.Frame // has the shared states

	// effects is nil unless this is the first run of an input, whose sequence is cause.
	effects *effects
	cause   clock.InputSequence
}

func newStepper(g *game.Game) stepper {
	return stepper{call: stepCall{game: g, shared: scene.NewSharedCache(g)}}
}

// begin returns the step of a body for a tick. Its events and spawns are ignored, unless allowEffects follows.
func (s *stepper) begin(b *body, tick clock.Tick, schedule clock.Schedule, viewed *state.Frame) *game.Step {
	s.call.body = b
	s.call.when = scene.Occurrence{Tick: tick, Time: schedule.TimeOf(tick), Predicted: true}
	s.call.viewed = viewed
	s.call.effects = nil
	s.step = game.NewStep(schedule, tick, b.id, &s.call)
	return &s.step
}

func (s *stepper) allowEffects(into *effects, cause clock.InputSequence) {
	s.call.effects = into
	s.call.cause = cause
}

// end records what the step made of its body.
func (s *stepper) end() { s.call.body.capture(s.step.Tick(), &s.call.bits) }

func (c *stepCall) Shared(k *game.Kind) unsafe.Pointer { return c.shared.Get(k, c.viewed) }

func (c *stepCall) Teleport() { c.body.teleports++ }

func (c *stepCall) Emit(event *game.Payload, value unsafe.Pointer) {
	if c.effects == nil {
		return
	}
	event.MustBeIn(c.game)
	c.effects.emit(event, value, c.when, c.cause)
}

func (c *stepCall) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	if c.effects == nil {
		return 0
	}
	k.MustBeIn(c.game)
	return c.effects.spawn(k, value, c.when.Tick, c.cause, &c.bits)
}
