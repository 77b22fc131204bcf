package snapshot

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// maxWaitingEvents and maxWaitingBytes bound the events that wait for the next snapshot. Past either the oldest
	// go, and that snapshot is a full sync.
	maxWaitingEvents = 4096
	maxWaitingBytes  = 4 << 20
	// eventOverhead is what an event that is kept for repair counts for besides its payload.
	eventOverhead = 64
)

// An Event is one on its way to a client.
type Event struct {
	Type     uint32
	Payload  []byte
	Revision clock.Revision
	Tick     clock.Tick
	Time     clock.NetworkTime
	// StepTick is that of the step which emitted it, if this client predicts that step, or zero.
	StepTick clock.Tick
}

// An eventLog gets each event to the client once: with the next snapshot, or with the repair of that.
type eventLog struct {
	waiting      order.Queue[Event]
	waitingBytes int
	ledger       order.Ledger[header]
	// needsFullSync says that events have been given up, and that the next snapshot must tell the client so.
	needsFullSync bool
	lastFullSync  clock.SnapshotID
}

// A header is a snapshot without its state, which is what a repair resends.
type header struct {
	tick      clock.Tick
	time      clock.NetworkTime
	openTicks uint32
	events    []Event
	fullSync  bool
}

// AddEvent has an event ride with the next snapshot.
func (s *Stream) AddEvent(e Event) {
	l := &s.log
	l.waiting.Push(e)
	l.waitingBytes += len(e.Payload)
	for l.waiting.Len() > maxWaitingEvents || l.waitingBytes > maxWaitingBytes {
		l.waitingBytes -= len(l.waiting.Pop().Payload)
		l.needsFullSync = true
	}
}

// EventBytes returns the size of the events that wait, or are kept for repair.
func (s *Stream) EventBytes() int { return s.log.waitingBytes + s.log.ledger.Bytes() }

// DiscardEvents gives up all of those. The next snapshot tells the client that it has missed some.
func (s *Stream) DiscardEvents() {
	s.log.waiting = order.Queue[Event]{}
	s.log.waitingBytes = 0
	s.log.ledger.Forget()
	s.log.needsFullSync = true
}

func (l *eventLog) hasNews() bool { return l.waiting.Len() > 0 || l.needsFullSync }

// issue puts the waiting events under the next snapshot ID. It is not ok once the IDs are used up.
func (l *eventLog) issue(tick clock.Tick, t clock.NetworkTime, openTicks uint32) (id clock.SnapshotID, h header, ok bool) {
	h = header{tick: tick, time: t, openTicks: openTicks, fullSync: l.needsFullSync}
	if l.waiting.Len() > 0 {
		h.events = slices.Clone(l.waiting.Items())
	}
	id, ok = l.ledger.Issue(h, l.waitingBytes+eventOverhead*len(h.events))
	if !ok {
		return 0, h, false
	}
	for l.waiting.Len() > 0 {
		l.waiting.Pop()
	}
	l.waitingBytes = 0
	if l.needsFullSync {
		l.needsFullSync = false
		l.lastFullSync = id
	}
	return id, h, true
}

func (h *header) writeEvents(snapshot *wire.Snapshot) {
	for _, e := range h.events {
		out := wire.Event{
			Type: e.Type, Payload: e.Payload, Revision: e.Revision, AgeTicks: uint32(h.tick - e.Tick), AgeNs: uint64(h.time.Sub(e.Time)),
		}
		if e.StepTick != 0 {
			out.Predictable = true
			out.LateTicks = uint32(e.Tick - e.StepTick)
		}
		snapshot.Events = append(snapshot.Events, out)
	}
}

// asRepair returns the snapshot as a repair carries it.
func (h *header) asRepair(id clock.SnapshotID, m *Moment) wire.Snapshot {
	snapshot := wire.Snapshot{
		SnapshotID: id, FullSync: h.fullSync, HasAnchor: true, Inputs: wire.InputReport{OpenTicks: h.openTicks}, HasInputs: true,
	}
	m.stamp(&snapshot.Anchor, h.tick, h.time)
	h.writeEvents(&snapshot)
	return snapshot
}
