// Reach has one game for each refusal about the world step. The comment on the refused line gives the game and part of
// the message.
package main

import "github.com/tactus-netcode/tactus"

type Dot struct {
	X      float64
	secret float64
}

type Stick struct{ DX float64 }

type Score struct{ Goals [2]int }

func main() {}

func idle(*tactus.Step) {}

var (
	outsider = tactus.NewGame("outsider")
	crowd    = tactus.NewKind[Dot](outsider, "dot")
	_        = tactus.NewWorldStep(outsider, func(step *tactus.Step) { crowded(step) }, crowd)
	_        = tactus.NewMovingKind(outsider, "smoke", func(step *tactus.Step, _ *Dot) bool { return crowded(step) })
)

func crowded(in tactus.Simulation) bool {
	return crowd.Len(in) > 9 // outsider: crowd.Len reaches other entities, but the kind "smoke" is no member
}

var (
	worldless = tactus.NewGame("worldless")
	ships     = tactus.NewKind[Dot](worldless, "ship")
	_         = tactus.NewInput(worldless, "stick", ships, func(step *tactus.Step, _ *Dot, _ Stick) {
		for range ships.All(step) { // worldless: but the kind "ship" is no member
		}
	})
)

var (
	about = tactus.NewGame("about")
	pings = tactus.NewEvent[Stick](about, "ping")
	_     = tactus.NewMovingKind(about, "dot", func(step *tactus.Step, _ *Dot) bool {
		pings.EmitAbout(step, 1, Stick{}) // about: pings.EmitAbout reaches other entities
		return true
	})
)

var (
	beyond = tactus.NewGame("beyond")
	walls  = tactus.NewKind[Dot](beyond, "wall")
	_      = tactus.NewWorldStep(beyond, func(step *tactus.Step) {
		walls.Spawn(step, Dot{})
		walls.Despawn(step, 1) // beyond: reaches the kind "wall", which is no member
	}, tactus.NewKind[Dot](beyond, "dot"))
)

var (
	steered = tactus.NewGame("steered")
	wheel   = tactus.NewInput(steered, "wheel", tactus.NewKind[Dot](steered, "car"), func(*tactus.Step, *Dot, Stick) {})
	_       = tactus.NewWorldStep(steered, func(step *tactus.Step) {
		wheel.Of(step, 1) // steered: reaches the kind "car", which is no member
	}, tactus.NewKind[Dot](steered, "dot"))
)

var (
	unshared = tactus.NewGame("unshared")
	tally    = tactus.NewShared[Score](unshared, "tally")
	_        = tactus.NewWorldStep(unshared, func(step *tactus.Step) {
		tally.Get(step).Goals[0]++ // unshared: way out: give it to tactus.NewWorldStep
	}, tactus.NewKind[Dot](unshared, "dot"))
)

var (
	meddling = tactus.NewGame("meddling")
	score    = tactus.NewShared[Score](meddling, "score")
	_        = tactus.NewWorldStep(meddling, func(step *tactus.Step) { award(step) }, score)
	_        = tactus.NewMovingKind(meddling, "dot", func(step *tactus.Step, _ *Dot) bool { return award(step) })
)

func award(in tactus.Scope) bool {
	score.Get(in).Goals[0]++ // meddling: way out: do this in the world step
	return true
}

var (
	jumping = tactus.NewGame("jumping")
	_       = tactus.NewWorldStep(jumping, func(step *tactus.Step) {
		step.Teleport() // jumping: the world step has no entity of its own
	}, tactus.NewKind[Dot](jumping, "dot"))
)

var (
	prying = tactus.NewGame("prying")
	spies  = tactus.NewKind[Dot](prying, "spy")
	_      = tactus.NewWorldStep(prying, func(step *tactus.Step) {
		spy := spies.Get(step, 1)
		spy.X = spy.secret // prying: the field secret of main.Dot stays on the server
	}, spies)
)

var (
	unordered = tactus.NewGame("unordered")
	pucks     = tactus.NewKind[Dot](unordered, "puck")
	_         = tactus.NewWorldStep(unordered, func(step *tactus.Step) {
		puck := pucks.Get(step, 1)
		puck.X = puck.X + nudge(step) // unordered: nudge(step) may change puck.X
	}, pucks)
)

func nudge(step *tactus.Step) float64 {
	pucks.Get(step, 1).X++
	return 1
}

var (
	unread = tactus.NewGame("unread")
	_      = tactus.NewInput[Dot, Stick](unread, "stick", tactus.NewKind[Dot](unread, "dot"), nil) // unread: has no step function
)

var (
	twice = tactus.NewGame("twice")
	_     = tactus.NewWorldStep(twice, idle, tactus.NewKind[Dot](twice, "a"))
	_     = tactus.NewWorldStep(twice, idle, tactus.NewKind[Dot](twice, "b")) // twice: has a world step already
)

var (
	memberless = tactus.NewGame("memberless")
	_          = tactus.NewWorldStep(memberless, idle) // memberless: at least one member
)

var (
	spread  = tactus.NewGame("spread")
	members = []tactus.Member{tactus.NewKind[Dot](spread, "dot")}
	_       = tactus.NewWorldStep(spread, idle, members...) // spread: list the members one by one
)
