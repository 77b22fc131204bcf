package game

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

const cooldown = 400 * time.Millisecond

// A Gun knows when it can fire again.
type Gun struct{ ReadyAt clock.NetworkTime }

// A Shot is a ray from a point.
type Shot struct{ X, Y, Angle float64 }

// moveAndShoot is the new step, so it runs in the page too.
func moveAndShoot(step *tactus.Step, player *Player, stick Stick) {
	move(step, player, stick)
	if stick.Fire && step.Now() >= player.Gun.ReadyAt {
		player.Gun.ReadyAt = step.Now().Add(cooldown)
		angle := math.Atan2(stick.AimY-player.Y, stick.AimX-player.X)
		Shots.Emit(step, Shot{X: player.X, Y: player.Y, Angle: angle})
	}
}

// judgeShots gives a point for each hit. It runs on the server alone.
func judgeShots(z *tactus.Zone) {
	for cause, shot := range Shots.Emitted(z) {
		// The players where the shooter saw them, not where they are by now.
		for id, target := range Players.SeenAt(z, cause.View) {
			if id != cause.Entity && shot.hits(target) {
				Players.Get(z, cause.Entity).Score++
			}
		}
	}
}

func (s Shot) hits(target Player) bool {
	sin, cos := math.Sincos(s.Angle)
	dx, dy := target.X-s.X, target.Y-s.Y
	return dx*cos+dy*sin > 0 && math.Abs(dx*sin-dy*cos) < PlayerRadius
}
