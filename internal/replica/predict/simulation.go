package predict

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A simulation runs ticks in the server's order: the player's step, the motions, and the world step. It is their
// [game.World].
type simulation struct {
	game   *game.Game
	base   *base
	inputs *inputQueue
	bodies *bodies
	events *events
	shared *scene.SharedCache // as the base has them

	control scene.Control
	self    *body     // the controlled entity, if it is predicted and no member
	tables  [][]*body // the members and the moving spawns, by kind and in the server's order
	// tick is the last that has run. The world step starts after worldFrom.
	tick      clock.Tick
	hasWorld  bool
	worldFrom clock.Tick
	steering  steering

	// The rest describes the call under way.
	step     game.Step
	schedule clock.Schedule
	inWorld  bool
	focus    *body // nil in the world's function
	bits     state.Writer
}

func newSimulation(g *game.Game, b *base, inputs *inputQueue, all *bodies, e *events) simulation {
	return simulation{
		game:     g,
		base:     b,
		inputs:   inputs,
		bodies:   all,
		events:   e,
		shared:   scene.NewSharedCache(g),
		tables:   make([][]*body, len(g.Kinds())),
		steering: newSteering(g),
	}
}

// restart goes back to the base, with no bodies yet.
func (s *simulation) restart(control scene.Control, enabled bool) {
	s.control = control
	s.self = nil
	for i := range s.tables {
		clear(s.tables[i])
		s.tables[i] = s.tables[i][:0]
	}
	s.tick = s.base.tick
	s.hasWorld = enabled && s.game.HasWorldStep()
	s.worldFrom = s.base.tick
	s.inputs.rewind(s.base.tick)
}

func (s *simulation) add(b *body) { s.tables[b.kind.Index()] = append(s.tables[b.kind.Index()], b) }

// setSelf may take the simulation back further, since the server's step of a player waits for a late input.
func (s *simulation) setSelf(b *body) {
	s.self = b
	s.tick = b.tick
}

func (s *simulation) hasBodies() bool {
	return s.self != nil || s.hasWorld || slices.ContainsFunc(s.tables, func(table []*body) bool { return len(table) > 0 })
}

// runTo runs the ticks up to one. Only the last two are drawn, so only those are captured.
func (s *simulation) runTo(last clock.Tick, schedule clock.Schedule) {
	s.schedule = schedule
	if !s.hasBodies() {
		s.tick = max(s.tick, last.Add(-maxWorldTicks))
	}
	for s.tick < last {
		s.tick++
		s.runSelf()
		s.runMotions()
		s.runWorld()
		if last-s.tick < 2 {
			s.capture()
		}
		s.coast()
	}
}

func (s *simulation) begin(b *body) *game.Step {
	s.focus = b
	s.step = game.NewStep(s.schedule, s.tick, b.id, s)
	return &s.step
}

func (s *simulation) runSelf() {
	if s.self != nil {
		s.inputs.apply(s.tick)
		s.inputs.input.Step(s.begin(s.self), s.self.value, s.inputs.value)
	}
}

func (s *simulation) runMotions() {
	for i, k := range s.game.Kinds() {
		if k.Motion == nil || k.Member {
			continue
		}
		for _, b := range s.tables[i] {
			if !b.alive || s.tick <= b.from {
				continue
			}
			alive := k.Motion(s.begin(b), b.value)
			if !alive {
				s.despawn(b)
			}
		}
	}
}

func (s *simulation) runWorld() {
	if !s.hasWorld || s.tick <= s.worldFrom {
		return
	}
	if input := s.control.Input; input != nil && input.Target.Member {
		s.inputs.apply(s.tick)
	}
	s.inWorld = true
	s.game.RunWorld(&s.step, s.schedule, s.tick, s)
	s.inWorld = false
	for _, k := range s.game.Members() {
		for _, b := range s.tables[k.Index()] {
			k.Exact.Snap(b.value)
		}
	}
}

func (s *simulation) capture() {
	if s.self != nil {
		s.self.capture(s.tick, &s.bits)
	}
	for _, table := range s.tables {
		for _, b := range table {
			if b.alive && s.tick > b.from {
				b.capture(s.tick, &s.bits)
			}
		}
	}
}

func (s *simulation) coast() {
	for _, b := range s.bodies.provisional {
		if b.role == coasting && b.alive && b.tick < s.tick {
			b.coast(s.tick, 1/float64(s.schedule.RateAt(s.tick)))
		}
	}
}

// despawn leaves the body at rest where it has ended.
func (s *simulation) despawn(b *body) {
	b.alive = false
	b.capture(s.tick, &s.bits)
	b.previous.Set(b.current)
}

// Shared implements [game.Effects].
func (s *simulation) Shared(k *game.Kind) unsafe.Pointer {
	if table := s.tables[k.IndexIn(s.game)]; len(table) > 0 {
		return table[0].value
	}
	return s.shared.Get(k, s.base.snapshot.Viewed)
}

// Teleport implements [game.Effects].
func (s *simulation) Teleport() { s.focus.teleports++ }

// Emit implements [game.Effects].
func (s *simulation) Emit(event *game.Payload, value unsafe.Pointer) {
	var about state.ID
	if s.focus != nil {
		about = s.focus.id
	}
	s.emit(about, event, value)
}

func (s *simulation) emit(about state.ID, event *game.Payload, value unsafe.Pointer) {
	event.MustBeIn(s.game)
	s.events.emit(about, event, value, s.tick, s.schedule.TimeOf(s.tick))
}

// Spawn implements [game.Effects]. A spawn that is not predicted gets an ID that names no body.
func (s *simulation) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	k.MustBeIn(s.game)
	if k.Member != s.inWorld {
		return state.FirstProvisionalID
	}
	record := k.Exact.NewRecord()
	// The server reports a value that cannot travel.
	_ = k.Exact.Capture(record, value, k.Exact.Zero(), &s.bits)
	b := s.sameSpawn(k, record)
	if b == nil {
		b = s.bodies.addProvisional(k)
	}
	if b == nil {
		return state.FirstProvisionalID
	}
	b.isOwnSpawn = !k.Member
	b.spawn(value, record, s.tick)
	s.add(b)
	return b.id
}

// sameSpawn returns the body that an earlier run of this tick spawned in the same state, or nil.
func (s *simulation) sameSpawn(k *game.Kind, record state.Record) *body {
	for _, b := range s.bodies.provisional {
		if !b.inReplay && b.kind == k && b.spawnedAt == s.tick && !k.Exact.Differs(b.spawnedAs, record) {
			return b
		}
	}
	return nil
}
