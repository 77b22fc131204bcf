// Package tactus is netcode for authoritative realtime games.
//
// A game declares its state, inputs, events and messages as plain structs, and gives a step function that moves a
// player's entity. Package server runs it, package client and the npm package join it, and package netsim does both
// in virtual time over a bad link.
//
// One goroutine owns each [Zone], so game code needs no locks. A [Replica] is a client's copy of a zone.
//
// # Struct tags
//
// Exported fields travel; unexported ones, and those tagged `tactus:"-"`, stay on the server. A field is a bool, a
// number, a string, an [ID], a time of package clock, a time.Duration, or a struct, array, slice or map of those.
// Its tag takes these options, separated by commas:
//
//	lerp       interpolate a float linearly; a field with none of lerp, angle and quat steps
//	angle      interpolate radians the shortest way round
//	quat       interpolate four floats as a quaternion
//	step=0.01  round a float to this for viewers; without it a float travels whole
//	vel=VX     extrapolate from that field, in units a second
//	axis=x     this is the entity's position for areas of interest, with axis=y
//	owner      only the entity's owner gets the field
//	min=, max= the range of a number in an input, event or message
//	press      in an input: a tap between two ticks is not lost
//	hold       in an input: keep the last value when an input is missing
//	len=64     the bound of a slice or map, or of a string, whose default is 1024 bytes
//	name=hp    the name in TypeScript, in place of the Go name in lower camel case
//	transient  leave the field out of saves, which hold all others; "-,transient" is neither sent nor saved
//	was=Old    load the field from a save in which it had that name; repeat it for each name, newest first
//	dropped=X  delete what saves hold for the field X, which the struct once had; a field named _ can bear it
//
// The options for numbers also go on a struct, array or slice, and then hold for the numbers inside it.
package tactus

import (
	"fmt"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus/internal/game"
)

// A Game is a set of declarations: kinds of entity, shared states, inputs, events, messages and requests. Server and
// Go client share one, usually as package-level variables.
//
// A declaration panics if its struct cannot travel, naming the field, or if the game is already in use.
type Game struct{ inner game.Game }

// NewGame returns a game with no declarations yet.
func NewGame(name string) *Game { return handle.Cast[Game](game.New(name)) }

// Name returns the game's name.
func (g *Game) Name() string { return g.core().Name() }

func (g *Game) core() *game.Game { return &g.inner }

func declared[D any](noun, name string) func(D, error) D {
	return func(d D, err error) D {
		if err != nil {
			panic(fmt.Errorf("tactus: %s %q: %w", noun, name, err))
		}
		return d
	}
}
