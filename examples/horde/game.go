// Package horde is the game that `tactus demo --game horde` runs: a walk through a crowd that is too large to send whole.
// Nothing here chooses what to send. The game sets a budget, and Tactus spends it on what is near or wrongly drawn.
//
// This file declares what travels and the player's step, from which web/game.ts is generated. match.go and wander.go run
// only on the server.
//
// It is a package only so that the demo can run it. Its names may change in any release: copy it, and do not import it.
package horde

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

// Game holds the horde's declarations, which its server and its Go clients share.
var Game = tactus.NewGame("horde")

var (
	walkers   = tactus.NewKind[Person](Game, "walker")
	visitors  = tactus.NewKind[Person](Game, "visitor")
	stick     = tactus.NewInput(Game, "stick", visitors, run)
	setBudget = tactus.NewRequest[Budget, Budget](Game, "budget")
)

// The square is centred on 0, 0. Lengths are in metres.
const (
	halfSide = 60.0
	runSpeed = 6.0
)

// A Person is a walker, or a player's visitor. The axis tags tell Tactus who is near whom.
type Person struct {
	X float64 `tactus:"lerp,step=0.01,axis=x"`
	Y float64 `tactus:"lerp,step=0.01,axis=y"`
}

// A Stick is a player's controls for one tick.
type Stick struct {
	DX, DY float64 `tactus:"min=-1,max=1,step=0.0625"`
}

// A Budget is how much a player wants to be sent.
type Budget struct{ BytesPerSecond int }

func run(step *tactus.Step, p *Person, in Stick) {
	tilt := math.Sqrt(in.DX*in.DX + in.DY*in.DY)
	stride := runSpeed * step.DT() / max(tilt, 1)
	p.X = keepInside(p.X + in.DX*stride)
	p.Y = keepInside(p.Y + in.DY*stride)
}

func keepInside(coordinate float64) float64 { return min(max(coordinate, -halfSide), halfSide) }
