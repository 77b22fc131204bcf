package game

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Entities are the entities that some code may reach: all of a zone's, or the members of the world step.
type Entities interface {
	// Slots returns the bound for At. It counts those that this tick has despawned too, so ranging is safe.
	Slots(k *Kind) int
	// At returns one of a kind's entities, oldest first. Its struct is nil if it has despawned.
	At(k *Kind, slot int) (state.ID, unsafe.Pointer)
	// Len returns how many entities a kind has.
	Len(k *Kind) int
	// Get returns an entity's struct, or nil.
	Get(k *Kind, id state.ID) unsafe.Pointer
	// Despawn removes an entity, if it is there.
	Despawn(k *Kind, id state.ID)
	// TeleportEntity keeps an entity from being interpolated across this tick.
	TeleportEntity(k *Kind, id state.ID)
	// EmitAbout records an event for those who see an entity.
	EmitAbout(id state.ID, event *Payload, value unsafe.Pointer)
}

// A World is what the world step runs on: a zone's members, or a client's prediction of them.
type World interface {
	Effects
	Entities
	// Steering returns the input that steers a member in this tick, with its struct, or nils.
	Steering(k *Kind, id state.ID) (*Input, unsafe.Pointer)
	// Focus says whose own step or motion the Effects that follow come from. A nil kind is the world's function.
	Focus(k *Kind, id state.ID)
}

// DeclareWorldStep makes some kinds the members of the game's one world step.
func (g *Game) DeclareWorldStep(step func(*Step), members []*Kind) error {
	switch {
	case g.frozen():
		return errFrozen
	case g.world != nil:
		return errors.New("the game has one already: give that all the kinds")
	case len(members) == 0:
		return errors.New("it needs at least one kind")
	}
	for _, k := range members {
		k.MustBeIn(g)
		k.Member = true
		k.layOut()
	}
	g.world = step
	return nil
}

// Members returns the kinds of a frozen game that its world step covers.
func (g *Game) Members() []*Kind { return g.members }

// HasWorldStep is false on a client that has only the schema.
func (g *Game) HasWorldStep() bool { return g.world != nil }

// CheckInputs finds an input that nothing would ever read.
func (g *Game) CheckInputs() error {
	for _, in := range g.inputs {
		if in.Step == nil && !in.Target.Member {
			return fmt.Errorf("the input %q has no step function, and its kind %q is not in the world step", in.Name, in.Target.Name)
		}
	}
	return nil
}

// RunWorld runs one tick of the world step, with s as its memory. First each member takes its own step or motion, if it
// has one, by kind and oldest first. Then the world's function runs.
func (g *Game) RunWorld(s *Step, schedule clock.Schedule, tick clock.Tick, w World) {
	*s = NewStep(schedule, tick, 0, w)
	s.world = w
	for _, k := range g.members {
		if k.Motion == nil && !g.hasStepFor(k) {
			continue
		}
		for slot := range w.Slots(k) {
			if id, value := w.At(k, slot); value != nil {
				s.stepMember(k, id, value)
			}
		}
	}
	s.entity = 0
	w.Focus(nil, 0)
	g.world(s)
}

func (g *Game) hasStepFor(k *Kind) bool {
	for _, in := range g.inputs {
		if in.Target == k && in.Step != nil {
			return true
		}
	}
	return false
}

func (s *Step) stepMember(k *Kind, id state.ID, value unsafe.Pointer) {
	s.entity = id
	s.world.Focus(k, id)
	in, input := s.world.Steering(k, id)
	switch {
	case in != nil && in.Step != nil:
		in.Step(s, value, input)
	case in == nil && k.Motion != nil:
		alive := k.Motion(s, value)
		if !alive {
			s.world.Despawn(k, id)
		}
	}
}

// World returns what the world step runs on. It panics in any other step, which a client runs with no other entities.
func (s *Step) World() World {
	if s.world == nil {
		panic("tactus: a step or motion reaches only its own entity: to reach others, put its kind in NewWorldStep")
	}
	return s.world
}

// Members is World for code that is about to reach a kind. It panics unless that is a member.
func (s *Step) Members(k *Kind) World {
	w := s.World()
	if !k.Member {
		panic(fmt.Sprintf("tactus: the world step reaches the kind %q, which was not given to NewWorldStep", k.Name))
	}
	return w
}
