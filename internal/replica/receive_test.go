package replica

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// These tests give the client every sort of value in each time field that a server writes.

func (s *script) entities() (n int) {
	s.Each(s.game.Kinds()[0], func(state.ID, scene.Pose) bool { n++; return true })
	return n
}

func TestOnlyALiveAndNewerTickIsAnAnchor(t *testing.T) {
	s := newScript(t, nil)
	s.feed(wire.ServerEnvelope{HasRepair: true, Repair: wire.Repair{Snapshots: []wire.Snapshot{snapshotAt(1, 900).StateSnapshot}}})
	s.feed(wire.ServerEnvelope{HasHeartbeat: true})
	if _, ok := s.ServerTimeAt(s.at); ok || s.Synchronised() {
		t.Fatal("a bootstrap, a repair or tick zero gave a time")
	}
	s.feed(snapshotAt(3, 30))
	s.at = s.at.Add(500 * time.Millisecond)
	s.feed(snapshotAt(2, 15))
	s.feed(snapshotAt(3, 30))
	if now, _ := s.ServerTimeAt(s.at); now.Milliseconds() != 1500 || s.Synchronised() {
		t.Errorf("the time is %v ms, want the anchor's plus the local time since", now.Milliseconds())
	}
	s.feed(wire.ServerEnvelope{HasHeartbeat: true, Heartbeat: wire.Heartbeat{Anchor: anchorAt(60), HasAnchor: true}})
	if now, _ := s.ServerTimeAt(s.at); now.Milliseconds() != 2000 {
		t.Errorf("after a heartbeat the time is %v ms", now.Milliseconds())
	}
}

func TestALateBootstrapIsDropped(t *testing.T) {
	s := newScript(t, nil)
	s.pass(time.Millisecond)
	if s.entities() != 2 {
		t.Fatalf("the bootstrap shows %d entities", s.entities())
	}
	s.feed(snapshotAt(1, 1))
	s.feed(wire.ServerEnvelope{StateSnapshot: s.welcome.StateSnapshot, HasStateSnapshot: true})
	s.pass(time.Second)
	if s.entities() != 0 || s.receipt().NewestSnapshotID != 1 {
		t.Errorf("%d entities, and the receipt is %+v", s.entities(), s.receipt())
	}
}

func TestASampleWhoseTickDoesNotAdvanceIsRejected(t *testing.T) {
	s := newScript(t, nil)
	s.feed(snapshotAt(1, 10))
	for id, tick := range []clock.Tick{10, 9, 0} {
		in := snapshotAt(clock.SnapshotID(id+2), tick)
		in.StateSnapshot.Entities = s.welcome.StateSnapshot.Entities
		s.feed(in)
	}
	s.pass(time.Second)
	if s.entities() != 0 || s.Stats().LateSnapshots != 3 {
		t.Errorf("%d entities; %+v", s.entities(), s.Stats())
	}
}

func TestTheLogWaitsForAGapAndAsksForExactlyIt(t *testing.T) {
	s := newScript(t, nil)
	var logged, arrived []clock.SnapshotID
	s.OnSnapshot(func(s stats.Snapshot) { logged = append(logged, s.ID) })
	s.OnArrival(func(s stats.Snapshot) { arrived = append(arrived, s.ID) })
	for _, id := range []clock.SnapshotID{1, 3, 6, 3, 4} {
		s.feed(snapshotAt(id, clock.Tick(id)))
	}
	s.pass(40 * time.Millisecond)
	if len(s.receipt().MissingSnapshotIDs) > 0 && s.receipt().MissingSnapshotIDs[0] == 5 {
		t.Errorf("asked for %v inside the grace", s.receipt().MissingSnapshotIDs)
	}
	s.pass(time.Second)
	if r := s.receipt(); r.AcknowledgedSnapshotID != 1 || r.NewestSnapshotID != 6 || !slices.Equal(r.MissingSnapshotIDs, []clock.SnapshotID{2, 5}) {
		t.Errorf("the receipt is %+v", r)
	}
	s.feed(wire.ServerEnvelope{HasRepair: true, Repair: wire.Repair{Snapshots: []wire.Snapshot{snapshotAt(2, 2).StateSnapshot, snapshotAt(5, 5).StateSnapshot}}})
	s.feed(snapshotAt(2, 2))
	s.pass(time.Second)
	if !slices.Equal(logged, []clock.SnapshotID{1, 2, 3, 4, 5, 6}) || !slices.Equal(arrived, []clock.SnapshotID{1, 3, 6, 4}) || s.receipt().AcknowledgedSnapshotID != 6 {
		t.Errorf("logged %v, arrived %v, and the receipt is %+v", logged, arrived, s.receipt())
	}
}

func TestAnOldEpochsPacketIsCountedAndDropped(t *testing.T) {
	s := newScript(t, nil)
	old := snapshotAt(500, 500)
	old.Epoch = rigEpoch + 1
	old.HasGoodbye = true
	s.feed(old)
	if _, ok := s.ServerTimeAt(s.at); ok || s.Stats().ForeignPackets != 1 || s.Ended() != nil {
		t.Errorf("%+v", s.Stats())
	}
}

