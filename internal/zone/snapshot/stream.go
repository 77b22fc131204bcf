// Package snapshot is one session's stream of snapshots. It decides what the client is sent after each tick, and packs
// it: baselines and deltas, events and their repair, heartbeats, fragments, and the end of the stream.
//
// It knows nothing of players or of the game's code. Its caller works out a [View], which is all that the client may
// see, and hands it over with the [Moment] and an envelope to fill. What of that view goes out, and when, is decided here.
package snapshot

import (
	"errors"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// stillAfter is how long nothing must have changed for a snapshot to say so. Without it, slow motion that crosses a
// quantisation step every few ticks would keep switching the client's view to quiet and back.
const stillAfter = 100 * time.Millisecond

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
	baselines baselines
	shown     shownTicks

	// streamOnly says that the connection has no datagrams. Only such a one needs the window, since no proxy comes
	// between the ends of WebTransport.
	streamOnly bool
	window     order.Window
	budget     budget.Bucket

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
	s.progressAt = now
}

// Resume goes on with a client that has applied the events up to a snapshot, and holds no baseline.
func (s *Stream) Resume(applied clock.SnapshotID) {
	s.log.ledger.Resume(applied)
	s.DropBaselines()
}

// Restart prepares another bootstrap, for a client that missed the first.
func (s *Stream) Restart() {
	s.log.ledger.Resume(0)
	s.Release()
}

// DropBaselines makes the next snapshot whole. Each baseline holds a copy of the world, so a session with no
// connection should keep none.
func (s *Stream) DropBaselines() {
	s.baselines.drop()
	s.awaitingBootstrap = false
	s.lastReliable = 0
	s.rest.firstID = 0
	s.rest.quietUntil = 0
}

// Release lets go of every frame.
func (s *Stream) Release() {
	s.DropBaselines()
	s.baselines.forget()
}

// AnnounceSchedule has the snapshots carry the schedule until the client has decoded one that does.
func (s *Stream) AnnounceSchedule() { s.scheduleFrom = s.log.ledger.Newest + 1 }

// NewestID returns the ID of the last snapshot.
func (s *Stream) NewestID() clock.SnapshotID { return s.log.ledger.Newest }

// AppliedID returns the snapshot up to which the client has applied the events.
func (s *Stream) AppliedID() clock.SnapshotID { return s.log.ledger.Acked }

// LastSight returns what the client was last sent, on any connection. It is not ok before the bootstrap.
func (s *Stream) LastSight() (sight state.Sight, ok bool) { return s.baselines.lastSight() }

// WasShown reports whether the client was lately told the state at a tick, and so may claim to have drawn it.
func (s *Stream) WasShown(tick clock.Tick) bool { return s.shown.contains(tick) }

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
func (s *Stream) Decide(p *Packer, m *Moment, v View, peer Peer, owesAnswer bool) Decision {
	if s.differs(v) {
		s.rest.changedAt = m.Time
		s.rest.firstID = 0
	}
	switch {
	case s.quiet():
		s.rest.quietUntil = m.Tick
		s.baselines.newestEntity = v.NewestEntity
	case s.awaitingBootstrap || s.log.ledger.Decoded < s.lastReliable:
	case s.Congested(m.Now, peer):
		p.stats.CongestedSkips++
	case s.overBudget(m, p.options.BytesPerSecond):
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
func (s *Stream) differs(v View) bool {
	last := s.baselines.newestSent()
	hasNews := s.log.hasNews() || s.spawns.hasNews() || s.sendsSchedule() || v.Relayed.Changing
	return last == nil || hasNews || v.Owned != last.owned || !v.Sight.Same(last.sight)
}

func (s *Stream) sendsSchedule() bool { return s.log.ledger.Decoded < s.scheduleFrom }

// overBudget allows one tick's worth ahead, so that a budget that just covers every snapshot skips none.
func (s *Stream) overBudget(m *Moment, bytesPerSecond int) bool {
	rate := float64(bytesPerSecond)
	return rate > 0 && s.budget.Level(rate, m.Now) > rate/float64(m.Schedule.RateAt(m.Tick))
}

// WriteBootstrap adds the whole view to an envelope, as snapshot zero.
func (s *Stream) WriteBootstrap(p *Packer, m *Moment, v View, out *wire.ServerEnvelope) {
	out.HasStateSnapshot = true
	p.writeState(&out.StateSnapshot, v.Sight, v.Owned, nil)
	s.baselines.start(m, v)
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
func (s *Stream) WriteSnapshot(p *Packer, m *Moment, v View, openTicks uint32, out *wire.ServerEnvelope) error {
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
		s.DropBaselines()
		snapshot.FullSync = true
		p.stats.FullSyncs++
	}
	base := s.baselines.acknowledged()
	// UTC keeps step with network time for the whole epoch, so a client that holds one anchor knows every later one's.
	snapshot.Anchor.HasServerTime = base == nil || base.id == 0
	s.writeRest(p, m, snapshot)
	s.baselines.noteCrossings(id, v)
	writeCrossings(snapshot, s.baselines.crossings)
	if len(s.baselines.crossings) == maxCrossings {
		p.stats.CrossingOverflows++
	}
	p.writeState(snapshot, v.Sight, v.Owned, base)
	s.baselines.add(id, m, v)
	s.noteSent(m.Now, id)
	return nil
}

// writeRest says whether the view is still, and for how long it was before this snapshot.
func (s *Stream) writeRest(p *Packer, m *Moment, snapshot *wire.Snapshot) {
	snapshot.Still = m.Time.Sub(s.rest.changedAt) >= stillAfter
	if snapshot.Still && s.rest.firstID == 0 {
		s.rest.firstID = snapshot.SnapshotID
		s.rest.firstTick = m.Tick
	}
	// Enough for the longest rewind, however far apart the snapshots were.
	keep := int(p.options.MaxRewind.Seconds()*float64(m.Schedule.RateAt(m.Tick))) + protocol.BaselineWindow
	if s.rest.quietUntil > s.baselines.base.tick {
		snapshot.UnchangedUntilTick = s.rest.quietUntil
		s.shown.add(s.rest.quietUntil, keep)
	}
	s.shown.add(m.Tick, keep)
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

// shownTicks are the recent ticks whose state the client was told, oldest first.
type shownTicks struct{ ticks order.Queue[clock.Tick] }

func (s *shownTicks) add(tick clock.Tick, keep int) {
	if n := s.ticks.Len(); n > 0 && s.ticks.Items()[n-1] >= tick {
		return
	}
	s.ticks.Push(tick)
	for s.ticks.Len() > keep {
		s.ticks.Pop()
	}
}

// contains looks from the newest tick back, since a view is nearly always of the last few.
func (s *shownTicks) contains(tick clock.Tick) bool {
	for _, shown := range slices.Backward(s.ticks.Items()) {
		if shown <= tick {
			return shown == tick
		}
	}
	return false
}
