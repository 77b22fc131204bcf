package predict

import (
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// reconcile starts again from the server's newest state.
func (p *Predictor) reconcile(predict bool) {
	id, input, record := p.findControlled()
	p.controlled = id
	if input != nil && input != p.inputs.input {
		p.inputs.use(input)
	}
	p.inputs.dropUpTo(p.base.acked)
	for _, s := range p.effects.spawns {
		p.reconcileSpawn(s)
	}
	switch {
	case input != nil && input.Step != nil && predict:
		p.replay(id, record)
	case p.self != nil && input == nil && !p.self.isIn(p.base.snapshot):
		// It has despawned. It stays where it is until the render clock gets there, and does not jump back.
		p.self.frozen = true
	default:
		p.self = nil
	}
}

// findControlled returns the entity that the server has the player steer, its type of input and its state, or zeros.
func (p *Predictor) findControlled() (state.ID, *game.Input, state.Record) {
	inputs := p.game.Inputs()
	for kind := range p.base.snapshot.Owned.Tables {
		table := &p.base.snapshot.Owned.Tables[kind]
		for i, id := range table.IDs {
			// The mark is one more than the input's index. Zero, for no input, wraps round to beyond the list.
			index := table.Layout.Mark(table.Row(i), state.MarkControl) - 1
			if index < uint64(len(inputs)) && inputs[index].Target.Index() == kind {
				return id, inputs[index], table.Row(i)
			}
		}
	}
	return 0, nil, state.Record{}
}

// replay puts the controlled entity back to the server's state, and runs the inputs that the server had not.
func (p *Predictor) replay(id state.ID, record state.Record) {
	k := p.inputs.input.Target
	sameEntity := p.self != nil && p.self.id == id && p.self.kind == k
	if !sameEntity {
		p.self = newBody(k, id, k.NewValue())
	}
	p.self.frozen = false
	p.self.rewind(record, p.base.stepped)
	p.inputs.rewind()
	p.stepSelf(false)
	// If the server is ahead of the pacer, frames had stopped, and there is no prediction to compare.
	if !sameEntity || p.base.stepped > p.timeline.tick {
		return
	}
	if p.self.wasCorrected() {
		p.counters.Corrections++
	}
	p.self.smoothCorrection()
}

func (p *Predictor) reconcileSpawn(s *spawn) {
	p.effects.match(s, p.base.snapshot.Owned, p.base.acked)
	if !s.confirmed || s.handOverAt != 0 {
		return
	}
	b := s.body
	record, owned := p.base.snapshot.Owned.Tables[b.kind.Index()].Find(b.id)
	if owned && b.kind.Motion != nil && b.id != p.controlled {
		b.rewind(record, p.base.tick)
		if !s.hidden {
			p.moveSpawn(s)
			b.smoothCorrection()
		}
		return
	}
	s.handOverAt = p.base.tick
	if !b.isIn(p.base.snapshot) {
		p.effects.hide(s, scene.Despawned)
	}
}

// Stop ends prediction for good, so that the server's last state shows. The next HandOver takes every spawn.
func (p *Predictor) Stop() {
	if !p.base.snapshot.Exists() {
		return
	}
	p.controlled, _, _ = p.findControlled()
	p.self = nil
	for _, s := range p.effects.spawns {
		p.effects.match(s, p.base.snapshot.Owned, p.base.acked)
		if !s.confirmed {
			p.effects.hide(s, scene.Withdrawn)
		}
		s.handOverAt = atOnce
	}
}
