package tactus

import (
	"errors"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
)

// A Member is a *[Kind] or a *[Shared] state that a world step covers.
type Member interface{ member() *game.Kind }

func (k *Kind[T]) member() *game.Kind   { return k.core }
func (s *Shared[T]) member() *game.Kind { return s.core }

// A WorldStep is what [NewWorldStep] has declared.
type WorldStep struct{}

// NewWorldStep declares the game's one world step: a function over several kinds, for entities that push each other,
// as players and a ball do. The server runs it once a tick, and each client predicts all the members that it can see.
//
// The function reads and changes members with [Kind.All], [Kind.Get] and [Shared.Get], and reads what steers them with
// [Input.Of]. It may spawn, despawn and emit. Just before it, each member takes its own step or motion, if it has one.
//
// Its tick waits for nobody: a missing input is guessed, and a late press counts in the next tick. After each tick, a
// member's float64 that has step= is rounded to 1/16,384 of that, on the server too.
func NewWorldStep(g *Game, step func(step *Step), members ...Member) WorldStep {
	kinds := make([]*game.Kind, len(members))
	for i, m := range members {
		kinds[i] = m.member()
	}
	err := errors.New("it needs a function")
	if step != nil {
		err = g.core().DeclareWorldStep(func(s *game.Step) { step(handle.Cast[Step](s)) }, kinds)
	}
	return declared[WorldStep]("world step of", g.Name())(WorldStep{}, err)
}
