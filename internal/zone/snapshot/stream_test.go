package snapshot

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

type dot struct{ X float64 }

// A rig is one stream with no zone around it. The test is its world and its client.
type rig struct {
	Stream
	t      *testing.T
	packer *Packer
	stats  stats.Zone
	moment Moment

	dots    []dot
	builder state.Builder
	view    View

	congested bool
	sent      []sentPacket
}

type sentPacket struct {
	wire.ServerEnvelope
	reliable bool
}

// newRig returns a stream whose client has acknowledged the bootstrap of so many dots.
func newRig(t *testing.T, dots int) *rig {
	dotType, err := state.Describe(reflect.TypeFor[dot](), state.AsEntity)
	if err != nil {
		t.Fatal(err)
	}
	layouts := []*state.Layout{state.NewLayout(dotType, state.Viewed)}
	r := &rig{t: t, dots: make([]dot, dots), moment: Moment{Schedule: clock.NewSchedule(30)}}
	r.packer = NewPacker(Options{Heartbeat: 250 * time.Millisecond, Viewed: layouts, Exact: layouts, Shared: []bool{false}, Member: []bool{false}}, &r.stats)
	r.view = View{Sight: state.Sight{Frame: state.NewPool(layouts, 4).Empty().Retain()}, Owned: state.NewPool(layouts, 4).Empty()}
	r.capture()
	r.Connect(0, false)
	r.WriteBootstrap(r.packer, &r.moment, &r.view, new(wire.ServerEnvelope))
	r.receipt(0, 0)
	return r
}

func (r *rig) Congested() bool { return r.congested }

func (r *rig) Transmit(b []byte, reliable bool) {
	p := sentPacket{reliable: reliable}
	if err := p.Unmarshal(slices.Clone(b)); err != nil {
		r.t.Fatal(err)
	}
	r.sent = append(r.sent, p)
}

func (r *rig) capture() {
	last := r.view.Sight.Frame
	r.builder.Begin(last)
	for i := range r.dots {
		if err := r.builder.Add(0, state.ID(i+1), unsafe.Pointer(&r.dots[i]), 0); err != nil {
			r.t.Fatal(err)
		}
	}
	r.view.Sight.Frame = r.builder.End()
	r.view.NewestEntity = state.ID(len(r.dots))
	last.Release()
}

// tick moves so many dots, and sends what the stream decides on.
func (r *rig) tick(moving int) Decision {
	m := &r.moment
	m.Tick++
	m.Time = m.Schedule.TimeOf(m.Tick)
	m.Now = clock.Instant(m.Time)
	for i := range moving {
		r.dots[i].X += 1.0 / 3
	}
	r.capture()
	var out wire.ServerEnvelope
	decision := r.Decide(r.packer, m, &r.view, r, false)
	switch decision {
	case SendNothing:
	case SendHeartbeat:
		r.WriteHeartbeat(r.packer, m, &out)
		r.Transmit(out.Append(nil), false)
	case SendSnapshot:
		if err := r.WriteSnapshot(r.packer, m, &r.view, 0, &out); err != nil {
			r.t.Fatal(err)
		}
		r.Send(r.packer, out.Append(nil), r)
	}
	return decision
}

