package predict

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// This file is the part of [game.World] that only the world step uses.

// member returns a living member, or nil.
func (s *simulation) member(k *game.Kind, id state.ID) *body {
	k.MustBeIn(s.game)
	if b := s.bodies.find(id); b != nil && b.kind == k && b.inReplay && b.alive {
		return b
	}
	return nil
}

// Slots implements [game.Entities].
func (s *simulation) Slots(k *game.Kind) int { return len(s.tables[k.IndexIn(s.game)]) }

// At implements [game.Entities].
func (s *simulation) At(k *game.Kind, slot int) (state.ID, unsafe.Pointer) {
	b := s.tables[k.Index()][slot]
	if !b.alive {
		return b.id, nil
	}
	return b.id, b.value
}

// Len implements [game.Entities].
func (s *simulation) Len(k *game.Kind) (n int) {
	for _, b := range s.tables[k.IndexIn(s.game)] {
		if b.alive {
			n++
		}
	}
	return n
}

// Get implements [game.Entities].
func (s *simulation) Get(k *game.Kind, id state.ID) unsafe.Pointer {
	if b := s.member(k, id); b != nil {
		return b.value
	}
	return nil
}

// Despawn implements [game.Entities].
func (s *simulation) Despawn(k *game.Kind, id state.ID) {
	if b := s.member(k, id); b != nil {
		s.despawn(b)
	}
}

// TeleportEntity implements [game.Entities].
func (s *simulation) TeleportEntity(k *game.Kind, id state.ID) {
	if b := s.member(k, id); b != nil {
		b.teleports++
	}
}

// EmitAbout implements [game.Entities]. About an entity that is not predicted, the event waits for the server, which
// knows whether the player sees it.
func (s *simulation) EmitAbout(id state.ID, event *game.Payload, value unsafe.Pointer) {
	if b := s.bodies.find(id); b != nil && b.inReplay {
		s.emit(id, event, value)
	}
}

// Focus implements [game.World].
func (s *simulation) Focus(_ *game.Kind, id state.ID) { s.focus = s.bodies.find(id) }

// Steering implements [game.World].
func (s *simulation) Steering(k *game.Kind, id state.ID) (*game.Input, unsafe.Pointer) {
	if s.member(k, id) == nil {
		return nil, nil
	}
	if id == s.control.Entity {
		return s.control.Input, s.inputs.value
	}
	relayed := s.base.relay.Find(id)
	if relayed == nil || relayed.Input.Target != k {
		return nil, nil
	}
	return relayed.Input, s.steering.guess(relayed, max(0, s.tick.Sub(s.base.tick)), s.schedule.RateAt(s.tick))
}
