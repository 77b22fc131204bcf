package zone

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// A stepper runs the game's steps, its motions and its world step, and is their [game.World].
type stepper struct {
	entities
	env    *env
	events *eventLog

	// The rest describes the call under way.
	step      game.Step
	inWorld   bool
	entity    *entity // nil in the world's function
	view      View
	spawned   []*entity
	recording *recording // nil unless the driver wants this call
}

func (s *stepper) begin(tick clock.Tick, e *entity) {
	s.step = game.NewStep(s.env.ticker.schedule, tick, e.id, s)
	s.focus(e)
}

func (s *stepper) focus(e *entity) {
	s.entity = e
	s.view = View{}
	clear(s.spawned)
	s.spawned = s.spawned[:0]
}

// runInputs steps a player for every tick whose turn has come. For a member of the world step it only works out the one
// input of this tick.
func (s *stepper) runInputs(p *Player) {
	inputs := &p.session.inputs
	steersMember := p.input != nil && p.input.Target.Member
	for {
		turn, ok := inputs.next(s.env)
		if !ok {
			break
		}
		switch {
		case turn.Dropped:
		case steersMember:
			s.steer(p, turn)
		case p.body != nil:
			s.runTurn(p, turn)
		}
		inputs.recycle(turn)
	}
	if steersMember {
		p.steering().advance()
	}
}

func (s *stepper) steer(p *Player, turn order.Turn[arrivedInput]) {
	if turn.Value.input == p.input {
		p.steering().take(turn.Value.record, p.session.verifyView(s.env, turn.Value.view, turn.Tick))
		return
	}
	s.env.stats.FilledTicks++
	p.steering().relax()
}

func (s *stepper) runTurn(p *Player, turn order.Turn[arrivedInput]) {
	value, fromClient := p.session.inputs.load(s.env, p.input, turn)
	s.begin(turn.Tick, p.body)
	if fromClient {
		s.view = p.session.verifyView(s.env, turn.Value.view, turn.Tick)
	}
	s.runStep(p.input, value)
	s.catchUp(turn.Tick)
}

// runBot is runInputs for a bot.
func (s *stepper) runBot(p *Player) {
	if p.body == nil {
		return
	}
	steering := p.steering()
	steering.advance()
	if !p.body.kind.Member {
		s.begin(s.env.ticker.tick, p.body)
		s.runStep(p.input, steering.value)
	}
}

func (s *stepper) runStep(input *game.Input, value unsafe.Pointer) {
	s.startRecording(input, value)
	input.Step(&s.step, s.entity.value, value)
	s.finishRecording(true)
}

// catchUp moves what a late input has spawned to where its player's client has it.
func (s *stepper) catchUp(from clock.Tick) {
	now := s.env.ticker.tick
	if from == now || len(s.spawned) == 0 {
		return
	}
	for _, e := range slices.Clone(s.spawned) {
		for tick := from; tick < now && movesAlone(e.kind); tick++ {
			s.move(e, tick)
		}
	}
}

// movesAlone reports whether a kind has a motion that runs outside the world step.
func movesAlone(k *game.Kind) bool { return k.Motion != nil && !k.Member }

func (s *stepper) runMotions() {
	for i, k := range s.world.game.Kinds() {
		if !movesAlone(k) {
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

func (s *stepper) runWorld() {
	g := s.world.game
	if !g.HasWorldStep() {
		return
	}
	s.recording = nil
	s.inWorld = true
	g.RunWorld(&s.step, s.env.ticker.schedule, s.env.ticker.tick, s)
	s.inWorld = false
}

// Focus implements [game.World].
func (s *stepper) Focus(k *game.Kind, id state.ID) {
	if k == nil {
		s.focus(nil)
		return
	}
	s.focus(s.world.find(k, id))
	if s.entity.isControlled() {
		s.view = s.entity.owner.steering().view
	}
}

// Steering implements [game.World].
func (s *stepper) Steering(k *game.Kind, id state.ID) (*game.Input, unsafe.Pointer) {
	e := s.world.find(k, id)
	if e == nil || !e.isControlled() {
		return nil, nil
	}
	return e.owner.input, e.owner.steering().value
}

// Teleport implements [game.Effects].
func (s *stepper) Teleport() { s.entity.teleports++ }

// Emit implements [game.Effects].
func (s *stepper) Emit(declared *game.Payload, value unsafe.Pointer) {
	if s.recording != nil {
		s.recording.addEvent(declared, value)
	}
	ev := s.newEvent(declared, value)
	ev.about = s.entity
	s.events.add(s.env, ev)
}

// EmitAbout implements [game.Entities].
func (s *stepper) EmitAbout(id state.ID, declared *game.Payload, value unsafe.Pointer) {
	ev := s.newEvent(declared, value)
	ev.about = s.world.search(id)
	if ev.about != nil {
		s.events.add(s.env, ev)
	}
}

func (s *stepper) newEvent(declared *game.Payload, value unsafe.Pointer) event {
	ev := event{declared: declared, value: value, stepTick: s.step.Tick(), inWorld: s.inWorld}
	if s.entity != nil {
		ev.cause = Cause{Player: s.entity.owner, Entity: s.entity.id, View: s.view}
	}
	return ev
}

// Spawn implements [game.Effects]. The clients that predict the step are told, so that they can match the entity to
// their own. They predict no spawn from inside the world step to outside it, or the other way.
func (s *stepper) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	e := s.world.spawn(k, value)
	if s.entity != nil {
		s.world.setOwner(e, s.entity.owner)
	}
	s.spawned = append(s.spawned, e)
	spawn := snapshot.Spawn{Entity: e.id, Kind: k.Index(), Tick: s.step.Tick()}
	switch {
	case k.Member != s.inWorld:
	case s.inWorld:
		s.events.worldSpawns = append(s.events.worldSpawns, worldSpawn{Spawn: spawn, entity: e})
	case e.owner != nil && !e.owner.IsBot():
		e.owner.session.stream.AddSpawn(spawn)
	}
	return e.id
}
