// Wasm is a game whose page is the Go client, so that server and browser share one step function. Built for js/wasm it
// is the page, and built for anything else it is the server:
//
//	GOOS=js GOARCH=wasm go build -ldflags=-s -o web/game.wasm .
//	cp "$(go env GOROOT)/lib/wasm/wasm_exec.js" web
//	go run .
package main

import "github.com/tactus-netcode/tactus"

// A Puck slides on ice.
type Puck struct {
	X, Y   float64 `tactus:"lerp,step=0.1"`
	VX, VY float64 `tactus:"owner"`
}

// A Stick is what a player sends each tick.
type Stick struct {
	DX, DY int8 `tactus:"min=-1,max=1"`
}

var (
	game  = tactus.NewGame("wasm")
	pucks = tactus.NewKind[Puck](game, "puck")
	stick = tactus.NewInput(game, "stick", pucks, move)
)

func move(step *tactus.Step, puck *Puck, in Stick) {
	const push, drag = 900, 3
	puck.VX += (float64(in.DX)*push - puck.VX*drag) * step.DT()
	puck.VY += (float64(in.DY)*push - puck.VY*drag) * step.DT()
	puck.X = max(12, min(puck.X+puck.VX*step.DT(), 628))
	puck.Y = max(12, min(puck.Y+puck.VY*step.DT(), 388))
}
