package predict

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
)

// A Report is one thing that prediction has done.
type Report struct {
	What What

	// Of InputSampled.
	Sequence clock.InputSequence
	Tick     clock.Tick

	// Of EventPredicted and EventWithdrawn.
	Event Event

	// Of SpawnChanged. The pose stays valid, and follows the spawn's newest tick.
	Kind   *game.Kind
	Change scene.Change
	Pose   scene.Pose
}

// What is the sort of a [Report].
type What int

const (
	// InputSampled says that a tick has taken an input.
	InputSampled What = iota
	// EventPredicted gives an event that a step has emitted ahead of the server.
	EventPredicted
	// EventWithdrawn gives a predicted event that did not happen on the server.
	EventWithdrawn
	// SpawnChanged says that a predicted spawn has appeared, has got the server's ID, or has disappeared.
	SpawnChanged
)

// NextReport takes the oldest report. Advance, Restart, WithdrawEvents, HandOver and Stop may each add some.
func (p *Predictor) NextReport() (r Report, ok bool) {
	if p.effects.reports.Len() == 0 {
		return Report{}, false
	}
	return p.effects.reports.Pop(), true
}
