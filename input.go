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
// for each tick: with the player's input, or with the neutral one if none came in time.
func NewInput[T, I any](g *Game, name string, kind *Kind[T], step func(step *Step, entity *T, input I)) *Input[I] {
	run := func(s *game.Step, entity, input unsafe.Pointer) {
		step(handle.Cast[Step](s), (*T)(entity), *(*I)(input))
	}
	return &Input[I]{declared[*game.Input]("input", name)(g.core().DeclareInput(name, reflect.TypeFor[I](), kind.core, run))}
}

// Control has a player steer an entity with this input, and own it. A player controls one entity at a time; the one
// before is released.
func (in *Input[I]) Control(p *Player, id ID) { p.core().Control(in.core, id) }

// Set gives the value that a client's ticks sample from now on. Numbers are brought into their range. A value that
// cannot travel, such as NaN, is an error and changes nothing. Call it in [Replica.OnInput]: a value that is set while
// drawing waits for the next frame.
func (in *Input[I]) Set(r *Replica, input I) error {
	if err := r.core().SetInput(in.core, unsafe.Pointer(&input)); err != nil {
		return fmt.Errorf("input %q: %w", in.core.Name, err)
	}
	return nil
}
