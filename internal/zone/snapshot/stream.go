// Package snapshot is one session's stream of snapshots. It decides what the client is sent after each tick, and packs
// it: baselines and deltas, events and their repair, heartbeats, fragments, and the end of the stream.
//
// It knows nothing of players or of the game's code. Its caller works out a [View], which is all that the client may
// see, and hands it over with the [Moment] and an envelope to fill. What of that view goes out, and when, is decided here.
package snapshot

import (
	"errors"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// stillAfter is how long nothing must have changed for a snapshot to say so. Without it, slow motion that crosses a
// quantisation step every few ticks would keep switching the client's view to quiet and back.
const stillAfter = 100 * time.Millisecond

// compactAfter is how long a session is still before it lets go of the world's frames.
const compactAfter = time.Second

// A TooLargeError says that one entity packs to more than can be sent.
type TooLargeError struct{ Bytes int }

func (e *TooLargeError) Error() string { return fmt.Sprintf("an entity packs to %d bytes", e.Bytes) }

// ErrExhausted says that a stream has issued its last snapshot ID.
var ErrExhausted = errors.New("the session's snapshot IDs are used up")

// A Moment is a zone's clock, as of one call.
type Moment struct {
	Now clock.Instant
	// Tick is the one that ran last, and Time its network time. Lag is how long after that Now is.
	Tick clock.Tick
	Time clock.NetworkTime
	Lag  time.Duration

	Schedule clock.Schedule
	// StartWall is the UTC of network time zero.
	StartWall clock.WallMillis
}

// A View is what one client may see of the world. A stream retains the frames that it needs, and copies the rows.
type View struct {
	// Sight has the entities in the client's area of interest, as every viewer gets them.
	Sight state.Sight
	// Owned has the entities that its player owns, exact.
	Owned *state.Frame
	// NewestEntity is the last ID that the zone has issued.
	NewestEntity state.ID
	Relayed      Relayed
	Priority     Priority
}

// Relayed are the packed inputs of the world step's members in sight.
type Relayed struct {
	Inputs []byte
	// Changing says that they are worth a snapshot, even if no state has changed yet.
	Changing bool
}

// A Peer is the client's connection.
type Peer interface {
	// Congested reports whether what was sent before is still waiting to leave.
	Congested() bool
	// Transmit sends one encoded envelope.
	Transmit(b []byte, reliable bool)
}

// A Stream belongs to one session, and outlives its connections. The zero Stream is a new session's. It is not safe for
// concurrent use.
type Stream struct {
	log       eventLog
	spawns    spawnList
	crossings crossings
	baselines baselines
	shown     shownTicks

	// tracker is nil while the client is sent all of its view.
	tracker *tracker
	parcels parcels
	outcome outcome // of the last snapshot
	// restarts says that the next snapshot must not rest on any but the baseline.
	restarts bool

	// streamOnly says that the connection has no datagrams. Only such a one needs the window, since no proxy comes
	// between the ends of WebTransport.
	streamOnly bool
	window     order.Window
	allowance  allowance
	// partRoom is what the last snapshot has left of its allowance, and bytesPerSecond was its budget.
	partRoom, bytesPerSecond int

	// Nothing follows the bootstrap, or a snapshot that took the reliable channel, until the client has decoded it.
	awaitingBootstrap bool
	lastReliable      clock.SnapshotID
	// scheduleFrom is the first snapshot that carries a new schedule.
	scheduleFrom clock.SnapshotID

	rest       rest
	progressAt clock.Instant // when the client was last not behind
	anchoredAt clock.Instant // when it was last sent a snapshot or heartbeat
}

// rest follows a view that has stopped changing.
type rest struct {
	changedAt clock.NetworkTime
	// firstID and firstTick are those of the first snapshot that said that nothing is changing, or zero.
	firstID   clock.SnapshotID
	firstTick clock.Tick
	// quietUntil is the last tick that was passed over for it.
	quietUntil clock.Tick
}

// Connect starts a new connection.
func (s *Stream) Connect(now clock.Instant, streamOnly bool) {
	s.streamOnly = streamOnly
	s.window = order.Window{}
	s.allowance.connect(now)
	s.progressAt = now
}

// Resume goes on with a client that comes back. The baseline and the parcels stay, if the client still has them.
func (s *Stream) Resume(r *wire.Resume) {
	s.log.ledger.Resume(r.AppliedSnapshotID)
	s.Disconnect()
	base := s.baselines.base
	if base == nil || !r.HoldsState || r.NewestSnapshotID < base.id || !s.parcels.resume(r.PartBytes) {
		s.forgetState()
	}
}

// Restart prepares another bootstrap, for a client that missed the first.
func (s *Stream) Restart() {
	s.log.ledger.Resume(0)
	s.Release()
}

// Disconnect gives up on all that was on its way. What stays is as large as the view, and not as the world.
func (s *Stream) Disconnect() {
	s.restart()
	if s.baselines.base == nil {
		s.forgetState()
	}
	s.baselines.compact()
	s.awaitingBootstrap = false
	s.lastReliable = 0
	s.rest.firstID = 0
	s.rest.quietUntil = 0
}

// Release lets go of every frame.
func (s *Stream) Release() {
	s.forgetState()
	s.baselines.forget()
	s.Disconnect()
	s.crossings = crossings{}
}

// AnnounceSchedule has the snapshots carry the schedule until the client has decoded one that does.
func (s *Stream) AnnounceSchedule() { s.scheduleFrom = s.log.ledger.Newest + 1 }

// NewestID returns the ID of the last snapshot.
func (s *Stream) NewestID() clock.SnapshotID { return s.log.ledger.Newest }

// AppliedID returns the snapshot up to which the client has applied the events.
func (s *Stream) AppliedID() clock.SnapshotID { return s.log.ledger.Acked }

// LastSight returns what the client was last sent, on any connection. It is not ok before the bootstrap.
func (s *Stream) LastSight() (sight state.Sight, ok bool) {
	if s.baselines.last == nil {
		return state.Sight{}, false
	}
	return s.baselines.last.sight, true
}

// Congested reports whether anything unreliable that is sent now would only wait in a queue.
func (s *Stream) Congested(now clock.Instant, peer Peer) bool {
	return peer.Congested() || s.window.Full(now)
}

// BehindSince returns since when the client has taken no snapshot although one was waiting for it. Call it each tick.
func (s *Stream) BehindSince(now clock.Instant) clock.Instant {
	if s.quiet() || s.log.ledger.Decoded == s.log.ledger.Newest && !s.awaitingBootstrap {
		s.progressAt = now
	}
	return s.progressAt
}

// quiet reports whether the client knows that nothing is changing.
func (s *Stream) quiet() bool { return s.rest.firstID != 0 && s.log.ledger.Decoded >= s.rest.firstID }

// A Decision is what a client should be sent after a tick.
type Decision int

// The decisions.
const (
	SendNothing Decision = iota
	SendHeartbeat
	SendSnapshot
)

// Decide is called once after each tick. A client that is owed an answer gets a heartbeat if it gets no snapshot.
func (s *Stream) Decide(p *Packer, m *Moment, v *View, peer Peer, owesAnswer bool) Decision {
	s.allowance.link.update(m.Now, m.Lag)
	if s.differs(v) {
		s.rest.changedAt = m.Time
		s.rest.firstID = 0
	}
	switch {
	case s.quiet():
		s.rest.quietUntil = m.Tick
		s.crossings.newestEntity = v.NewestEntity
		if m.Time.Sub(s.rest.changedAt) >= compactAfter {
			s.baselines.compact()
		}
	case s.awaitingBootstrap || s.log.ledger.Decoded < s.lastReliable:
	case s.Congested(m.Now, peer):
		s.allowance.link.now.blocked = true
		p.stats.CongestedSkips++
	case s.allowance.isSpent(m, v.Priority.BytesPerSecond):
		p.stats.BudgetSkips++
	default:
		return SendSnapshot
	}
	if owesAnswer || m.Now.Sub(s.anchoredAt) >= p.options.Heartbeat {
		return SendHeartbeat
	}
	return SendNothing
}

// differs reports whether there is anything that the last snapshot did not say.
func (s *Stream) differs(v *View) bool {
	last := s.baselines.last
	hasNews := s.log.hasNews() || s.spawns.hasNews() || s.sendsSchedule() || v.Relayed.Changing
	return s.restarts || last == nil || !last.whole || hasNews || v.Owned != last.owned || !v.Sight.Same(last.sight)
}

func (s *Stream) sendsSchedule() bool { return s.log.ledger.Decoded < s.scheduleFrom }

// WriteBootstrap adds the view to an envelope as snapshot zero, or the nearest part of a large one. That is the baseline
// at once, since it takes the reliable channel.
func (s *Stream) WriteBootstrap(p *Packer, m *Moment, v *View, out *wire.ServerEnvelope) {
	out.HasStateSnapshot = true
	s.writeEntities(p, m, v, &out.StateSnapshot, room{whole: firstAllowance, chosen: firstAllowance})
	s.settleOldest(true, 0)
	s.baselines.promote()
	s.baselines.forgotten = 0
	s.restarts = false
	s.awaitingBootstrap = true
	s.rest.changedAt = m.Time
	s.noteSent(m.Now, 0)
}

// WriteHeartbeat adds a heartbeat to an envelope.
func (s *Stream) WriteHeartbeat(p *Packer, m *Moment, out *wire.ServerEnvelope) {
	out.HasHeartbeat = true
	out.Heartbeat.HasAnchor = true
	s.writeAnchor(m, &out.Heartbeat.Anchor)
	if s.quiet() {
		out.Heartbeat.QuietSinceTick = s.rest.firstTick
	}
	p.stats.Heartbeats++
}

// WriteSnapshot adds the next snapshot to an envelope, with the events that wait. The last openTicks still
// wait for the player's inputs. The caller may add to the envelope, and then passes its bytes to [Stream.Send].
func (s *Stream) WriteSnapshot(p *Packer, m *Moment, v *View, openTicks uint32, out *wire.ServerEnvelope) error {
	eventBytes := s.log.waitingBytes
	id, h, ok := s.log.issue(m.Tick, m.Time, openTicks)
	if !ok {
		return ErrExhausted
	}
	out.HasStateSnapshot = true
	snapshot := &out.StateSnapshot
	snapshot.SnapshotID = id
	snapshot.HasAnchor = true
	s.writeAnchor(m, &snapshot.Anchor)
	h.writeEvents(snapshot)
	s.spawns.write(snapshot)
	snapshot.RelayedInputs = v.Relayed.Inputs
	if h.fullSync {
		snapshot.FullSync = true
		p.stats.FullSyncs++
	}
	s.forgetOverdue(m.Now)
	if last, ok := s.LastSight(); ok {
		s.crossings.note(id, v, last)
	}
	if len(s.crossings.list) == maxCrossings {
		p.stats.CrossingOverflows++
	}
	allowed, byLink := s.allowance.bytes(m, v.Priority.BytesPerSecond)
	sent := s.writeEntities(p, m, v, snapshot, s.roomFor(allowed, eventBytes))
	if s.parcels.tooLarge > 0 {
		return &TooLargeError{Bytes: s.parcels.tooLarge}
	}
	s.crossings.write(snapshot, sent.whole)
	s.partRoom = allowed.chosen
	s.bytesPerSecond = v.Priority.BytesPerSecond
	isHeldBack := s.parcels.unsent() > 0 || !sent.whole && (s.streamOnly || allowed.chosen < order.MaxFragments*fragmentBytes)
	s.allowance.link.now.limited = s.allowance.link.now.limited || byLink && isHeldBack
	// UTC keeps step with network time for the whole epoch, so a client that holds one anchor knows every later one's.
	snapshot.Anchor.HasServerTime = sent.before == nil || sent.before.id == 0
	s.writeRest(p, m, snapshot, sent)
	s.noteSent(m.Now, id)
	return nil
}

// roomFor returns how much of an allowance a snapshot's entities may take. Parcels that wait get half.
func (s *Stream) roomFor(allowed room, eventBytes int) room {
	if s.restarts {
		return room{whole: max(allowed.whole, firstAllowance), chosen: max(allowed.chosen, firstAllowance)}
	}
	whole := allowed.whole - min(s.parcels.unsent(), allowed.whole/2)
	chosen := allowed.chosen - min(s.parcels.unsent(), allowed.chosen/2)
	if !s.streamOnly {
		whole = min(whole, order.MaxFragments*fragmentBytes)
	}
	if !s.streamOnly && chosen > fragmentBytes {
		// Each datagram is another chance of losing the snapshot, so what would not fill one is saved for a later tick.
		chosen = min(chosen/fragmentBytes, order.MaxFragments) * fragmentBytes
	}
	return room{
		whole:  max(whole-eventBytes, leastAllowance) - headerBytes,
		chosen: max(chosen-eventBytes, leastAllowance) - headerBytes,
	}
}

// writeRest says whether the view is still, and for how long it was before this snapshot.
func (s *Stream) writeRest(p *Packer, m *Moment, snapshot *wire.Snapshot, sent *sentState) {
	snapshot.Still = sent.whole && m.Time.Sub(s.rest.changedAt) >= stillAfter
	if snapshot.Still && s.rest.firstID == 0 {
		s.rest.firstID = snapshot.SnapshotID
		s.rest.firstTick = m.Tick
	}
	// Enough for the longest rewind, however far apart the snapshots were.
	keep := int(p.rewindTicks(m)) + protocol.BaselineWindow
	if s.rest.quietUntil != 0 && (sent.before == nil || s.rest.quietUntil > sent.before.tick) {
		snapshot.UnchangedUntilTick = s.rest.quietUntil
		s.shown.add(shownTick{tick: s.rest.quietUntil}, keep)
	}
	s.shown.add(shownTick{tick: m.Tick, partial: !sent.whole}, keep)
}

func (s *Stream) writeAnchor(m *Moment, a *wire.Anchor) {
	m.stamp(a, m.Tick, m.Time)
	a.ServerLagMs = protocol.ToMillis(m.Lag)
	a.HasSchedule = s.sendsSchedule()
	if a.HasSchedule {
		a.Schedule = wire.ScheduleOf(m.Schedule)
	}
	s.anchoredAt = m.Now
}

// stamp has an anchor name a tick and its time.
func (m *Moment) stamp(a *wire.Anchor, tick clock.Tick, t clock.NetworkTime) {
	a.ServerTickID = tick
	a.HasServerTime = true
	a.ServerTime = wire.TimestampOf(m.StartWall.Add(t.Sub(0)))
	a.NetworkTimeMs, a.NetworkTimeNs = wire.SplitTime(t)
}

func (s *Stream) noteSent(now clock.Instant, id clock.SnapshotID) {
	if s.streamOnly {
		s.window.Sent(now, id)
	}
}