func TestExtremeTimesSaturate(t *testing.T) {
	s := newScript(t, nil)
	var fired []scene.Occurrence
	s.OnEvent(s.game.Events()[0], func(_ []byte, when scene.Occurrence) { fired = append(fired, when) })
	first := snapshotAt(1, 1)
	first.StateSnapshot.Events = []wire.Event{{Payload: noteOf(1), AgeTicks: math.MaxUint32, AgeNs: math.MaxUint64, Revision: math.MaxUint64}}
	s.feed(first)
	s.pass(time.Second)
	last := snapshotAt(2, math.MaxUint64)
	last.StateSnapshot.Anchor.NetworkTimeMs = math.MaxUint64
	last.StateSnapshot.Anchor.NetworkTimeNs = math.MaxUint32
	last.StateSnapshot.Anchor.ServerLagMs = math.MaxUint32
	last.StateSnapshot.UnchangedUntilTick = math.MaxUint64
	last.StateSnapshot.HasInputs = true
	last.StateSnapshot.Inputs = wire.InputReport{
		AcknowledgedSequence: math.MaxUint32, OpenTicks: math.MaxUint32, Earliness: []int32{math.MinInt32}, NewestAhead: math.MaxInt32,
	}
	last.Pongs = []wire.Pong{{PingID: 1, ReceivedAtNetworkTimeMs: math.MaxUint64, HeldUs: math.MaxUint32}, {}, {PingID: 99}}
	before, _ := s.RenderTime()
	s.feed(last)
	s.pass(time.Second)
	if render, _ := s.RenderTime(); render < before || len(fired) != 1 || fired[0].Tick != 0 || fired[0].Time > 0 {
		t.Errorf("render time went from %d to %d, and the event was %+v", before, render, fired)
	}
}

func TestAnOvertakenScheduleIsIgnored(t *testing.T) {
	s := newScript(t, nil)
	first := clock.NewSchedule(30).Change(60, 10)
	second := first.Change(90, 60)
	for i, schedule := range []clock.Schedule{second, first, clock.NewSchedule(30)} {
		in := snapshotAt(clock.SnapshotID(3-i), clock.Tick(3-i))
		in.StateSnapshot.Anchor.Schedule = wire.ScheduleOf(schedule)
		in.StateSnapshot.Anchor.HasSchedule = true
		s.feed(in)
	}
	if got, _ := s.Schedule(); got != second {
		t.Errorf("the schedule is %+v", got)
	}
}

func TestAServersMalformedPacketEndsTheClientWithAReason(t *testing.T) {
	snapshot := func(edit func(*wire.Snapshot)) wire.ServerEnvelope {
		in := snapshotAt(1, 1)
		edit(&in.StateSnapshot)
		return in
	}
	for reason, in := range map[string]wire.ServerEnvelope{
		"snapshot 1: malformed": snapshot(func(s *wire.Snapshot) { s.Entities = []byte{0xff} }),
		"event type 4":          snapshot(func(s *wire.Snapshot) { s.Events = []wire.Event{{Type: 4}} }),
		"a rate of 0":           snapshot(func(s *wire.Snapshot) { s.Anchor.HasSchedule = true }),
		"at most 8":             {HasFragment: true, Fragment: wire.Fragment{Count: 9, Data: []byte{1}}},
		"message 2 follows 0":   {Messages: []wire.Message{{Payload: noteOf(1), MessageSequence: 2}}},
		"acknowledges message":  {HasMessageAck: true, MessageAck: wire.MessageAck{DeliveredMessageSequence: math.MaxUint64}},
	} {
		s := newScript(t, nil)
		s.feed(in)
		if s.Ended() == nil || s.Ended().Code != protocol.CodeMalformed || !strings.Contains(s.Ended().Reason, reason) || !s.conn.closed {
			t.Errorf("want %q, ended with %+v", reason, s.Ended())
		}
	}
}

func TestAUsedUpInputSequenceEndsTheClient(t *testing.T) {
	s := newScript(t, func(w *wire.Welcome) { w.AcknowledgedSequence = math.MaxUint32 - 3 })
	in := snapshotAt(1, 1)
	in.StateSnapshot.BaselineAge = 1
	in.Pongs = []wire.Pong{{PingID: 1, ReceivedAtNetworkTimeMs: 33}}
	s.at = s.at.Add(time.Millisecond)
	s.feed(in)
	s.pass(time.Second)
	if s.Ended() == nil || s.Ended().Code != protocol.CodeExhausted || s.Stats().Inputs != 2 {
		t.Errorf("ended with %+v after %d inputs", s.Ended(), s.Stats().Inputs)
	}
}

func TestTheBaselineSurvivesALongLossOfReceipts(t *testing.T) {
	s := newScript(t, nil)
	for id := range clock.SnapshotID(1000) {
		in := snapshotAt(id+1, clock.Tick(id+1))
		in.StateSnapshot.BaselineAge = uint64(id + 1)
		s.feed(in)
	}
	if held := s.session.decoder.baselines.Len(); s.receipt().NewestSnapshotID != 1000 || held > protocol.BaselineWindow+2 {
		t.Errorf("%d snapshots are held, and the receipt is %+v", held, s.receipt())
	}
}
