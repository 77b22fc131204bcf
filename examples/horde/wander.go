package horde

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

const (
	// A walker's next goal is at most this far along each axis.
	errandLength = 25.0
	// agility is how fast a walker takes up the velocity that it wants: the share of the difference in a second.
	agility = 2.5
	// A walker steps away from a visitor who is nearer than shyDistance, at up to shySpeed.
	shyDistance = 4.0
	shySpeed    = 7.0
	restChance  = 0.3
)

// A wanderer is what only the server knows of a walker. It goes from goal to goal, and rests at some.
type wanderer struct {
	id           tactus.ID
	pace         float64
	vx, vy       float64
	goalX, goalY float64
	restLeft     float64 // in seconds
}

func newWanderer(z *tactus.Zone) wanderer {
	start := Person{X: between(z, -halfSide, halfSide), Y: between(z, -halfSide, halfSide)}
	w := wanderer{id: walkers.Spawn(z, start), pace: between(z, 0.8, 1.8)}
	w.chooseGoal(z, start)
	return w
}

func (w *wanderer) chooseGoal(z *tactus.Zone, from Person) {
	w.goalX = mirrorInside(from.X + between(z, -errandLength, errandLength))
	w.goalY = mirrorInside(from.Y + between(z, -errandLength, errandLength))
}

func (w *wanderer) move(z *tactus.Zone, avoid []Person) {
	p := walkers.Get(z, w.id)
	wantX, wantY := w.towardsGoal(z, *p)
	for _, visitor := range avoid {
		awayX, awayY := awayFrom(visitor, *p)
		wantX += awayX
		wantY += awayY
	}
	dt := z.DT()
	w.vx += (wantX - w.vx) * agility * dt
	w.vy += (wantY - w.vy) * agility * dt
	p.X = keepInside(p.X + w.vx*dt)
	p.Y = keepInside(p.Y + w.vy*dt)
}

// towardsGoal returns the velocity that the walker wants. On arriving it chooses the next goal.
func (w *wanderer) towardsGoal(z *tactus.Zone, p Person) (vx, vy float64) {
	if w.restLeft > 0 {
		w.restLeft -= z.DT()
		return 0, 0
	}
	dx := w.goalX - p.X
	dy := w.goalY - p.Y
	distance := math.Hypot(dx, dy)
	if distance > 1 {
		return dx / distance * w.pace, dy / distance * w.pace
	}
	w.chooseGoal(z, p)
	if z.Rand().Float64() < restChance {
		w.restLeft = between(z, 1, 6)
	}
	return 0, 0
}

// awayFrom returns the velocity with which a walker avoids a visitor.
func awayFrom(visitor, walker Person) (vx, vy float64) {
	dx := walker.X - visitor.X
	dy := walker.Y - visitor.Y
	distance := math.Hypot(dx, dy)
	if distance == 0 || distance >= shyDistance {
		return 0, 0
	}
	speed := shySpeed * (1 - distance/shyDistance)
	return dx / distance * speed, dy / distance * speed
}

// mirrorInside folds a coordinate back at the edge. Clamping would gather the crowd there.
func mirrorInside(coordinate float64) float64 { return 2*keepInside(coordinate) - coordinate }

func between(z *tactus.Zone, low, high float64) float64 { return low + (high-low)*z.Rand().Float64() }
