package zone

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A stepper runs the game's step and motion functions, and is their [game.Effects].
type stepper struct {
	env    *env
	world  *world
	events *eventLog

	// The rest describes the call under way.
	step      game.Step
	entity    *entity
	sequence  clock.InputSequence // zero unless a player's own input is being applied
	view      View
	spawned   []*entity
	recording *recording // nil unless the driver wants this call
}

func (s *stepper) begin(tick clock.Tick, e *entity) {
	s.step = game.NewStep(s.env.ticker.schedule, tick, e.id, s)
	s.entity = e
	s.sequence = 0
	s.view = View{}
	clear(s.spawned)
	s.spawned = s.spawned[:0]
}

// runInputs steps a player for every tick whose turn has come.
func (s *stepper) runInputs(p *Player) {
	inputs := &p.session.inputs
	for {
		turn, ok := inputs.next(s.env)
		if !ok {
			return
		}
		if !turn.Dropped && p.body != nil {
			s.runInput(p, turn)
		}
		inputs.recycle(turn)
	}
}

func (s *stepper) runInput(p *Player, turn order.Turn[arrivedInput]) {
	input := p.input
	body := p.body
	value, fromClient := p.session.inputs.load(s.env, input, turn)
	s.begin(turn.Tick, body)
	if fromClient {
		s.sequence = turn.Sequence
		s.view = p.session.verifyView(s.env, turn.Value.view, turn.Tick)
	}
	s.startRecording(input, value)
	input.Step(&s.step, body.value, value)
	s.finishRecording(true)
	s.catchUp(turn.Tick)
}

// catchUp moves what a late input has spawned to where its player's client has it.
func (s *stepper) catchUp(from clock.Tick) {
	now := s.env.ticker.tick
	if from == now || len(s.spawned) == 0 {
		return
	}
	for _, e := range slices.Clone(s.spawned) {
		for tick := from; tick < now && e.kind.Motion != nil; tick++ {
			s.move(e, tick)
		}
	}
}

func (s *stepper) runMotions() {
	for i, k := range s.world.game.Kinds() {
		if k.Motion == nil {
			continue
		}
		for _, e := range s.world.tables[i].entities {
			s.move(e, s.env.ticker.tick)
		}
	}
}

// move leaves an entity that a player controls to that player's input.
func (s *stepper) move(e *entity, tick clock.Tick) {
	if e.value == nil || e.isControlled() {
		return
	}
	s.begin(tick, e)
	s.startRecording(nil, nil)
	alive := e.kind.Motion(&s.step, e.value)
	s.finishRecording(alive)
	if !alive {
		s.world.despawn(e)
	}
}

// Shared implements [game.Effects].
func (s *stepper) Shared(k *game.Kind) unsafe.Pointer { return s.world.shared(k) }

// Teleport implements [game.Effects].
func (s *stepper) Teleport() { s.entity.teleports++ }

// Emit implements [game.Effects].
func (s *stepper) Emit(declared *game.Payload, value unsafe.Pointer) {
	if s.recording != nil {
		s.recording.addEvent(declared, value)
	}
	cause := Cause{Player: s.entity.owner, Entity: s.entity.id, View: s.view}
	s.events.add(s.env, event{declared: declared, value: value, cause: cause, sequence: s.sequence, about: s.entity.kind})
}

// Spawn implements [game.Effects]. The cause lets the player's client match the entity to its own prediction.
func (s *stepper) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	e := s.world.spawn(k, value)
	s.world.setOwner(e, s.entity.owner)
	e.cause = s.sequence
	for _, earlier := range s.spawned {
		if earlier.kind == k && e.cause != 0 {
			e.causeIndex++
		}
	}
	s.spawned = append(s.spawned, e)
	return e.id
}
