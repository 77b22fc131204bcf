package football

import "math"

// Lengths are in the pitch's units, which are about a pixel each.
const (
	halfLength = 420
	halfWidth  = 240
	// The corners are round, and a disc may run off the pitch, so it can always get behind the ball.
	cornerRadius = 90
	runOff       = 40
	halfGoal     = 80
	goalDepth    = 46
	postRadius   = 6
)

var posts = [4]Vec{{-halfLength, -halfGoal}, {-halfLength, halfGoal}, {halfLength, -halfGoal}, {halfLength, halfGoal}}

// forward is the sign of X at the goal that a team attacks.
func (t Team) forward() float64 { return float64(1 - 2*t) }

func (t Team) other() Team { return 1 - t }

// startOf returns where a disc waits for the kick-off.
func startOf(d *Disc, kickOff Team) Vec {
	start := [teamSize]Vec{{-170, 0}, {-230, 120}, {-340, -30}}[d.Place]
	if d.Place == 0 && d.Team == kickOff {
		start.X = -60
	}
	return start.times(d.Team.forward())
}

// keepInPlay bounces the ball off the edge of the pitch, but for the mouths of the goals.
func keepInPlay(ball *Body) {
	if math.Abs(ball.Pos.Y) < halfGoal {
		return
	}
	// The pitch is all that lies within cornerRadius of a smaller rectangle.
	inner := ball.Pos.clamped(halfLength-cornerRadius, halfWidth-cornerRadius)
	ball.rebound(inner.plus(ball.Pos.minus(inner).capped(cornerRadius-ballRadius)), wallBounce)
}

// keepInNet stops a ball that is in a goal at the net.
func keepInNet(ball *Body) {
	ball.rebound(ball.Pos.clamped(halfLength+goalDepth-ballRadius, halfGoal-ballRadius), netBounce)
}

// hitPosts bounces a body off the posts, and returns how fast it hit one.
func hitPosts(b *Body, radius, springiness float64) (speed float64) {
	for _, post := range posts {
		if post.distance(b.Pos) < radius+postRadius {
			free := post.plus(post.towards(b.Pos).times(radius + postRadius))
			speed = b.rebound(free, springiness)
		}
	}
	return speed
}

// rebound moves a body out of an obstacle to the nearest free place, and returns how fast it was going in.
// Springiness is the share of that speed which it comes back with.
func (b *Body) rebound(free Vec, springiness float64) (speed float64) {
	// Anything less is rounding.
	if b.Pos.distance(free) < 1e-9 {
		return 0
	}
	out := b.Pos.towards(free)
	speed = max(0, -b.Vel.dot(out))
	b.Pos = free
	b.Vel = b.Vel.plus(out.times(speed * (1 + springiness)))
	return speed
}
