package replica

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/replica/predict"
	"github.com/tactus-netcode/tactus/internal/replica/view"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A session is the client's state in one session with one run of a zone. It outlives a connection. A move or a restart
// of the zone begins a new one, so no timing carries over.
type session struct {
	game   *game.Game
	server *serverGame
	epoch  clock.Epoch
	// isService says that the zone is a queue or the list of rooms, which has no world to draw.
	isService bool
	counters  *stats.Client

	clock     serverClock
	assembler order.Assembler
	decoder   decoder
	view      *view.View
	predictor *predict.Predictor
	updates   updateTimer

	// kindBits counts what has come of each kind.
	kindBits []uint64
	// wasLoaded says that the game has been told that the view is complete.
	wasLoaded bool

	// quietStepped is the last tick for which a heartbeat of a quiet zone says that the player was stepped. No snapshot
	// will come for it, so the events predicted until then are withdrawn once the log is empty.
	quietStepped clock.Tick
}

// connect begins each connection of the session, the first too.
func (s *session) connect(schedule clock.Schedule, w *wire.Welcome) {
	s.setSchedule(schedule)
	s.updates.configure(w)
	s.decoder.connect(w.BaselineWindow)
	s.predictor.Connect(w.AcknowledgedSequence, w.InputDelayTicks)
}

// setSchedule ignores a schedule with no change of rate, and one that a later one has overtaken.
func (s *session) setSchedule(schedule clock.Schedule) {
	if schedule.After.Rate == 0 || schedule.After.Tick < s.clock.schedule.After.Tick {
		return
	}
	s.clock.schedule = schedule
	s.predictor.SetSchedule(schedule)
	s.view.AnnounceRate(schedule)
}

// receiveAnchor takes the tick and time of a live snapshot or a heartbeat, and reports whether it is the newest yet.
func (s *session) receiveAnchor(now clock.Instant, a *wire.Anchor) (isNewest bool, err error) {
	if a.HasSchedule {
		schedule, err := a.Schedule.Clock()
		if err != nil {
			return false, err
		}
		s.setSchedule(schedule)
	}
	isNewest = s.clock.anchor(now, a)
	if isNewest {
		s.counters.ServerLag = serverLagOf(a)
	}
	return isNewest, nil
}

func (s *session) receiveHeartbeat(now clock.Instant, h *wire.Heartbeat) error {
	isNewest, err := s.receiveAnchor(now, &h.Anchor)
	if err != nil {
		return err
	}
	s.predictor.Acknowledge(now, &h.Inputs)
	isUnchanged := h.QuietSinceTick != 0 && s.decoder.newest.Tick >= h.QuietSinceTick
	if isNewest && isUnchanged && s.decoder.isCurrent {
		// The newest state still holds, so this heartbeat is as good as a snapshot.
		s.view.Heartbeat(now, timeOf(&h.Anchor))
		s.predictor.Hold(h.Anchor.ServerTickID, &h.Inputs)
		s.quietStepped = steppedTick(&h.Anchor, &h.Inputs)
	}
	return nil
}

// An arrival is what a snapshot brought.
type arrival struct {
	info stats.Snapshot
	// logged says that the snapshot was new to the log, and accepted that its state is the newest.
	logged, accepted bool
}

// receiveSnapshot takes a live snapshot. Its events count however late it is, and its state only if that is the newest.
func (s *session) receiveSnapshot(now clock.Instant, in *wire.Snapshot, size int) (arrival, error) {
	if in.SnapshotID == 0 {
		return s.receiveBootstrap(now, in)
	}
	_, err := s.receiveAnchor(now, &in.Anchor)
	if err != nil {
		return arrival{}, err
	}
	var decoded scene.DecodedSnapshot
	if s.decoder.isNewer(in) {
		decoded, err = s.decoder.decode(in)
		if err != nil {
			return arrival{}, err
		}
		if !decoded.Exists() {
			// Without its baseline it counts as lost, and the log will ask for its events.
			return arrival{}, nil
		}
	}
	info := describe(now, in, size)
	info.Entities = countEntities(s.game, decoded)
	logged, err := s.log(now, in, info)
	if err != nil {
		return arrival{}, err
	}
	if logged {
		s.predictor.Acknowledge(now, &in.Inputs)
	}
	if decoded.Exists() {
		err = s.accept(now, decoded, in)
	} else if logged {
		s.counters.LateSnapshots++
	}
	return arrival{info: info, logged: logged, accepted: decoded.Exists()}, err
}

