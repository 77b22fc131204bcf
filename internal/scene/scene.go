// Package scene holds the plain values that the parts of a replica hand each other: decoded snapshots on the way in,
// and poses, changes and occurrences on the way out. It lets packages view and predict do without each other.
package scene

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Pose is one entity as it is drawn. It lasts until the next frame.
type Pose struct {
	Layout *state.Layout
	Record state.Record
}

// Load sets the struct at p to the pose.
func (pose Pose) Load(p unsafe.Pointer) { pose.Layout.Load(p, pose.Record) }

// A Change says that an entity has appeared on screen, or disappeared from it.
type Change struct {
	ID  state.ID
	Why Why
	// Was is the provisional ID of an entity that is [Confirmed].
	Was state.ID
}

// Why is the cause of a change.
type Why string

// The causes. The root package documents them.
const (
	Spawned   Why = "spawned"
	Despawned Why = "despawned"
	Entered   Why = "entered"
	Left      Why = "left"
	Predicted Why = "predicted"
	Confirmed Why = "confirmed"
	Withdrawn Why = "withdrawn"
)

// An Occurrence says when an event happened.
type Occurrence struct {
	Tick      clock.Tick
	Time      clock.NetworkTime
	Revision  clock.Revision
	Predicted bool
}

// An Event is one that the server has emitted, or that a client has predicted.
type Event struct {
	Type    *game.Payload
	Payload []byte
	When    Occurrence
	// StepTick is that of the step which emitted it, if the client predicts that step, or zero.
	StepTick clock.Tick
}
