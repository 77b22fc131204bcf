package football

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

const (
	// A bot thinks once in so many ticks. That makes it beatable, and its inputs easier for clients to guess.
	thinkEvery = 6
	// botTilt is how far a bot pushes its stick, so that a human can outrun it.
	botTilt    = 0.9
	shootRange = 330
)

// steerBots gives bots their inputs, which go through the same step as a human's.
func steerBots(z *tactus.Zone, ball Body) {
	for p := range z.Bots() {
		me := discs.Get(z, p.Entity())
		if me == nil || (uint64(z.Tick())+p.ID())%thinkEvery != 0 {
			continue
		}
		var in Stick
		if board.Get(z).Phase == Playing {
			in = look(z, me, ball).decide()
		}
		_ = stick.SetFor(p, in) // Only a NaN is refused, and then the last input holds.
	}
}

// A bot is what one disc knows as it decides.
type bot struct {
	me          *Disc
	mates, foes []*Disc
	// ball is where the ball will be by the time that the bot has reacted, give or take.
	ball          Vec
	goal, ownGoal Vec
}

func look(z *tactus.Zone, me *Disc, ball Body) bot {
	goal := Vec{X: halfLength * me.Team.forward()}
	b := bot{me: me, goal: goal, ownGoal: goal.times(-1)}
	seconds := min(0.5, me.Body.Pos.distance(ball.Pos)/500)
	misjudged := Vec{z.Rand().NormFloat64(), z.Rand().NormFloat64()}.times(2)
	b.ball = ball.Pos.plus(ball.Vel.times(seconds)).plus(misjudged).clamped(halfLength, halfWidth-ballRadius)
	for _, d := range discs.All(z) {
		if d.Team != me.Team {
			b.foes = append(b.foes, d)
		} else if d != me {
			b.mates = append(b.mates, d)
		}
	}
	return b
}

// decide sends the team's best placed disc for the ball. Of the other two, the one nearer its own goal guards that.
func (b bot) decide() Stick {
	chaser := b.me
	for _, mate := range b.mates {
		if b.effort(mate) < b.effort(chaser) {
			chaser = mate
		}
	}
	if chaser == b.me {
		return b.chase()
	}
	for _, mate := range b.mates {
		if mate != chaser && mate.Bot && mate.Body.Pos.distance(b.ownGoal) < b.me.Body.Pos.distance(b.ownGoal) {
			return b.support()
		}
	}
	return b.guard()
}

// effort is how far a disc is from playing the ball forwards. A human who stands still is not waited for.
func (b bot) effort(d *Disc) float64 {
	behind := b.ball.plus(b.goal.towards(b.ball).times(2 * kickReach))
	if !d.Bot && d.Body.Vel.length() < 10 {
		return math.Inf(1)
	}
	return d.Body.Pos.distance(behind)
}

// guard stands between the ball and the goal.
func (b bot) guard() Stick {
	out := max(40, b.ownGoal.distance(b.ball)*0.3)
	return b.runTo(b.ownGoal.plus(b.ownGoal.towards(b.ball).times(out)))
}

// support waits for a pass, ahead of the ball and on the other wing.
func (b bot) support() Stick {
	spot := Vec{b.ball.X + 170*b.me.Team.forward(), -math.Copysign(90, b.ball.Y)}
	return b.runTo(spot.clamped(halfLength-130, halfWidth))
}

// chase goes round the ball until it is lined up with the target, and then runs through it and kicks.
func (b bot) chase() Stick {
	me := b.me.Body.Pos
	aim := b.ball.towards(b.target())
	heading := me.towards(b.ball)
	lined := heading.dot(aim)

	side := Vec{-aim.Y, aim.X}
	if side.dot(heading) > 0 {
		side = side.times(-1)
	}
	spot := b.ball.minus(aim.times(kickReach))
	if lined > 0.9 {
		spot = b.ball.plus(aim.times(ballRadius))
	} else if lined < 0.2 {
		spot = b.ball.plus(side.times(kickReach + ballRadius)).minus(aim.times(discRadius))
	}
	run := me.towards(spot).times(botTilt)
	// Near its own goal, or with a foe on the ball, any kick forwards will do.
	hurried := b.ball.distance(b.ownGoal) < 200 || b.room(b.ball, b.ball) < kickReach
	good := lined > 0.95 || hurried && heading.X*b.me.Team.forward() > 0.2
	return Stick{DX: run.X, DY: run.Y, Kick: good && me.distance(b.ball) < 2*kickReach}
}

// target is the more open corner of the goal. If that is far off or blocked, it is a free mate who is further forward.
func (b bot) target() Vec {
	shot := Vec{b.goal.X, halfGoal * 0.6}
	if other := (Vec{shot.X, -shot.Y}); b.room(b.ball, other) > b.room(b.ball, shot) {
		shot = other
	}
	if b.ball.distance(b.goal) < shootRange && b.room(b.ball, shot) > discRadius {
		return shot
	}
	for _, mate := range b.mates {
		at := mate.Body.Pos
		if at.distance(b.goal) < b.ball.distance(b.goal) && at.distance(b.ball) > 100 && b.room(b.ball, at) > kickReach {
			return at
		}
	}
	return shot
}

// room returns how near the nearest foe is to the line between two places.
func (b bot) room(from, to Vec) float64 {
	room := math.Inf(1)
	direction := from.towards(to)
	for _, foe := range b.foes {
		along := max(0, min(foe.Body.Pos.minus(from).dot(direction), from.distance(to)))
		room = min(room, foe.Body.Pos.distance(from.plus(direction.times(along))))
	}
	return room
}

// runTo slows down as it arrives.
func (b bot) runTo(spot Vec) Stick {
	run := spot.minus(b.me.Body.Pos).times(1.0 / 60).capped(botTilt)
	return Stick{DX: run.X, DY: run.Y}
}
