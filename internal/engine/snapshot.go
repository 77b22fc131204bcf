package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// fragmentBytes leaves room in a datagram for the envelope around a fragment.
const fragmentBytes = wire.MaxDatagram - 30

// outbound is a session's stream of snapshots.
type outbound struct {
	// What the session sees after the newest tick.
	ownedPool *state.Pool
	owned     *state.Frame
	rows      state.Selection
	limited   bool // rows applies

	waiting      order.Queue[logged]
	waitingBytes int

	baselines
	ledger order.Ledger[header]
	window order.Window            // used only where datagrams ride on the stream
	shown  order.Queue[clock.Tick] // the recent ticks that the client was told the state of

	awaitingBootstrap bool
	streamed          clock.SnapshotID // the last that took the stream; nothing follows until it is decoded
	needsFullSync     bool
	syncedAt          clock.SnapshotID // the last full sync on this connection
	scheduleFrom      clock.SnapshotID // the first that carries a new schedule

	changedAt  clock.NetworkTime
	stillFrom  clock.SnapshotID // the first of the snapshots that say that nothing is changing
	stillTick  clock.Tick       // and its tick
	quietUntil clock.Tick       // the last tick passed over as quiet

	progressAt clock.Instant // when the client was last not behind
	anchoredAt clock.Instant
	budget     bucket
	pongs      []pong
}

// A header is what a repair resends.
type header struct {
	tick     clock.Tick
	time     clock.NetworkTime
	acked    clock.InputSequence
	events   []logged
	fullSync bool
}

// nextHeader returns that of a snapshot issued now, without its events.
func (s *session) nextHeader() header {
	return header{tick: s.zone.tick, time: s.zone.time, acked: s.inputs.Acked, fullSync: s.needsFullSync}
}

func (h *header) addEvents(to *wire.Snapshot) {
	for i := range h.events {
		to.Events = append(to.Events, h.events[i].wire(h))
	}
}

type pong struct {
	id uint32
	at clock.Instant
}

// bootstrap adds the whole state to the zone's envelope, as snapshot zero.
func (s *session) bootstrap() {
	s.zone.out.HasStateSnapshot = true
	s.encode(&s.zone.out.StateSnapshot)
	s.base, s.awaitingBootstrap, s.changedAt = s.hold(0), true, s.zone.time
	s.noteSent(0)
}

// flushState sends this tick's snapshot if there should be one, and otherwise a heartbeat if one is due.
func (s *session) flushState() {
	z := s.zone
	if s.link == nil {
		return
	}
	if s.changed() {
		s.changedAt, s.stillFrom = z.time, 0
	}
	quiet := s.quiet()
	switch {
	case quiet:
		s.quietUntil, s.lastOld = z.tick, z.lastID
	case s.awaitingBootstrap || s.ledger.Decoded < s.streamed:
	case s.congested():
		z.stats.CongestedSkips++
	case z.rules.BytesPerSecond > 0 && s.overBudget():
		z.stats.BudgetSkips++
	default:
		s.sendSnapshot()
		return
	}
	if len(s.pongs) > 0 || z.now.Sub(s.anchoredAt) >= z.rules.Heartbeat {
		s.sendHeartbeat(quiet)
	}
}

func (s *session) congested() bool { return s.link.conn.Congested() || s.window.Full(s.zone.now) }

// noteSent enters a snapshot in the window. WebTransport needs none, since no proxy comes between its ends.
func (s *session) noteSent(id clock.SnapshotID) {
	if s.route.streamOnly() {
		s.window.Sent(s.zone.now, id)
	}
}

func (s *session) quiet() bool { return s.stillFrom != 0 && s.ledger.Decoded >= s.stillFrom }

// overBudget allows one tick's worth ahead, so that a budget that just covers every snapshot skips none.
func (s *session) overBudget() bool {
	rate := float64(s.zone.rules.BytesPerSecond)
	return s.budget.leak(rate, s.zone.now) > rate/float64(s.zone.schedule.RateAt(s.zone.tick))
}

