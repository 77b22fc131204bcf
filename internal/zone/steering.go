package zone

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A steering makes one input for each tick out of those that have come so far, for ticks that wait for nobody: those of
// the world step, and those of a bot. The newest input holds until another comes, and no press is lost.
type steering struct {
	input   *game.Input
	presses *state.Presses
	newest  state.Record
	view    View // that came with newest

	// applied is the input of the tick under way, and value is that as the game's struct.
	applied state.Record
	value   unsafe.Pointer
	// changed says that applied differs from the input of the tick before.
	changed bool

	scratch state.Record
}

func newSteering(in *game.Input) *steering {
	layout := in.Layout
	s := &steering{
		input:   in,
		presses: state.NewPresses(layout),
		newest:  layout.NewRecord(),
		applied: layout.NewRecord(),
		value:   in.NewValue(),
		scratch: layout.NewRecord(),
	}
	s.relax()
	s.advance()
	return s
}

// take has the coming ticks use the player's next input.
func (s *steering) take(record state.Record, view View) {
	s.presses.Take(record)
	s.newest.Set(record)
	s.view = view
}

// takePresses keeps only the presses of an input that is too old to steer by.
func (s *steering) takePresses(record state.Record) { s.presses.Take(record) }

// forgetPresses keeps those that were meant for one entity from acting on the next.
func (s *steering) forgetPresses() { s.presses.Reset(s.applied) }

// relax goes over to the neutral input, for a player whose inputs have stopped coming.
func (s *steering) relax() {
	s.input.Layout.Neutralise(s.newest)
	s.view = View{}
}

// advance works out the input of the next tick.
func (s *steering) advance() {
	s.scratch.Set(s.newest)
	s.presses.Apply(s.scratch)
	s.changed = !s.scratch.Equal(s.applied)
	s.applied.Set(s.scratch)
	s.input.Layout.Load(s.value, s.applied)
}
