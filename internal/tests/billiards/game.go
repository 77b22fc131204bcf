// Billiards is a game whose world step uses all that one may. The web's tests compare its generated steps with the Go, and
// a benchmark replays its 50 bodies in a browser.
package main

import (
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

//go:generate go tool tactus generate --out web/game.ts

// A Vec is a place or a speed.
type Vec struct {
	X, Y float64 `tactus:"lerp,step=0.1"`
}

// A Body is something round.
type Body struct{ Pos, Vel Vec }

// A Ball holds only what a page has in the same form, so the generated step changes the page's own object.
type Ball struct {
	Body Body
	Hits uint8
}

// A Disc has fields that the generated step converts, and one that it lacks.
type Disc struct {
	Body Body
	// Wait is counted down by each tick's length, which is no whole number of microseconds.
	Wait    time.Duration
	ChalkAt clock.NetworkTime
	Chalk   tactus.ID
	Touched []tactus.ID `tactus:"len=4"`
	tick    clock.Tick
}

// A Chalk is a member that has a motion of its own.
type Chalk struct {
	Pos  Vec
	From tactus.ID
	Left time.Duration
}

// A Fan is no member.
type Fan struct{ Joy int }

// A Score is a shared state that is a member.
type Score struct {
	Potted int
	Last   tactus.ID
	At     clock.NetworkTime
}

// A Cloth is a shared state that is none.
type Cloth struct{ Drag float64 }

// A Stick is read by the world's function.
type Stick struct {
	DX, DY float64       `tactus:"min=-1,max=1,step=0.125,fade=150ms"`
	Chalk  bool          `tactus:"press"`
	Delay  time.Duration `tactus:"owner"`
}

// A Brake has a step of its own.
type Brake struct{ On bool }

// A Pot is a ball that has left the table, with the one that replaces it.
type Pot struct{ Gone, Next tactus.ID }

// A Clack is a disc meeting a ball.
type Clack struct{ At Vec }

var (
	game   = tactus.NewGame("billiards")
	balls  = tactus.NewKind[Ball](game, "ball")
	discs  = tactus.NewKind[Disc](game, "disc")
	chalks = tactus.NewMovingKind(game, "chalk", follow)
	_      = tactus.NewMovingKind(game, "fan", cheer)
	score  = tactus.NewShared[Score](game, "score")
	cloth  = tactus.NewShared[Cloth](game, "cloth")
	stick  = tactus.NewInput[Disc, Stick](game, "stick", discs, nil)
	_      = tactus.NewInput(game, "brake", discs, brake)
	pots   = tactus.NewEvent[Pot](game, "pot")
	clacks = tactus.NewEvent[Clack](game, "clack")
	_      = tactus.NewWorldStep(game, play, balls, discs, chalks, score)
)
