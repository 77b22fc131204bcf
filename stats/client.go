// Package stats holds the readings of clients, zones and players. Counters only ever rise.
package stats

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

// Client is what a client knows of its link and its timelines. Clock, Pacer and View start afresh in each world
// that it enters; the rest counts over its whole life.
type Client struct {
	Clock clock.EstimatorStats
	Pacer clock.PacerStats
	View  playout.Stats

	// ServerTime is the estimate of network time now. It is zero until the first snapshot.
	ServerTime clock.NetworkTime
	// ViewDelay is how far the last frame's render time was behind the server.
	ViewDelay time.Duration
	// TickInterval is the length of the server's current tick, and IntoTick is how much of it has passed.
	TickInterval, IntoTick time.Duration
	// ServerLag is how long after its tick's time the server sent the newest snapshot or heartbeat.
	ServerLag time.Duration
	// Snapshot is the newest that the render clock has reached.
	Snapshot Snapshot
	// Quiet says that nothing is changing, so that no snapshots are sent.
	Quiet bool

	// Deferred counts the entities that the newest snapshot had no room for. DeferredAge is how old their samples are on
	// average, of those that are moving.
	Deferred    int
	DeferredAge time.Duration

	// Snapshots counts those that arrived first-hand. Of them, LateSnapshots came after a newer one, too late to
	// be drawn. DuplicateSnapshots had been seen before, and Repairs were lost and then resent.
	Snapshots, LateSnapshots, DuplicateSnapshots, Repairs uint64
	// FullSyncs counts the times that events may have been missed.
	FullSyncs uint64
	// ForeignPackets belonged to another run of the zone.
	ForeignPackets uint64

	// Inputs were sampled, LateInputs reached the server after their tick, and Corrections counts the times that
	// the server's state visibly changed the prediction of the player's entity, or of a member of the world step.
	Inputs, LateInputs, Corrections uint64
	// CorrectionSum adds up how far those moved their entities, in the game's units, and LargestCorrection is the most.
	CorrectionSum, LargestCorrection float64
	// Replays counts the times that prediction started again from the server's state, and ReplayedTicks what it ran
	// again. PostponedReplays waited a frame, to keep the cost of the world step down.
	Replays, ReplayedTicks, PostponedReplays uint64
	// Withdrawn counts predicted events and spawns that the server did not confirm.
	Withdrawn uint64

	// StaleMessages were overtaken by a newer one, and RefusedStamps lay too far in the future.
	StaleMessages, RefusedStamps uint64
	// Reconnects counts the connections after the first, and Fallbacks those that had to use WebSocket.
	Reconnects, Fallbacks uint64
	// Transport is that of the current connection: "webtransport" or "websocket".
	Transport string

	// DroppedDatagrams never left the client: they found its queue full, or were unreliable messages on a busy or lost link.
	DroppedDatagrams uint64
	// DroppedCaptureLines found the disk slow or full, or the capture's file at its limit.
	DroppedCaptureLines uint64

	BytesIn, BytesOut, PacketsIn, PacketsOut uint64
}

// Snapshot describes one snapshot.
type Snapshot struct {
	ID   clock.SnapshotID
	Tick clock.Tick
	Time clock.NetworkTime
	// ArrivedAt is on the client's own clock.
	ArrivedAt clock.Instant
	// Bytes is the size of its packet. Entities is zero if its state came too late to be used.
	Bytes, Entities int
	// Repaired says that it was lost, and that its events were resent.
	Repaired bool
}
