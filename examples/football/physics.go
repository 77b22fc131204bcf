package football

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
)

// Speeds are in the pitch's units a second. Grip and drag are the share of a speed that changes in a second.
const (
	discRadius = 18
	runSpeed   = 210
	grip       = 6
	// A disc that is ready to kick runs slower, so that holding the button has a price.
	armedSpeed = 175

	ballRadius = 11
	ballDrag   = 0.95
	// In one tick the ball must move less than its own radius and a post's, or it could pass through.
	maxBallSpeed = 720
	// ballShare is how much of a collision with a disc the ball takes, as the lighter of the two.
	ballShare = 0.8

	bodyBounce = 0.25
	wallBounce = 0.7
	netBounce  = 0.05
	clangSpeed = 120

	kickReach = discRadius + ballRadius + 9
	kickSpeed = 500
	// A tap that comes this much too early still kicks.
	kickWindow   = 130 * time.Millisecond
	kickCooldown = 300 * time.Millisecond
)

// play is the world step. It runs once a tick on the server, and ahead of the server on every client.
func play(step *tactus.Step) {
	b := board.Get(step)
	advancePhase(step, b)
	if b.Phase == Countdown {
		return
	}
	for id, d := range discs.All(step) {
		run(step, d, stick.Of(step, id))
	}
	for id, d := range discs.All(step) {
		for otherID, other := range discs.All(step) {
			if id < otherID {
				collide(&d.Body, &other.Body, 2*discRadius, 0.5)
			}
		}
	}
	for _, ball := range balls.All(step) {
		inGoal := math.Abs(ball.Body.Pos.X) > halfLength
		roll(step, &ball.Body)
		// After a goal the ball stays in the net.
		if b.Phase != Celebrating {
			touch(step, ball)
			kick(step, ball)
		}
		bounce(step, &ball.Body, inGoal)
	}
}

// advancePhase makes the changes that only wait for a time, which a client can predict to the tick. Goals and the final
// whistle are for the server to judge.
func advancePhase(step *tactus.Step, b *Board) {
	if b.Phase == Playing || step.Now() < b.Until {
		return
	}
	if b.Phase == Countdown {
		b.Phase = Playing
		b.Until = step.Now().Add(b.Left)
		return
	}
	if b.Phase == FullTime {
		b.Score = [2]int{}
		b.Left = matchLength
	}
	b.Phase = Countdown
	b.Until = step.Now().Add(countdown)
	for id, d := range discs.All(step) {
		d.Body = Body{Pos: startOf(d, b.KickOff)}
		d.Armed = false
		discs.Teleport(step, id)
	}
	for id, ball := range balls.All(step) {
		*ball = Ball{}
		balls.Teleport(step, id)
	}
}

func run(step *tactus.Step, d *Disc, in Stick) {
	// While the button is held DisarmAt stays zero, so that there is no new time to send each tick.
	switch {
	case in.Kick:
		d.Armed = true
		d.DisarmAt = 0
	case d.Armed && d.DisarmAt == 0:
		d.DisarmAt = step.Now().Add(kickWindow)
	case step.Now() >= d.DisarmAt:
		d.Armed = false
	}
	speed := float64(runSpeed)
	if d.Armed {
		speed = armedSpeed
	}
	body := &d.Body
	wanted := Vec{in.DX, in.DY}.capped(1).times(speed)
	body.Vel = body.Vel.plus(wanted.minus(body.Vel).times(grip * step.DT()))
	body.Pos = body.Pos.plus(body.Vel.times(step.DT()))
	body.rebound(body.Pos.clamped(halfLength+runOff-discRadius/2, halfWidth+runOff-discRadius/2), 0)
	hitPosts(body, discRadius, 0)
}

func roll(step *tactus.Step, ball *Body) {
	ball.Vel = ball.Vel.capped(maxBallSpeed).times(1 - ballDrag*step.DT())
	ball.Pos = ball.Pos.plus(ball.Vel.times(step.DT()))
}

func touch(step *tactus.Step, ball *Ball) {
	for id, d := range discs.All(step) {
		touched := collide(&d.Body, &ball.Body, discRadius+ballRadius, ballShare)
		if touched {
			ball.TouchedBy[d.Team] = id
		}
	}
}

// kick sends the ball straight away from each disc that kicks it. Kicks in one tick add up, so neither team goes first.
func kick(step *tactus.Step, ball *Ball) {
	var sum Vec
	for id, d := range discs.All(step) {
		if !d.Armed || step.Now() < d.KickAt || d.Body.Pos.distance(ball.Body.Pos) > kickReach {
			continue
		}
		aim := d.Body.Pos.towards(ball.Body.Pos)
		sum = sum.plus(aim.times(kickSpeed + max(0, d.Body.Vel.dot(aim))))
		ball.Body.Vel = sum
		ball.TouchedBy[d.Team] = id
		d.KickAt = step.Now().Add(kickCooldown)
		kicks.Emit(step, Kick{Disc: id, At: ball.Body.Pos})
	}
}

// bounce keeps the ball on the pitch, or in the goal that it was in as the tick began.
func bounce(step *tactus.Step, ball *Body, inGoal bool) {
	speed := hitPosts(ball, ballRadius, wallBounce)
	if speed > clangSpeed {
		clangs.Emit(step, Clang{At: ball.Pos})
	}
	if inGoal {
		keepInNet(ball)
	} else {
		keepInPlay(ball)
	}
}

// collide parts two bodies whose centres are nearer than reach. Share is how much of the push b takes.
func collide(a, b *Body, reach, share float64) (touched bool) {
	overlap := reach - a.Pos.distance(b.Pos)
	if overlap <= 0 {
		return false
	}
	normal := a.Pos.towards(b.Pos)
	push := max(0, a.Vel.minus(b.Vel).dot(normal)) * (1 + bodyBounce)
	a.Pos = a.Pos.minus(normal.times(overlap * (1 - share)))
	a.Vel = a.Vel.minus(normal.times(push * (1 - share)))
	b.Pos = b.Pos.plus(normal.times(overlap * share))
	b.Vel = b.Vel.plus(normal.times(push * share))
	return true
}
