package predict

import (
	"math"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
)

// This file keeps a predicted spawn one entity on screen, although a correction may move it by a few ticks, and the
// server gives it another ID. A replay that spawns the very same again gets the same body. Any other spawn, the server's
// too, starts as a new body, and then takes the place of a prediction that is left over.

// confirmSpawns matches the server's spawns, and then the replay's, to the predictions that the replay did not repeat.
// Those whose tick is the same come first.
func (p *Predictor) confirmSpawns() {
	spawns := p.base.spawns
	for _, tolerance := range [...]int64{0, p.tolerance()} {
		for i := range spawns {
			if spawns[i].kind != nil && p.confirm(spawns[i], tolerance) {
				spawns[i].kind = nil
			}
		}
		p.adoptWithin(tolerance)
	}
	p.forgetFresh()
}

// adoptSpawns is confirmSpawns for those of ticks that have run for the first time.
func (p *Predictor) adoptSpawns() {
	if len(p.bodies.fresh) > 0 {
		p.adoptWithin(p.tolerance())
		p.forgetFresh()
	}
}

func (p *Predictor) forgetFresh() {
	clear(p.bodies.fresh)
	p.bodies.fresh = p.bodies.fresh[:0]
	p.bodies.sweep()
}

// confirm gives a predicted spawn the server's ID, and reports whether there was one.
func (p *Predictor) confirm(spawn serverSpawn, tolerance int64) bool {
	b := p.bodies.find(spawn.id)
	if b != nil && (b.wasShown || b.kind != spawn.kind) {
		return false
	}
	old := p.leftOver(spawn.kind, spawn.tick, b, tolerance)
	if old == nil {
		return false
	}
	if old.shown {
		p.reportChange(old, scene.Change{ID: spawn.id, Why: scene.Confirmed, Was: old.id})
	}
	if b != nil {
		p.takeOver(b, old)
		return true
	}
	// The server's entity is not predicted, or has gone again. So the body waits for the view.
	delete(p.bodies.byID, old.id)
	old.id = spawn.id
	p.bodies.byID[old.id] = old
	return true
}

func (p *Predictor) adoptWithin(tolerance int64) {
	for i, b := range p.bodies.fresh {
		if b == nil {
			continue
		}
		old := p.leftOver(b.kind, b.spawnedAt, b, tolerance)
		if old == nil {
			continue
		}
		p.takeOver(b, old)
		// The ticks that have run may have stored the new ID, and must still find the body by it.
		p.bodies.aliases = append(p.bodies.aliases, b.id)
		b.id = old.id
		p.bodies.byID[b.id] = b
		p.bodies.fresh[i] = nil
	}
}

// leftOver returns a predicted spawn that the replay did not repeat, or nil. Of several it takes the oldest, and among
// those the nearest to a body, if that is not nil.
func (p *Predictor) leftOver(k *game.Kind, tick clock.Tick, near *body, tolerance int64) (best *body) {
	least := math.Inf(1)
	for _, b := range p.bodies.provisional {
		isLeft := !b.inReplay && b.role <= coasting && b.id.IsProvisional()
		if !isLeft || b.kind != k || !within(b.spawnedAt, tick, tolerance) {
			continue
		}
		distance := 0.0
		if near != nil {
			distance = k.Exact.Distance(b.current, near.current)
		}
		if best == nil || b.spawnedAt < best.spawnedAt || b.spawnedAt == best.spawnedAt && distance < least {
			best = b
			least = distance
		}
	}
	return best
}

// takeOver has a new body go on from where an old one is on screen.
func (p *Predictor) takeOver(b, old *body) {
	b.appearance = old.appearance
	if b.alive && old.alive {
		b.kind.Exact.Absorb(b.offset, old.current, b.current)
	}
	p.bodies.drop(old)
}

// withdraw gives up on a predicted spawn.
func (p *Predictor) withdraw(b *body) {
	b.role = released
	b.vanishes = scene.Withdrawn
	b.handOverAt = 0
	if b.wasShown {
		p.counters.Withdrawn++
	}
}
