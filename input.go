package tactus

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
)

// An Input is what a player sends each tick to steer an entity.
type Input[I any] struct{ core *game.Input }

// NewInput declares an input, and the step function that applies it to an entity of a kind. The function runs once
// for each tick: with the player's input, or with the neutral one if none came in time. It may be nil if the kind is
// in [NewWorldStep], which then reads the input with [Input.Of].
func NewInput[T, I any](g *Game, name string, kind *Kind[T], step func(step *Step, entity *T, input I)) *Input[I] {
	var run func(s *game.Step, entity, input unsafe.Pointer)
	if step != nil {
		run = func(s *game.Step, entity, input unsafe.Pointer) {
			step(handle.Cast[Step](s), (*T)(entity), *(*I)(input))
		}
	}
	return &Input[I]{declared[*game.Input]("input", name)(g.core().DeclareInput(name, reflect.TypeFor[I](), kind.core, run))}
}

// Control has a player steer an entity with this input, and own it. A player controls one entity at a time; the one
// before is released.
func (in *Input[I]) Control(p *Player, id ID) { p.core().Control(in.core, id) }

// Of returns the input that steers a member in this tick of the world step. It is zero if nobody steers the member
// with this input. A client has its own player's, and for the others the newest that it has heard of.
func (in *Input[I]) Of(step *Step, id ID) (input I) {
	steering, value := step.core().Members(in.core.Target).Steering(in.core.Target, id)
	if steering == in.core {
		input = *(*I)(value)
	}
	return input
}

// Set gives the value that a client's ticks sample from now on. Numbers are brought into their range. A value that
// cannot travel, such as NaN, is an error and changes nothing. Call it in [Replica.OnInput]: a value that is set while
// drawing waits for the next frame.
func (in *Input[I]) Set(r *Replica, input I) error {
	return in.named(r.core().SetInput(in.core, unsafe.Pointer(&input)))
}

// SetFor is Set for a bot of [Zone.AddBot], which must have been given an entity with this input. The value holds from
// the next tick until it is set again.
func (in *Input[I]) SetFor(bot *Player, input I) error {
	return in.named(bot.core().SetInput(in.core, unsafe.Pointer(&input)))
}

func (in *Input[I]) named(err error) error {
	if err != nil {
		return fmt.Errorf("input %q: %w", in.core.Name, err)
	}
	return nil
}
