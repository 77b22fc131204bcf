package zone

import (
	"math"

	"github.com/tactus-netcode/tactus/internal/state"
)

// leaveFactor is how many radii away an entity that is in view may be and stay there. Without this margin, one that
// idles on the edge would enter and leave over and over.
const leaveFactor = 1.05

// An area is a player's area of interest. It applies to the kinds that have axes.
type area struct {
	// radius is zero for no limit, and negative for an area with nothing in it.
	radius float64
	// x and y are its centre, if it is located. Unless it is pinned, that follows an entity: followed, while the player
	// may see it, and otherwise the player's body.
	x, y     float64
	located  bool
	pinned   bool
	followed *entity
}

// validRadius brings a radius from the game into range.
func validRadius(r float64) float64 {
	// NaN fails the comparison, and so shows nothing.
	if r >= 0 {
		return min(r, state.MaxSteps)
	}
	return -1
}

func (a *area) pin(x, y float64) {
	a.centre(x, y)
	a.pinned = true
	a.followed = nil
}

// follow takes nil for the player's body.
func (a *area) follow(e *entity) {
	a.pinned = false
	a.followed = e
}

func (a *area) centre(x, y float64) {
	a.x, a.y = x, y
	a.located = isFinite(x) && isFinite(y)
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// radiusFor returns the radius for one kind. A player who sees nothing does so whatever the kind's own radius.
func (a *area) radiusFor(t *table) float64 {
	switch {
	case !t.hasAxes:
		return 0
	case t.hasRadius && a.radius >= 0:
		return t.radius
	}
	return a.radius
}

// contains reports whether a point is within a positive radius of the centre.
func (a *area) contains(x, y, radius float64) bool {
	return a.located && radius > 0 && state.Within(x-a.x, y-a.y, radius)
}

// seesAll reports whether nothing hides any entity of a kind from the player.
func (p *Player) seesAll(t *table) bool { return t.visible == nil && p.area.radiusFor(t) == 0 }

// centralEntity returns the entity that the player's area is centred on, or nil if it stays where it is. It runs the
// game's own rule of interest, since what surrounds a hidden entity would give away where that is.
func (p *Player) centralEntity() *entity {
	a := &p.area
	if a.followed != nil && a.followed.value == nil {
		a.followed = nil
	}
	switch {
	case a.followed != nil && p.maySee(a.followed):
		return a.followed
	case !a.pinned && p.body != nil && p.world.table(p.body.kind).hasAxes:
		return p.body
	}
	return nil
}

// maySee reports whether the player would see a live entity that was at the centre of its area.
func (p *Player) maySee(e *entity) bool {
	t := p.world.table(e.kind)
	return e.owner == p || p.area.radiusFor(t) >= 0 && (t.visible == nil || t.visible(p, e.id, e.value))
}
