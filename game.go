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
// Exported fields travel to clients. Unexported ones, and those tagged `tactus:"-"`, stay on the server. The options of
// a field's tag say how it is interpolated and rounded, who may see it, and how it is saved:
//
//	type Ship struct {
//		X, Y float64 `tactus:"lerp,step=0.1"`
//		Ammo int     `tactus:"owner"`
//	}
//
// The section "Fields" of docs/game.md, in this module, lists the types that a field may have, and every option.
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

// SetStepsHash says which version of the steps and motions the program was built with, so that a client with another
// is told: see [Replica.OnOutdated]. It is for a game that does not use `tactus generate`, and any text will do. Call it
// before the game is in use.
func (g *Game) SetStepsHash(hash string) { g.core().SetStepsHash(hash) }

// RegisterSteps is [Game.SetStepsHash] for the game that has a schema. The Go file that `tactus generate` writes calls
// it. It may be called only from an init function.
func RegisterSteps(schemaHash, stepsHash string) { game.RegisterSteps(schemaHash, stepsHash) }

func (g *Game) core() *game.Game { return &g.inner }

func declared[D any](noun, name string) func(D, error) D {
	return func(d D, err error) D {
		if err != nil {
			panic(fmt.Errorf("tactus: %s %q: %w", noun, name, err))
		}
		return d
	}
}
