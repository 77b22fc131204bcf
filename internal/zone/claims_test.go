package zone

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// These tests give the server every sort of value in each time field that a client writes.

func TestInputSequencesAndTicksOfEverySort(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(20)
	p.input(2, 22) // out of order
	p.input(1, 21)
	p.input(1, 21)             // duplicate
	p.input(3, 60)             // beyond the window
	p.input(3, math.MaxUint64) // overflow
	r.run(1)
	if p.x() != 1 {
		t.Errorf("an early input did not wait: x is %g", p.x())
	}
	r.run(1)
	p.input(1, 23) // stale
	p.input(3, 22) // its tick has been stepped
	r.run(5)
	p.input(4, 23) // late, and its tick is still open
	r.run(12)
	p.input(5, 24) // late, and its tick has closed
	r.run(1)
	got := r.env.stats
	if p.x() != 3 || got.Inputs != 3 || got.LateInputs != 1 || got.ExpiredInputs != 2 || got.DuplicateInputs != 1 || got.StaleInputs != 1 || got.FarInputs != 2 {
		t.Errorf("x is %g; %+v", p.x(), got)
	}
	if report := p.snapshot().Inputs; report.AcknowledgedSequence != 5 || !slices.Equal(report.Earliness, []int32{-5000}) {
		t.Errorf("the report is %+v", report)
	}
}

func TestSendingFasterMovesNoFurther(t *testing.T) {
	r := newRig(t)
	honest, flooder := r.join(), r.join()
	var sent, flooded clock.InputSequence
	r.run(90, honest.ack, flooder.ack, func() {
		sent++
		honest.input(sent, r.Tick()+1)
		for i := range clock.Tick(10) {
			flooded++
			flooder.input(flooded, r.Tick()+1+i%3)
		}
	})
	if flooder.x() > honest.x() || honest.x() != 89 || flooder.link.player.session.inputs.queue.Stepped > r.Tick() {
		t.Errorf("the flooder is at %g, and the honest player at %g", flooder.x(), honest.x())
	}
}

func TestAnInputsRangeIsEnforced(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.send(r.batchOf(1, 1, protocol.ViewClaim{}, 100, 0))
	p.send(r.batchOf(2, 2, protocol.ViewClaim{}, 1, math.NaN()))
	p.send(r.batchOf(3, 3, protocol.ViewClaim{}, 1, math.Inf(-1)))
	r.run(3)
	if p.x() != 1 || r.env.stats.ClampedInputs != 1 || r.env.stats.RefusedInputs != 2 || p.snapshot().Inputs.AcknowledgedSequence != 3 {
		t.Errorf("x is %g; %+v", p.x(), r.env.stats)
	}
}

func TestAClaimedViewIsChecked(t *testing.T) {
	for name, test := range map[string]struct {
		view             protocol.ViewClaim
		rewind           time.Duration
		clamped, refused uint64
	}{
		"none":        {view: protocol.ViewClaim{}},
		"honest":      {view: protocol.ViewClaim{From: 198, To: 200, Fraction: protocol.FractionSteps / 2}, rewind: 2 * time.Second / 30},
		"5 s old":     {view: protocol.ViewClaim{From: 51, To: 52}, rewind: viewAllowance, clamped: 1},
		"future":      {view: protocol.ViewClaim{From: 201, To: 202}, refused: 1},
		"half future": {view: protocol.ViewClaim{From: 200, To: 1 << 50}, refused: 1},
		"never sent":  {view: protocol.ViewClaim{From: 196, To: 197}, refused: 1},
	} {
		r := newRig(t)
		p := r.join()
		r.run(200, p.ack, func() { p.congested = r.Tick() == 195 })
		p.send(r.batchOf(1, 201, test.view, 0, 0))
		r.run(1)
		rewind := r.Now().Sub(r.TimeOf(r.views[0]))
		if (rewind-test.rewind).Abs() > 5*time.Millisecond || r.env.stats.ClampedRewinds != test.clamped || r.env.stats.RefusedViews != test.refused {
			t.Errorf("%s: rewound by %v, %d clamped, %d refused", name, rewind, r.env.stats.ClampedRewinds, r.env.stats.RefusedViews)
		}
	}
}

func TestASlowLinkIsRewoundNoFurtherThanTheCap(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(30)
	r.run(100, func() { p.receipt(clock.SnapshotID(r.Tick()-29), clock.SnapshotID(r.Tick()-29)) })
	p.send(r.batchOf(1, 131, protocol.ViewClaim{From: 100, To: 101}, 0, 0))
	r.run(1)
	if r.Now().Sub(r.TimeOf(r.views[0])) != 500*time.Millisecond || r.env.stats.ClampedRewinds != 1 {
		t.Errorf("rewound by %v", r.Now().Sub(r.TimeOf(r.views[0])))
	}
}

