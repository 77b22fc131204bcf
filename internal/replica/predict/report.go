package predict

import (
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
)

// A Report is one thing that prediction has done.
type Report struct {
	What What

	// Of EventPredicted and EventWithdrawn.
	Event scene.Event

	// Of EntityChanged, and the first two of Corrected. The pose lasts until the next frame.
	Kind   *game.Kind
	Change scene.Change
	Pose   scene.Pose

	// Of Corrected: how far the entity has moved.
	Size float64
}

// What is the sort of a [Report].
type What int

const (
	// EventPredicted gives an event that a step has emitted ahead of the server.
	EventPredicted What = iota
	// EventWithdrawn gives a predicted event that did not happen on the server.
	EventWithdrawn
	// EntityChanged says that a predicted entity has appeared, has got the server's ID, or has disappeared.
	EntityChanged
	// Corrected says that the server's state has visibly changed the prediction of an entity.
	Corrected
)

// NextReport takes the oldest report. Those about entities come first, so that an event can name one that is new.
func (p *Predictor) NextReport() (r Report, ok bool) {
	switch {
	case p.changes.Len() > 0:
		return p.changes.Pop(), true
	case p.events.reports.Len() > 0:
		return p.events.reports.Pop(), true
	}
	return Report{}, false
}
