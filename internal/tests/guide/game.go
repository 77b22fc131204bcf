// Package game is the game itself: players race each other for coins.
//
// This file is what the server and its clients agree on. match.go runs on the server alone.
package game

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

// Lengths are in pixels, and the speed is in pixels a second.
const (
	Width        = 800
	Height       = 500
	PlayerRadius = 16
	CoinRadius   = 8
	Speed        = 240
)

// A Player is one player's body. The others see it interpolated, and rounded to a tenth of a pixel.
type Player struct {
	Name  string  `tactus:"len=64"`
	X, Y  float64 `tactus:"lerp,step=0.1"`
	Score int
	Gun   Gun `tactus:"owner"`
}

// A Coin lies still until a player takes it.
type Coin struct{ X, Y float64 }

// A Pickup says where a coin was taken.
type Pickup struct{ X, Y float64 }

// A Stick is what a player sends each tick. The server enforces its range.
type Stick struct {
	DX, DY     int8    `tactus:"min=-1,max=1"`
	AimX, AimY float64 `tactus:"hold"`
	Fire       bool    `tactus:"press"`
}

// The game, and all that travels in it.
var (
	Game    = tactus.NewGame("coins")
	Players = tactus.NewKind[Player](Game, "player")
	Coins   = tactus.NewKind[Coin](Game, "coin")
	Pickups = tactus.NewEvent[Pickup](Game, "pickup")
	Shots   = tactus.NewEvent[Shot](Game, "shot")
	Sticks  = tactus.NewInput(Game, "stick", Players, moveAndShoot)
)

// move is the step. It runs on the server and, as prediction, on the client. So it uses only its arguments: no clock,
// no random numbers and no other entities.
func move(step *tactus.Step, player *Player, stick Stick) {
	distance := Speed * step.DT()
	if stick.DX != 0 && stick.DY != 0 {
		distance /= math.Sqrt2
	}
	player.X = max(PlayerRadius, min(player.X+float64(stick.DX)*distance, Width-PlayerRadius))
	player.Y = max(PlayerRadius, min(player.Y+float64(stick.DY)*distance, Height-PlayerRadius))
}