func TestTheNewestDecodedSnapshotBecomesTheBaseline(t *testing.T) {
	r := newRig(t)
	p := r.admit(goodHello())
	if b := p.snapshot(); b.SnapshotID != 0 || b.HasAnchor || len(b.Entities) == 0 {
		t.Errorf("the bootstrap is %+v", b)
	}
	p.receipt(0, 0)
	r.run(100)
	if p.snapshot().BaselineAge != 100 {
		t.Errorf("the bootstrap was not kept: the baseline is %d back", p.snapshot().BaselineAge)
	}
	p.receipt(90, 98, 91, 95)
	p.receipt(80, 97, 81) // overtaken
	p.receipt(90, 98, 91, 95)
	r.run(1)
	repair := p.last(func(in *wire.ServerEnvelope) bool { return in.HasRepair }).Repair.Snapshots
	if p.snapshot().BaselineAge != 3 || r.env.stats.OvertakenReceipts != 1 || r.env.stats.Repairs != 2 || r.env.stats.RepeatedRepairs != 2 || len(repair) != 2 {
		t.Fatalf("the baseline is %d back; %+v", p.snapshot().BaselineAge, r.env.stats)
	}
	if s := repair[1]; s.SnapshotID != 95 || s.Anchor.ServerTickID != 95 || len(s.Entities)+len(s.Owned) > 0 {
		t.Errorf("the repair is %+v", s)
	}
}

func TestAnAnchorCarriesExactTime(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(31)
	if a := p.snapshot().Anchor; a.ServerTickID != 31 || a.NetworkTimeMs != 1033 || a.NetworkTimeNs != 333333 || a.ServerTime.Millis() != 1e12+1033 {
		t.Errorf("the anchor is %+v", a)
	}
}

func TestUTCTravelsUntilTheClientHoldsAnAnchor(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(3)
	if a := p.snapshot().Anchor; !a.HasServerTime {
		t.Errorf("against the bootstrap, the anchor is %+v", a)
	}
	p.send(wire.ClientEnvelope{HasReceipt: true, Receipt: wire.Receipt{NewestSnapshotID: 2}})
	r.run(1)
	if s := p.snapshot(); s.BaselineAge != 2 || s.Anchor.HasServerTime {
		t.Errorf("against snapshot 2, the snapshot is %+v", s)
	}
}

func TestAPongLeavesOutTheWaitForATick(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.at = clock.Instant(10 * time.Millisecond)
	p.send(wire.ClientEnvelope{HasPing: true, Ping: wire.Ping{PingID: 5, ClockOffsetUs: math.MinInt64}})
	r.run(1)
	pongs := p.last(func(in *wire.ServerEnvelope) bool { return len(in.Pongs) > 0 }).Pongs
	if want := (wire.Pong{PingID: 5, ReceivedAtNetworkTimeMs: 10, HeldUs: 23333}); !slices.Equal(pongs, []wire.Pong{want}) || p.link.Player().Stats().ClockOffset >= 0 {
		t.Errorf("the pongs are %+v, and the offset %v", pongs, p.link.Player().Stats().ClockOffset)
	}
}

func TestMessageSequencesAndStampsOfEverySort(t *testing.T) {
	r := newRig(t)
	p := r.join()
	letter := func(n int, sequence clock.MessageSequence) wire.Message {
		return wire.Message{Payload: noteOf(n), MessageSequence: sequence}
	}
	wave := func(n int, sequence clock.IntentSequence, stampMs uint64) wire.Message {
		return wire.Message{Type: 1, Payload: noteOf(n), IntentSequence: sequence, HasStamp: true, Stamp: wire.Stamp{NetworkTimeMs: stampMs}}
	}
	p.send(wire.ClientEnvelope{Messages: []wire.Message{
		letter(1, 1), letter(0, 1), letter(2, 2), letter(0, 1),
		wave(3, 5, 0), wave(0, 5, 0), wave(0, 4, 0), wave(4, 6, 1000), wave(0, 7, 1001), wave(0, 8, math.MaxUint64), wave(5, math.MaxUint64, 0),
	}})
	if got := r.env.stats; !slices.Equal(r.notes, []int{1, 2, 3, 4, 5}) || got.DuplicateMessages != 2 || got.StaleMessages != 2 || got.RefusedStamps != 2 {
		t.Errorf("handled %v; %+v", r.notes, got)
	}
}

func TestAResumeCannotClaimMoreThanWasSent(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(10)
	p.receipt(4, 10)
	for claimed, want := range []struct{ applied, want clock.SnapshotID }{{0, 4}, {7, 7}, {math.MaxUint64, 10}} {
		h := goodHello()
		h.HasResume, h.Resume = true, wire.Resume{
			Secret: []byte("secret 1"), AppliedSnapshotID: want.applied, DeliveredMessageSequence: clock.MessageSequence(claimed) << 40,
		}
		w := r.admit(h).last(func(in *wire.ServerEnvelope) bool { return in.HasWelcome }).Welcome
		if !w.Resumed || w.AppliedSnapshotID != want.want {
			t.Errorf("claimed %d, and goes on from %d", want.applied, w.AppliedSnapshotID)
		}
	}
}

func TestAPacketOfAnotherEpochIsCountedAndDropped(t *testing.T) {
	r := newRig(t)
	p := r.join()
	out := r.batchOf(1, 1, protocol.ViewClaim{}, 1, 0)
	out.Epoch = rigEpoch + 1
	p.send(out)
	r.run(1)
	if p.x() != 0 || p.closed || r.env.stats.ForeignPackets != 1 {
		t.Errorf("x is %g; %+v", p.x(), r.env.stats)
	}
}

func TestAUsedUpInputSequenceEndsTheSession(t *testing.T) {
	r := newRig(t)
	p := r.join()
	p.input(math.MaxUint32, 1)
	p.wantEnded(protocol.CodeExhausted, "input sequence is used up")
	if len(r.roster.players) > 0 {
		t.Errorf("%d players linger", len(r.roster.players))
	}
}