func (s *session) changed() bool {
	last := s.newestSent()
	return last == nil || s.waiting.Len() > 0 || s.needsFullSync || s.ledger.Decoded < s.scheduleFrom ||
		s.owned != last.owned || !s.sight().Same(last.sight)
}

func (s *session) sendHeartbeat(quiet bool) {
	out := s.zone.envelope()
	out.HasHeartbeat, out.Heartbeat.HasAnchor = true, true
	s.anchor(&out.Heartbeat.Anchor)
	out.Heartbeat.HasInputs = s.report(&out.Heartbeat.Inputs)
	if quiet {
		out.Heartbeat.QuietSinceTick = s.stillTick
	}
	s.zone.stats.Heartbeats++
	s.send(false)
}

// anchor fills in the tick that has just run, and answers the pings that have waited for it.
func (s *session) anchor(a *wire.Anchor) {
	z := s.zone
	z.stamp(a, z.tick, z.time)
	a.ServerLagMs, s.anchoredAt = wholeMs(z.networkTime(z.now).Sub(z.time)), z.now
	if a.HasSchedule = s.ledger.Decoded < s.scheduleFrom; a.HasSchedule {
		a.Schedule = wire.ScheduleOf(z.schedule)
	}
	for _, p := range s.pongs {
		ms, ns := wire.SplitTime(z.networkTime(p.at))
		held := min(z.now.Sub(p.at), time.Hour) / time.Microsecond
		z.out.Pongs = append(z.out.Pongs, wire.Pong{PingID: p.id, ReceivedAtNetworkTimeMs: ms, ReceivedAtNetworkTimeNs: ns, HeldUs: uint32(held)})
	}
	s.pongs = s.pongs[:0]
}

func (z *Zone) stamp(a *wire.Anchor, tick clock.Tick, t clock.NetworkTime) {
	a.ServerTickID, a.ServerTime, a.HasServerTime = tick, wire.TimestampOf(z.wallAt(t)), true
	a.NetworkTimeMs, a.NetworkTimeNs = wire.SplitTime(t)
}

func (s *session) sendSnapshot() {
	z := s.zone
	h := s.nextHeader()
	if s.waiting.Len() > 0 {
		h.events = slices.Clone(s.waiting.Items())
	}
	id, ok := s.ledger.Issue(h, s.waitingBytes+64*len(h.events))
	if !ok {
		s.drop(farewell(CodeExhausted, "the session's snapshot IDs are used up"))
		return
	}
	for s.waitingBytes = 0; s.waiting.Len() > 0; {
		s.waiting.Pop()
	}
	out := z.envelope()
	snapshot := &out.StateSnapshot
	out.HasStateSnapshot, snapshot.SnapshotID, snapshot.HasAnchor = true, id, true
	s.anchor(&snapshot.Anchor)
	snapshot.HasInputs = s.report(&snapshot.Inputs)
	h.addEvents(snapshot)
	if s.needsFullSync {
		s.dropBaselines()
		snapshot.FullSync, s.needsFullSync, s.syncedAt = true, false, id
		z.stats.FullSyncs++
		z.notify(FullSync, s, "")
	}
	// UTC keeps step with network time for the whole epoch, so a client that holds one anchor knows every later one's.
	snapshot.Anchor.HasServerTime = s.base.id == 0
	s.describeChange(snapshot)
	s.encode(snapshot)
	s.remember(id)
	s.noteSent(id)
	s.dispatch(id)
}

// describeChange says how the snapshot relates to those before it.
func (s *session) describeChange(snapshot *wire.Snapshot) {
	z := s.zone
	if snapshot.Still = z.time.Sub(s.changedAt) >= stillAfter; snapshot.Still && s.stillFrom == 0 {
		s.stillFrom, s.stillTick = snapshot.SnapshotID, z.tick
	}
	if s.quietUntil > s.base.tick {
		snapshot.UnchangedUntilTick = s.quietUntil
		s.show(s.quietUntil)
	}
	s.show(z.tick)
	s.cross(snapshot.SnapshotID)
	addCrossings(snapshot, s.crossings)
}

