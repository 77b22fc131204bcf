// Refused has one game for each refusal. The comment on the refused line gives the game and part of the message.
package main

import (
	"os"
	"slices"

	"github.com/tactus-netcode/tactus"
)

type Ship struct {
	X      float64
	Items  []int `tactus:"len=4"`
	secret float64
}

type Level struct {
	Walls []float64 `tactus:"len=4"`
}

func main() { panic("generating must not run this") }

var (
	hidden = tactus.NewGame("hidden")
	_      = tactus.NewMovingKind(hidden, "ship", drift)
)

func drift(_ *tactus.Step, s *Ship) bool { return s.isLucky() }

func (s *Ship) isLucky() bool {
	return s.secret > 0 // hidden: the field secret of main.Ship stays on the server
}

var (
	written = tactus.NewGame("written")
	level   = tactus.NewShared[Level](written, "level")
	_       = tactus.NewMovingKind(written, "ship", func(step *tactus.Step, _ *Ship) bool { return dent(level.Get(step).Walls) })
)

func dent(walls []float64) bool {
	walls[0]-- // written: write to the shared state "level"
	return true
}

var (
	sorted = tactus.NewGame("sorted")
	maze   = tactus.NewShared[Level](sorted, "maze")
	_      = tactus.NewMovingKind(sorted, "ship", func(step *tactus.Step, _ *Ship) bool {
		slices.Sort(maze.Get(step).Walls) // sorted: write to the shared state "maze"
		return true
	})
)

var (
	empty = tactus.NewGame("empty")
	_     = tactus.NewMovingKind(empty, "ship", func(_ *tactus.Step, s *Ship) bool {
		return s.Items == nil // empty: nil or empty
	})
)

var (
	zoned = tactus.NewGame("zoned")
	rocks = tactus.NewKind[Level](zoned, "rock")
	_     = tactus.NewMovingKind(zoned, "ship", func(*tactus.Step, *Ship) bool {
		return rocks.Owner(nil, 1) != nil // zoned: tactus.Kind.Owner cannot run in a page
	})
)

var late = tactus.NewGame("late")

func declare() {
	tactus.NewEvent[Level](late, "shot") // late: only by running the program
}

var (
	unnamed = tactus.NewGame("unnamed")
	_       = tactus.NewEvent[Level](unnamed, os.Args[0]) // unnamed: not a constant
)

var (
	unbounded = tactus.NewGame("unbounded")
	_         = tactus.NewEvent[struct{ All []int }](unbounded, "all") // unbounded: needs a bound
)

var (
	chosen  = tactus.NewGame("chosen")
	bangs   = tactus.NewEvent[Level](chosen, "bang")
	effects = []*tactus.Event[Level]{bangs}
	_       = tactus.NewMovingKind(chosen, "ship", func(step *tactus.Step, _ *Ship) bool {
		effects[0].Emit(step, Level{}) // chosen: which declaration of this game effects[0] holds
		return true
	})
)

var (
	boxed = tactus.NewGame("boxed")
	_     = tactus.NewMovingKind(boxed, "ship", func(step *tactus.Step, _ *Ship) bool {
		return any(step) != nil // boxed: a Step cannot be put into an interface
	})
)

var (
	asserted = tactus.NewGame("asserted")
	_        = tactus.NewMovingKind(asserted, "ship", func(step *tactus.Step, _ *Ship) bool {
		_, isStep := tactus.Scope(step).(*tactus.Step) // asserted: cannot tell what else a Scope
		return isStep
	})
)

var captured = tactus.NewGame("captured")

func init() {
	speed := float64(len(os.Args))
	tactus.NewMovingKind(captured, "ship", func(_ *tactus.Step, s *Ship) bool {
		return s.X < speed // captured: a variable of the function that declares the step
	})
}

var (
	optioned = tactus.NewGame("optioned")
	_        = tactus.NewMessage[Level](optioned, "map", tactus.MessageOptions{Stamped: len(os.Args) > 1}) // optioned: a literal of constants
)
