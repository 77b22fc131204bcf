package main

import "math"

// The sizes and speeds are those of Haxball's classic pitch, in pixels and seconds.
const (
	discRadius = 15.0
	ballRadius = 10.0
	// touching is the distance between a disc and the ball at which they meet, and kickRange that within which it kicks.
	touching  = discRadius + ballRadius
	kickRange = touching + 4

	halfWidth  = 400.0
	halfHeight = 200.0

	acceleration = 360
	kickSpeed    = 300
	discDrag     = 2.4
	ballDrag     = 0.6
	// bounce is one more than the share of their closing speed that two bodies keep.
	bounce = 1.25
)

// A Body is the ball, or the part of a disc that moves.
type Body struct {
	X, Y   float64 `tactus:"lerp,step=0.05"`
	VX, VY float64 `tactus:"step=0.5"`
}

// A Disc is a player.
type Disc struct {
	Body
	// Kicking says that the key is down, and Spent that this press has had its kick.
	Kicking, Spent bool
}

// A Stick is a player's keys.
type Stick struct {
	DX, DY int8 `tactus:"min=-1,max=1,hold"`
	Kick   bool `tactus:"press"`
}

func distance(a, b Body) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// roll moves a body for a tick, and bounces it off the walls.
func (b *Body) roll(radius, drag, dt float64) {
	b.X += b.VX * dt
	b.Y += b.VY * dt
	b.VX *= 1 - drag*dt
	b.VY *= 1 - drag*dt
	keepWithin(&b.X, &b.VX, halfWidth-radius)
	keepWithin(&b.Y, &b.VY, halfHeight-radius)
}

func keepWithin(place, speed *float64, limit float64) {
	if math.Abs(*place) > limit {
		*place = math.Copysign(limit, *place)
		*speed = -*speed / 2
	}
}

func (d *Disc) steer(in Stick, dt float64) {
	dx := float64(in.DX)
	dy := float64(in.DY)
	if length := math.Hypot(dx, dy); length > 0 {
		d.VX += dx / length * acceleration * dt
		d.VY += dy / length * acceleration * dt
	}
	d.Kicking = in.Kick
	d.Spent = d.Spent && in.Kick
	d.roll(discRadius, discDrag, dt)
}

func (d *Disc) kick(ball *Body) {
	apart := distance(d.Body, *ball)
	if !d.Kicking || d.Spent || apart == 0 || apart >= kickRange {
		return
	}
	ball.VX += (ball.X - d.X) / apart * kickSpeed
	ball.VY += (ball.Y - d.Y) / apart * kickSpeed
	d.Spent = true
}

// collide parts two bodies that are nearer than they may be. The first takes a share of the push.
func collide(a, b *Body, nearest, share float64) {
	apart := distance(*a, *b)
	if apart == 0 || apart >= nearest {
		return
	}
	normalX := (b.X - a.X) / apart
	normalY := (b.Y - a.Y) / apart
	overlap := nearest - apart
	impulse := max(0, bounce*((a.VX-b.VX)*normalX+(a.VY-b.VY)*normalY))
	a.push(normalX, normalY, overlap, impulse, -share)
	b.push(normalX, normalY, overlap, impulse, 1-share)
}

func (b *Body) push(normalX, normalY, overlap, impulse, share float64) {
	b.X += normalX * overlap * share
	b.Y += normalY * overlap * share
	b.VX += normalX * impulse * share
	b.VY += normalY * impulse * share
}

// settle finishes a tick in which the discs have moved.
func settle(discs []*Disc, ball *Body, dt float64) {
	for _, d := range discs {
		d.kick(ball)
	}
	ball.roll(ballRadius, ballDrag, dt)
	for i, d := range discs {
		collide(&d.Body, ball, touching, 1.0/3)
		for _, other := range discs[i+1:] {
			collide(&d.Body, &other.Body, 2*discRadius, 0.5)
		}
	}
}