// receiveBootstrap takes the state that comes with a welcome, unless other state has come first.
func (s *session) receiveBootstrap(now clock.Instant, in *wire.Snapshot) (arrival, error) {
	if s.decoder.newest.Exists() {
		s.counters.DuplicateSnapshots++
		return arrival{}, nil
	}
	decoded, err := s.decoder.decode(in)
	if !decoded.Exists() {
		return arrival{}, err
	}
	return arrival{accepted: true}, s.accept(now, decoded, in)
}

// receiveRepair takes the events of a snapshot that was lost.
func (s *session) receiveRepair(now clock.Instant, in *wire.Snapshot, size int) error {
	info := describe(now, in, size)
	info.Repaired = true
	_, err := s.log(now, in, info)
	return err
}

// accept makes a decoded snapshot the newest state, for baselines, the view and prediction alike. The last two
// wait for the shared states, since a game counts on those from its first frame.
func (s *session) accept(now clock.Instant, decoded scene.DecodedSnapshot, in *wire.Snapshot) error {
	s.decoder.keep(now, decoded)
	s.updates.oweReceipt(now)
	for kind := range s.kindBits {
		s.kindBits[kind] += uint64(s.decoder.viewed.KindBits[kind] + s.decoder.owned.KindBits[kind])
	}
	if !s.decoder.hasSharedStates() {
		return nil
	}
	s.view.Add(now, decoded, in.UnchangedUntilTick, s.clock.schedule)
	return s.predictor.Rebase(decoded, in)
}

func (s *session) receivePart(now clock.Instant, part *wire.Part) error {
	s.decoder.parcels.Drop(part.ParcelsDone)
	s.updates.oweReceipt(now)
	return s.decoder.parcels.Add(s.game, part.Data, s.kindBits)
}

// log adds a snapshot's events to the log, and reports whether they were new.
func (s *session) log(now clock.Instant, in *wire.Snapshot, info stats.Snapshot) (isNew bool, err error) {
	events, err := decodeEvents(s.server, in)
	if err != nil {
		return false, err
	}
	entry := view.Entry{Info: info, Stepped: steppedTick(&in.Anchor, &in.Inputs), FullSync: in.FullSync, Events: events}
	isNew = s.view.Log(s.clock.serverTime(now), entry)
	switch {
	case !isNew:
		s.counters.DuplicateSnapshots++
		return false, nil
	case info.Repaired:
		s.counters.Repairs++
	default:
		s.counters.Snapshots++
	}
	for _, event := range events {
		s.predictor.Expect(event)
	}
	return true, nil
}

// steppedTick returns the last tick for which the server had stepped the player, as of an anchor.
func steppedTick(a *wire.Anchor, report *wire.InputReport) clock.Tick {
	return a.ServerTickID.Add(-int64(report.OpenTicks))
}

func describe(now clock.Instant, in *wire.Snapshot, size int) stats.Snapshot {
	return stats.Snapshot{ID: in.SnapshotID, Tick: in.Anchor.ServerTickID, Time: timeOf(&in.Anchor), ArrivedAt: now, Bytes: size}
}

func countEntities(g *game.Game, decoded scene.DecodedSnapshot) (n int) {
	if !decoded.Exists() {
		return 0
	}
	for i, k := range g.Kinds() {
		if !k.IsShared() {
			n += len(decoded.Viewed.Tables[i].IDs)
		}
	}
	return n
}
