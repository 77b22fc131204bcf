package main

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

// A Ship is one player. The tags say how the others see it.
type Ship struct {
	X, Y    float64 `tactus:"lerp,step=0.1"`
	Score   int
	ReadyAt clock.NetworkTime `tactus:"owner"`
}

// A Stick is what a player sends each tick.
type Stick struct {
	DX, DY int8    `tactus:"min=-1,max=1"`
	Aim    float64 `tactus:"angle,hold"`
	Fire   bool    `tactus:"press"`
}

// A Shot is a ray from a point.
type Shot struct{ X, Y, Aim float64 }

var (
	game  = tactus.NewGame("shooter")
	ships = tactus.NewKind[Ship](game, "ship")
	shots = tactus.NewEvent[Shot](game, "shot")
	stick = tactus.NewInput(game, "stick", ships, move)
)

// move runs on the server and, as prediction, on the client.
func move(step *tactus.Step, ship *Ship, in Stick) {
	ship.X = max(0, min(ship.X+float64(in.DX)*240*step.DT(), 800))
	ship.Y = max(0, min(ship.Y+float64(in.DY)*240*step.DT(), 500))
	if in.Fire && step.Now() >= ship.ReadyAt {
		ship.ReadyAt = step.Now().Add(400 * time.Millisecond)
		shots.Emit(step, Shot{X: ship.X, Y: ship.Y, Aim: in.Aim})
	}
}

// hits reports whether a shot passes through a ship.
func (s Shot) hits(target Ship) bool {
	sin, cos := math.Sincos(s.Aim)
	dx, dy := target.X-s.X, target.Y-s.Y
	return dx*cos+dy*sin > 0 && math.Abs(dx*sin-dy*cos) < 14
}
