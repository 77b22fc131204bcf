package predict

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Draw works out the pose of every body, for a frame that comes this long after the last, and reports those that
// appear. The view has drawn the frame. Retire must follow, once the game has heard the frame's events.
func (p *Predictor) Draw(elapsed time.Duration, controls *Controls, view View) {
	p.smoother.advance(elapsed, p.TickInterval())
	for _, b := range p.bodies.all {
		if b.role == blending {
			p.blend(b, view)
			continue
		}
		p.smoother.place(b, &p.timeline, controls.fades[b.kind.Index()])
		// One that has lived and died since the last frame is drawn once too.
		if !b.shown && b.role <= coasting && (b.alive || !b.wasShown) {
			p.show(b)
		}
	}
}

func (p *Predictor) blend(b *body, view View) {
	viewed, ok := view.Pose(b.kind, b.id)
	if ok {
		p.smoother.closeGap(b, viewed)
	}
	if !ok || b.gapLeft == 0 {
		p.bodies.drop(b)
	}
}

func (p *Predictor) show(b *body) {
	why := b.appears
	if b.wasShown && !b.id.IsProvisional() {
		// Its end was mispredicted.
		why = scene.Entered
	}
	b.shown = true
	b.wasShown = true
	b.justShown = true
	p.reportChange(b, scene.Change{ID: b.id, Why: why})
}

func (p *Predictor) hide(b *body) {
	if b.shown {
		b.shown = false
		p.reportChange(b, scene.Change{ID: b.id, Why: b.vanishes})
	}
}

// Retire reports the bodies that disappear in this frame, and hands over to the view those that are no longer predicted.
// With smoothly false they are at once where the view has them.
func (p *Predictor) Retire(view View, smoothly bool) {
	for _, b := range p.bodies.all {
		switch {
		case b.justShown && smoothly:
			b.justShown = false
		case b.role == released:
			p.handOver(b, view)
		case b.role <= coasting && !b.alive:
			p.hide(b)
		}
		if b.role == blending && !smoothly {
			p.bodies.drop(b)
		}
	}
	p.bodies.sweep()
}

// handOver waits until the view shows what has become of the entity. Where the game was told otherwise than the view
// will draw, a change puts that right.
func (p *Predictor) handOver(b *body, view View) {
	viewed, isViewed := view.Pose(b.kind, b.id)
	isDue := view.Current().Tick >= b.handOverAt || isViewed && p.base.has(b.kind, b.id)
	switch {
	case !isDue:
	case isViewed && b.shown:
		b.role = blending
		b.changesTimeline = true
		p.smoother.closeGap(b, viewed)
	case isViewed:
		b.pose = viewed
		p.reportChange(b, scene.Change{ID: b.id, Why: scene.Entered})
		p.bodies.drop(b)
	default:
		p.hide(b)
		p.bodies.drop(b)
	}
}

func (p *Predictor) reportChange(b *body, c scene.Change) {
	p.changes.Push(Report{What: EntityChanged, Kind: b.kind, Change: c, Pose: b.pose})
}

// Claims reports whether the predictor alone tells the game that an entity appears or disappears.
func (p *Predictor) Claims(id state.ID) bool {
	b := p.bodies.find(id)
	return b != nil && b.isClaimed()
}

// Pose returns an entity as it is drawn, given how the view has it.
func (p *Predictor) Pose(k *game.Kind, id state.ID, viewed scene.Pose, isViewed bool) (scene.Pose, bool) {
	b := p.bodies.find(id)
	switch {
	case b == nil || b.kind != k:
		return viewed, isViewed
	case b.role == blending:
		return b.pose, isViewed
	}
	return b.pose, b.shown
}

// EachUnviewed yields the bodies of a kind that are drawn although the view does not have them, oldest first.
func (p *Predictor) EachUnviewed(k *game.Kind, isViewed func(state.ID) bool, yield func(state.ID, scene.Pose) bool) {
	for _, b := range p.bodies.all {
		if b.kind == k && b.isClaimed() && b.shown && !isViewed(b.id) && !yield(b.id, b.pose) {
			return
		}
	}
}

// Shared returns a shared state that is a member of the world step as it is drawn, or nil if it is not predicted. The
// struct must not be written to.
func (p *Predictor) Shared(k *game.Kind) unsafe.Pointer {
	if !k.Member || !p.simulation.hasWorld || len(p.simulation.tables[k.Index()]) == 0 {
		return nil
	}
	return p.shared.Of(k, p.simulation.tables[k.Index()][0].pose)
}
