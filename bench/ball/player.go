package main

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/tactus-netcode/tactus"
)

const (
	// A player chooses its direction this often, and holds the kick key for as long.
	reaction = 100 * time.Millisecond
	// verdictAfter is how long after a press the server must have kicked, for it to count.
	verdictAfter = 700 * time.Millisecond
)

// A player chases the ball that its screen shows, and kicks when that is in reach.
type player struct {
	pitch *pitch
	rand  *rand.Rand
	kicks bool
	goal  Body

	stick                          Stick
	decideAt, releaseAt, verdictAt time.Duration
	// landed says that the server has kicked since the last press.
	landed bool
}

// frame plays one frame. Once a press has had its time, it reports whether the server kicked.
func (p *player) frame(r *tactus.Replica, me, ball Body) (judged, landed bool) {
	now := p.pitch.Elapsed()
	if now >= p.decideAt {
		p.decideAt = now + reaction
		p.chooseDirection(me, ball)
	}
	p.landed = p.landed || p.pitch.discs.Get(p.pitch.Zone(""), r.Entity()).Spent
	judged = p.verdictAt != 0 && now > p.verdictAt
	landed = p.landed
	if judged {
		p.verdictAt = 0
	}
	if p.kicks && p.verdictAt == 0 && distance(me, ball) < kickRange && p.rand.Float64() < 0.25 {
		p.releaseAt = now + reaction
		p.verdictAt = now + verdictAfter
		p.landed = false
	}
	p.stick.Kick = now < p.releaseAt
	p.pitch.set(r, p.stick)
	return judged, landed
}

// chooseDirection heads for a spot behind the ball, and from there straight through it.
func (p *player) chooseDirection(me, ball Body) {
	if distance(ball, p.goal) < 60 {
		p.goal = Body{X: -p.goal.X, Y: p.rand.Float64()*200 - 100}
	}
	const behind, lookAhead = 20, 0.2
	share := behind / distance(ball, p.goal)
	dx := ball.X + (ball.X-p.goal.X)*share - me.X + lookAhead*(ball.VX-me.VX)
	dy := ball.Y + (ball.Y-p.goal.Y)*share - me.Y + lookAhead*(ball.VY-me.VY)
	along := (ball.X-me.X)*(p.goal.X-ball.X) + (ball.Y-me.Y)*(p.goal.Y-ball.Y)
	if along > 0.8*distance(me, ball)*distance(ball, p.goal) {
		dx = ball.X - me.X
		dy = ball.Y - me.Y
	}
	const eighthTurn = math.Pi / 4
	sin, cos := math.Sincos(math.Round(math.Atan2(dy, dx)/eighthTurn) * math.Pi / 4)
	p.stick.DX = int8(math.Round(cos))
	p.stick.DY = int8(math.Round(sin))
}
