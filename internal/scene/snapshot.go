package scene

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A DecodedSnapshot is the state that one snapshot gives. The zero value stands for no snapshot. Its frames are
// counted, so whoever keeps one calls Retain, and later Release.
type DecodedSnapshot struct {
	ID clock.SnapshotID
	// Tick and Time are zero in the bootstrap, which is the state that comes with the welcome.
	Tick clock.Tick
	Time clock.NetworkTime
	// Viewed has the entities as every viewer is sent them, and Owned has exact copies of the player's own.
	// An entity that waits for a later snapshot is where its last sample has it by now.
	Viewed, Owned *state.Frame
	// ViewedSamples and OwnedSamples are those samples. If nothing waits they are the same frames.
	ViewedSamples, OwnedSamples *state.Frame
	// Missing counts the entities in view that have not come at all, and Deferred all that wait.
	Missing, Deferred int
	// Still says that the state has stopped changing, so that no further snapshot is due.
	Still bool
	// Entered and Left are the sorted IDs of the entities that crossed the edge of the area of interest.
	Entered, Left []uint64
}

// Exists is false for the zero value.
func (s DecodedSnapshot) Exists() bool { return s.Viewed != nil }

// Retain adds a holder of the frames, and returns s.
func (s DecodedSnapshot) Retain() DecodedSnapshot {
	s.Viewed.Retain()
	s.Owned.Retain()
	s.ViewedSamples.Retain()
	s.OwnedSamples.Retain()
	return s
}

// Release removes a holder. The zero value has none.
func (s DecodedSnapshot) Release() {
	s.Viewed.Release()
	s.Owned.Release()
	s.ViewedSamples.Release()
	s.OwnedSamples.Release()
}

// Samples returns those of the viewed entities.
func (s DecodedSnapshot) Samples() state.Held {
	return state.Held{Frame: s.ViewedSamples, Tick: s.Tick}
}

// Loaded returns the share of the entities in view that have come.
func (s DecodedSnapshot) Loaded() float64 {
	if !s.Exists() {
		return 0
	}
	if s.Missing == 0 {
		return 1
	}
	held := s.Viewed.Len()
	return float64(held) / float64(held+s.Missing)
}

// A Control is the entity that a player steers, with its type of input and its exact state. The zero value is none.
type Control struct {
	Entity state.ID
	Input  *game.Input
	Record state.Record
}

// Control returns what the snapshot has its player steer.
func (s DecodedSnapshot) Control(g *game.Game) Control {
	if !s.Exists() {
		return Control{}
	}
	inputs := g.Inputs()
	for kind := range s.Owned.Tables {
		table := &s.Owned.Tables[kind]
		for i, id := range table.IDs {
			// The mark is one more than the input's index. Zero, for no input, wraps round to beyond the list.
			index := table.Layout.Mark(table.Row(i), state.MarkControl) - 1
			if index < uint64(len(inputs)) && inputs[index].Target.Index() == kind {
				return Control{Entity: id, Input: inputs[index], Record: table.Row(i)}
			}
		}
	}
	return Control{}
}
