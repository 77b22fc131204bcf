package predict

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// reconcile starts again from the server's newest state, replays up to where the last prediction had got, and squares
// that prediction with the new one.
func (p *Predictor) reconcile(view View) {
	control := p.base.snapshot.Control(p.game)
	if control.Input != nil && control.Input != p.inputs.input {
		p.inputs.use(control.Input)
	}
	p.inputs.dropUpTo(p.base.acked)
	reached := p.simulation.tick

	p.bodies.beginReplay()
	p.simulation.restart(control, p.enabled)
	if p.enabled {
		p.rewindMembers(view)
		p.rewindSelf(control, view)
		p.rewindOwnSpawns(control, view)
		p.replay(min(reached, p.limit()))
	}
	corrected := p.smoothCorrections()
	p.confirmSpawns()
	p.releaseUnused()
	p.events.reopen()
	p.events.match(p.tolerance(), true)
	if !corrected {
		p.events.markPast(p.base.stepped)
	}
	p.base.markUsed()
}

func (p *Predictor) replay(to clock.Tick) {
	from := p.simulation.tick
	p.simulation.runTo(to, p.timeline.schedule)
	if p.simulation.hasBodies() {
		p.counters.Replays++
		p.counters.ReplayedTicks += uint64(p.simulation.tick - from)
	}
}

// rewindMembers starts the world from every member in sight.
func (p *Predictor) rewindMembers(view View) {
	if !p.simulation.hasWorld {
		return
	}
	for _, k := range p.game.Members() {
		viewed := &p.base.snapshot.Viewed.Tables[k.Index()]
		owned := &p.base.snapshot.Owned.Tables[k.Index()]
		cursor := 0
		for i, id := range viewed.IDs {
			record, isOwned := owned.Seek(&cursor, id)
			if !isOwned {
				record = viewed.Row(i)
			}
			b := p.claim(k, id, view)
			b.rewind(record, p.base.tick)
			p.simulation.add(b)
		}
	}
}

// rewindSelf starts the controlled entity, unless it is a member, from the last tick that the server had stepped it for.
func (p *Predictor) rewindSelf(control scene.Control, view View) {
	if control.Input == nil || control.Input.Step == nil || control.Input.Target.Member {
		return
	}
	b := p.claim(control.Input.Target, control.Entity, view)
	b.rewind(control.Record, p.base.stepped)
	p.simulation.setSelf(b)
}

// rewindOwnSpawns starts what the player's steps have spawned and that moves by itself. It stays predicted for as long
// as the player owns it, so that it never jumps back.
func (p *Predictor) rewindOwnSpawns(control scene.Control, view View) {
	for _, k := range p.game.Kinds() {
		if k.Motion == nil || k.Member {
			continue
		}
		owned := &p.base.snapshot.Owned.Tables[k.Index()]
		for i, id := range owned.IDs {
			if id == control.Entity || !p.isOwnSpawn(id) {
				continue
			}
			b := p.claim(k, id, view)
			b.isOwnSpawn = true
			b.rewind(owned.Row(i), p.base.tick)
			p.simulation.add(b)
		}
	}
}

func (p *Predictor) isOwnSpawn(id state.ID) bool {
	if b := p.bodies.find(id); b != nil {
		return b.isOwnSpawn
	}
	return slices.ContainsFunc(p.base.spawns, func(s serverSpawn) bool { return s.id == id })
}

// smoothCorrections keeps each body where it was on screen, and reports whether the replay has visibly moved any.
func (p *Predictor) smoothCorrections() (corrected bool) {
	for _, b := range p.bodies.all {
		if !b.isComparable() {
			continue
		}
		layout := b.kind.Exact
		layout.Absorb(b.offset, b.uncorrected, b.current)
		if !layout.Differs(b.uncorrected, b.current) {
			continue
		}
		corrected = true
		if b.kind.Member || b == p.simulation.self {
			p.reportCorrection(b, layout.Distance(b.uncorrected, b.current))
		}
	}
	return corrected
}

func (p *Predictor) reportCorrection(b *body, size float64) {
	p.counters.Corrections++
	p.counters.CorrectionSum += size
	p.counters.LargestCorrection = max(p.counters.LargestCorrection, size)
	p.changes.Push(Report{What: Corrected, Kind: b.kind, Change: scene.Change{ID: b.id}, Size: size})
}

// claim returns the body of one of the server's entities, which the predictor draws from now on.
func (p *Predictor) claim(k *game.Kind, id state.ID, view View) *body {
	b := p.bodies.find(id)
	if b != nil && b.kind != k {
		// No honest server gives one ID to two kinds.
		p.bodies.drop(b)
		b = nil
	}
	if b != nil {
		b.changesTimeline = b.changesTimeline || b.role == blending
		return b
	}
	b = newBody(k, id, scene.Spawned)
	p.bodies.add(b)
	if viewed, ok := view.Pose(k, id); ok {
		b.pose.Record.Set(viewed.Record)
		b.shown = true
		b.wasShown = true
		b.changesTimeline = true
	} else if !view.Current().Exists() || slices.Contains(p.base.entered, uint64(id)) {
		b.appears = scene.Entered
	}
	return b
}

// releaseUnused deals with the bodies that the replay did not have. A predicted spawn is withdrawn once the server has
// run every tick in which it could still have happened.
func (p *Predictor) releaseUnused() {
	for _, b := range p.bodies.all {
		switch {
		case b.inReplay || b.role > coasting:
		case !b.id.IsProvisional():
			b.role = released
			b.handOverAt = p.base.tick
			if b.vanishes == scene.Left {
				p.events.markUnseen(b.id)
			}
		case b.spawnedAt.Add(p.tolerance()) <= p.base.stepped:
			p.withdraw(b)
		default:
			b.role = coasting
		}
	}
	p.bodies.sweep()
}

// Stop ends prediction for good, so that the server's last state shows. The next Retire takes every body.
func (p *Predictor) Stop(view View) {
	if !p.base.snapshot.Exists() {
		return
	}
	p.enabled = false
	p.reconcile(view)
	for _, b := range p.bodies.all {
		if b.role == coasting {
			p.withdraw(b)
		}
		b.handOverAt = 0
	}
}
