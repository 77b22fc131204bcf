package replica

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// An Occurrence says when an event happened.
type Occurrence struct {
	Tick      clock.Tick
	Time      clock.NetworkTime
	Revision  clock.Revision
	Predicted bool
}

// An entry is one snapshot on the log.
type entry struct {
	info     stats.Snapshot
	acked    clock.InputSequence
	fullSync bool
	events   []wire.Event
}

func (w *mirror) describe(s *wire.Snapshot, size int, decoded *sample, repaired bool) stats.Snapshot {
	info := stats.Snapshot{
		ID: s.SnapshotID, Tick: s.Anchor.ServerTickID, Time: timeOf(&s.Anchor), ArrivedAt: w.r.now, Bytes: size, Repaired: repaired,
	}
	for i, k := range w.game.Kinds() {
		if decoded != nil && k.Mode != state.Shared {
			info.Entities += len(decoded.viewed.Tables[i].IDs)
		}
	}
	return info
}

// log stages a snapshot's header and events, and reports whether they were new.
func (w *mirror) log(s *wire.Snapshot, info stats.Snapshot) (bool, error) {
	e := entry{info: info, acked: s.Inputs.AcknowledgedSequence, fullSync: s.FullSync}
	for _, event := range s.Events {
		if int64(event.Type) >= int64(len(w.game.Events())) {
			return false, fmt.Errorf("event type %d, and the game has %d", event.Type, len(w.game.Events()))
		}
		if err := w.game.Events()[event.Type].Codec.Unmarshal(event.Payload, nil); err != nil {
			return false, fmt.Errorf("event %q: %w", w.game.Events()[event.Type].Name, err)
		}
		event.Payload = slices.Clone(event.Payload)
		e.events = append(e.events, event)
	}
	if s.FullSync {
		w.stage.Forgo(s.SnapshotID)
	}
	fresh, overflowed := w.stage.Put(s.SnapshotID, info.Time, w.serverNow(), e)
	w.overflowed = w.overflowed || overflowed
	switch {
	case !fresh:
		w.r.stats.DuplicateSnapshots++
	case info.Repaired:
		w.r.stats.Repairs++
	default:
		w.r.stats.Snapshots++
	}
	return fresh, nil
}

// playLog runs the callbacks of the snapshots up to a time, as far as there is no gap.
func (w *mirror) playLog(until clock.NetworkTime) {
	r := w.r
	if w.overflowed {
		w.overflowed = false
		r.missed()
	}
	for {
		e, ok := w.stage.Next(until)
		if !ok {
			break
		}
		if e.fullSync {
			r.missed()
		}
		r.stats.Snapshot = e.info
		for _, f := range r.onSnapshot {
			f(e.info)
		}
		for i := range e.events {
			w.fire(&e.events[i], &e.info)
		}
		w.withdrawEvents(e.acked)
	}
	if w.stage.Len() == 0 {
		w.withdrawEvents(w.quietAck)
	}
}

// playOut has the game hear the rest of the log without waiting for a render clock that will never get there.
func (r *Replica) playOut() {
	if w := r.world; w != nil {
		r.calls.Push(func() { w.playLog(order.NoClock) })
	}
}

func (w *mirror) fire(e *wire.Event, in *stats.Snapshot) {
	event := w.game.Events()[e.Type]
	if w.confirmEvent(event, e.CauseSequence) {
		return
	}
	when := Occurrence{
		Tick: in.Tick.Add(-int64(e.AgeTicks)), Time: in.Time.Add(-time.Duration(min(e.AgeNs, 1<<62))), Revision: e.Revision,
	}
	for _, f := range w.r.onEvent[event] {
		f(e.Payload, when)
	}
}