func addCrossings(snapshot *wire.Snapshot, crossings []crossing) {
	for _, c := range crossings {
		if c.entered {
			snapshot.Entered = append(snapshot.Entered, uint64(c.entity))
		} else {
			snapshot.Left = append(snapshot.Left, uint64(c.entity))
		}
	}
}

func (s *session) encode(snapshot *wire.Snapshot) {
	z := s.zone
	base := sent{sight: state.Sight{Frame: z.pool.Empty()}, owned: s.ownedPool.Empty()}
	if s.base.owned != nil {
		base, snapshot.BaselineAge = s.base, uint64(snapshot.SnapshotID-s.base.id)
	}
	z.encodeState(snapshot, sent{sight: s.sight(), owned: s.owned}, base)
}

func (z *Zone) encodeState(snapshot *wire.Snapshot, now, base sent) {
	snapshot.Entities = z.encoder.Encode(now.sight, base.sight)
	z.scratch.Reset()
	state.WriteDelta(&z.scratch, state.Sight{Frame: now.owned}, state.Sight{Frame: base.owned})
	snapshot.Owned = z.scratch.Bytes()
}

// dispatch sends the snapshot in the zone's envelope by the channel that its size calls for.
func (s *session) dispatch(id clock.SnapshotID) {
	z := s.zone
	z.packet = z.out.Append(z.packet[:0])
	z.stats.Snapshots++
	s.budget.level += float64(len(z.packet))
	count := (len(z.packet) + fragmentBytes - 1) / fragmentBytes
	switch {
	case s.base.owned == nil || count > order.MaxFragments && !s.route.streamOnly():
		s.streamed = id
		z.stats.StreamedSnapshots++
		s.transmit(z.packet, true)
	case len(z.packet) <= wire.MaxDatagram || s.route.streamOnly():
		s.transmit(z.packet, false)
	default:
		z.stats.SplitSnapshots++
		for i := range count {
			out := z.envelope()
			data := z.packet[i*fragmentBytes : min((i+1)*fragmentBytes, len(z.packet))]
			out.Fragment, out.HasFragment = wire.Fragment{SnapshotID: id, Index: uint32(i), Count: uint32(count), Data: data}, true
			z.fragment = out.Append(z.fragment[:0])
			s.transmit(z.fragment, false)
		}
	}
}

// repair resends the headers and events of lost snapshots, or plans a full sync if one is no longer kept.
func (s *session) repair(missing []clock.SnapshotID) {
	if len(missing) == 0 {
		return
	}
	z := s.zone
	out := z.envelope()
	for _, id := range missing {
		h, due, gone := s.ledger.Repair(id)
		// A receipt that left before the last full sync arrived still lists what that one gave up.
		s.needsFullSync = s.needsFullSync || gone && (id > s.syncedAt || s.ledger.Decoded >= s.syncedAt)
		if !due && !gone {
			z.stats.RepeatedRepairs++
		}
		if due {
			out.Repair.Snapshots = append(out.Repair.Snapshots, z.withoutState(id, &h))
		}
	}
	if n := len(out.Repair.Snapshots); n > 0 {
		out.HasRepair = true
		s.send(true)
		z.stats.Repairs += uint64(n)
		z.notify(Repaired, s, fmt.Sprintf("%d, from snapshot %d", n, out.Repair.Snapshots[0].SnapshotID))
	}
}

// withoutState returns a snapshot as a repair carries it.
func (z *Zone) withoutState(id clock.SnapshotID, h *header) wire.Snapshot {
	snapshot := wire.Snapshot{
		SnapshotID: id, FullSync: h.fullSync, HasAnchor: true, Inputs: wire.InputReport{AcknowledgedSequence: h.acked}, HasInputs: true,
	}
	z.stamp(&snapshot.Anchor, h.tick, h.time)
	h.addEvents(&snapshot)
	return snapshot
}
