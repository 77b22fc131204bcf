package zone

import (
	"bytes"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestPingsAreLimitedBySecondAsWellAsByTick(t *testing.T) {
	r := newRig(t)
	p := r.join()
	const seconds, perTick = 5, 10
	r.run(30*seconds, p.ack, func() {
		for range perTick {
			p.send(wire.ClientEnvelope{HasPing: true})
		}
	})
	answered := 30*seconds*perTick - int(r.env.stats.LimitedPings)
	if want := 100 + 50*seconds; answered > want || answered < want-5 || p.closed {
		t.Errorf("%d were answered, want about %d; closed: %v", answered, want, p.closed)
	}
}

func TestASilentClientIsDroppedAndCounted(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(299)
	if p.closed {
		t.Fatal("it was dropped before 10 s")
	}
	r.run(2)
	p.wantEnded(protocol.CodeTimeout, "for 10s")
	if r.env.stats.Timeouts != 1 {
		t.Errorf("%d timeouts", r.env.stats.Timeouts)
	}
}

func TestNestingAndLongRepairListsAreRefused(t *testing.T) {
	for reason, misbehave := range map[string]func(*peer){
		// A group is the only way in which a field that nobody knows could nest.
		"malformed packet": func(p *peer) { p.rig.Receive(p.rig.at, p.link, bytes.Repeat([]byte{15<<3 | 3}, 60_000)) },
		"the limit is 128": func(p *peer) { p.receipt(0, 1, make([]clock.SnapshotID, 129)...) },
	} {
		r := newRig(t)
		p := r.join()
		r.run(2)
		misbehave(p)
		p.wantEnded(protocol.CodeMalformed, reason)
		if r.env.stats.MalformedPackets != 1 {
			t.Errorf("%s: %d were counted", reason, r.env.stats.MalformedPackets)
		}
	}
}

func TestAZoneThatHasLostNobodyLeavesNoClosedSessions(t *testing.T) {
	r := newRig(t)
	r.join().send(wire.ClientEnvelope{HasGoodbye: true})
	r.Run(r.at, func() { r.Close("over") })
	if !r.Done() || r.TakeClosedSessions() != nil {
		t.Errorf("done: %v, or it has closed sessions", r.Done())
	}
}
