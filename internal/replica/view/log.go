package view

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/stats"
)

// An Entry is one snapshot in the log: all of it but its state.
type Entry struct {
	Info stats.Snapshot
	// Stepped is the last tick for which the server had stepped the player. Every event of the steps up to there is in
	// this entry or an earlier one.
	Stepped clock.Tick
	// FullSync says that the server has given up events before this entry.
	FullSync bool
	Events   []scene.Event
}

// An eventLog puts entries back in order. Unlike the state, it waits for a snapshot that is missing.
type eventLog struct {
	stage *order.Stage[Entry]
	// overflowed says that entries were dropped for lack of room, and that this has not been reported.
	overflowed bool
}

// Log adds an entry, in any order, and reports whether it is new. The server's time may be [order.NoClock].
func (v *View) Log(serverNow clock.NetworkTime, e Entry) (isNew bool) {
	if e.FullSync {
		v.log.stage.Forgo(e.Info.ID)
	}
	isNew, overflowed := v.log.stage.Put(e.Info.ID, e.Info.Time, serverNow, e)
	if overflowed {
		v.log.overflowed = true
	}
	return isNew
}

// Applied returns the snapshot up to which the log has been reported.
func (v *View) Applied() clock.SnapshotID { return v.log.stage.Floor() }

// Missing appends the snapshots that the log has lacked for the grace period. It also returns when the next gap will be
// that old, or [order.NoClock].
func (v *View) Missing(ids []clock.SnapshotID, serverNow clock.NetworkTime, grace time.Duration) ([]clock.SnapshotID, clock.NetworkTime) {
	return v.log.stage.Missing(ids, serverNow, grace)
}

// FlushLog reports the rest of the log, up to its first gap, without waiting for the render clock.
func (v *View) FlushLog() { v.playLog(order.NoClock) }

// playLog reports the entries up to a time, or up to the first gap.
func (v *View) playLog(until clock.NetworkTime) {
	if v.log.overflowed {
		v.log.overflowed = false
		v.reports.Push(Report{What: EventsMissed})
	}
	for {
		e, ok := v.log.stage.Next(until)
		if !ok {
			break
		}
		if e.FullSync {
			v.reports.Push(Report{What: EventsMissed})
		}
		v.reports.Push(Report{What: EntryReached, Entry: e})
	}
	if v.log.stage.Len() == 0 {
		v.reports.Push(Report{What: LogEmpty})
	}
}