func (r *rig) receipt(acked, decoded clock.SnapshotID, missing ...clock.SnapshotID) Receipt {
	receipt, err := r.Receive(r.packer, &r.moment, r.moment.Now, &wire.Receipt{
		AcknowledgedSnapshotID: acked, NewestSnapshotID: decoded, MissingSnapshotIDs: missing,
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return receipt
}

func (r *rig) last() *sentPacket { return &r.sent[len(r.sent)-1] }

func (r *rig) emit(payload string) {
	r.AddEvent(Event{Payload: []byte(payload), Tick: r.moment.Tick, Time: r.moment.Time})
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestADeltaBuildsOnTheNewestSnapshotThatWasDecoded(t *testing.T) {
	r := newRig(t, 1)
	for range 5 {
		r.tick(1)
	}
	equal(t, "the baseline's age before any receipt", r.last().StateSnapshot.BaselineAge, 5)
	equal(t, "the round trip", r.receipt(0, 2).RoundTrip, 100*time.Millisecond)
	r.tick(1)
	equal(t, "its age after one", r.last().StateSnapshot.BaselineAge, 4)
}

func TestAStillViewGoesQuietOnlyOnceTheClientKnows(t *testing.T) {
	r := newRig(t, 1)
	for range 30 {
		equal(t, "before the receipt", r.tick(0), SendSnapshot)
	}
	r.receipt(30, 30)
	sent := len(r.sent)
	for range 30 {
		r.tick(0)
	}
	equal(t, "heartbeats in a second", len(r.sent)-sent, 3)
	equal(t, "quiet since", r.last().Heartbeat.QuietSinceTick, 3)
	r.tick(1)
	equal(t, "the next snapshot's ID", r.last().StateSnapshot.SnapshotID, 31)
	equal(t, "unchanged until", r.last().StateSnapshot.UnchangedUntilTick, 60)
	equal(t, "that tick was shown", r.WasShown(60), true)
	equal(t, "one before it was", r.WasShown(59), false)
}

func TestASkippedTickTakesNoIDAndLosesNoEvent(t *testing.T) {
	r := newRig(t, 1)
	r.congested = true
	r.emit("boom")
	equal(t, "on a congested link", r.tick(1), SendNothing)
	r.congested = false
	r.tick(1)
	got := r.last().StateSnapshot
	equal(t, "ID", got.SnapshotID, 1)
	equal(t, "the event's age in ticks", got.Events[0].AgeTicks, 2)
	equal(t, "skips", r.stats.CongestedSkips, 1)
}

func TestTheBudgetHoldsOverTime(t *testing.T) {
	r := newRig(t, 500)
	r.view.Priority.BytesPerSecond = 4000
	for range 300 {
		r.tick(500)
		r.receipt(r.NewestID(), r.NewestID())
	}
	bytes := 0
	for _, p := range r.sent {
		if p.HasStateSnapshot {
			bytes += len(p.Append(nil))
		}
	}
	if bytes < 36_000 || bytes > 41_000 {
		t.Errorf("%d bytes of snapshots in 10 s", bytes)
	}
}

func TestSizeDecidesTheChannel(t *testing.T) {
	r := newRig(t, 2000)
	r.tick(10)
	equal(t, "a small one is a datagram", r.last().HasStateSnapshot && !r.last().reliable, true)
	// A burst is allowed once a round trip is known.
	r.receipt(r.NewestID(), r.NewestID())
	r.tick(400)
	equal(t, "a larger one is split", r.last().HasFragment && r.last().Fragment.Count > 1, true)
	r.emit(strings.Repeat("large", 4000))
	r.tick(1)
	equal(t, "one with a large event is reliable", r.last().reliable, true)
	equal(t, "what follows it before its receipt", r.tick(1), SendNothing)
}

func TestALostSnapshotsEventsAreRepairedOnce(t *testing.T) {
	r := newRig(t, 1)
	r.emit("boom")
	r.tick(1)
	r.tick(1)
	for _, want := range []int{1, 0} {
		var out wire.ServerEnvelope
		r.WriteRepair(r.packer, &r.moment, r.receipt(0, 2, 1).Missing, &out)
		equal(t, "snapshots repaired", len(out.Repair.Snapshots), want)
	}
	r.DiscardEvents()
	r.tick(1)
	equal(t, "after the events were discarded, a full sync", r.last().StateSnapshot.FullSync, true)
}

func TestFramesAreKeptOnlyWhileTheyMayBecomeTheBaseline(t *testing.T) {
	r := newRig(t, 1)
	for range 320 {
		r.tick(1)
	}
	equal(t, "snapshots in flight to a client that takes none", r.baselines.inFlight.Len(), 61)
	r.Disconnect()
	equal(t, "with no connection", r.baselines.inFlight.Len(), 0)
	equal(t, "the one whose sight is kept", r.baselines.last.id, 320)
}

func TestAnEndingIsADeltaAtOnceAndWholeLater(t *testing.T) {
	r := newRig(t, 1)
	r.tick(1)
	r.receipt(1, 1)
	r.emit("lost")
	r.tick(1)
	r.emit("last")
	ending := r.End(r.packer, &r.moment, r.CaptureLast(&r.moment, &r.view))
	for _, age := range []uint64{2, 0} {
		var out wire.ServerEnvelope
		ending.Write(r.packer, &r.moment, &out)
		equal(t, "the baseline's age", out.StateSnapshot.BaselineAge, age)
		equal(t, "its tick", out.StateSnapshot.Anchor.ServerTickID, 3)
		equal(t, "its event", string(out.StateSnapshot.Events[0].Payload), "last")
		equal(t, "the repaired event", string(out.Repair.Snapshots[0].Events[0].Payload), "lost")
		ending.DropBaseline()
		ending.Resume(1)
	}
}

func TestUsedUpIDsAreAnError(t *testing.T) {
	r := newRig(t, 1)
	r.log.ledger.Newest = order.LastSnapshotID
	if err := r.WriteSnapshot(r.packer, &r.moment, &r.view, 0, new(wire.ServerEnvelope)); !errors.Is(err, ErrExhausted) {
		t.Errorf("got %v", err)
	}
}
