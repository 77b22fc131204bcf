package scene

import (
	"github.com/tactus-netcode/tactus/clock"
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
	Viewed, Owned *state.Frame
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
	return s
}

// Release removes a holder. The zero value has none.
func (s DecodedSnapshot) Release() {
	s.Viewed.Release()
	s.Owned.Release()
}
