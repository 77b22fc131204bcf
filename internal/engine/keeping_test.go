package engine

import (
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestADroppedSessionKeepsNoHistory(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(50)
	r.Disconnect(r.at, p.link, "lost")
	if s := p.link.session; s.newestSent() != nil || s.lapsed.id != 50 {
		t.Errorf("it holds the frames of %d snapshots besides number %d, and needs only the last", s.inFlight.Len(), s.lapsed.id)
	}
}

func TestSessionsThatHaveMovedOnAreBounded(t *testing.T) {
	r := newRig(t)
	r.host.Left = func(_ *Player, zone string, redirect func(wire.Redirect)) { redirect(wire.Redirect{Zone: zone}) }
	r.hooks.Join = func(p *Player) error {
		p.Move("arena")
		return nil
	}
	var last *peer
	for range maxDeparted + 10 {
		last = r.admit(goodHello())
	}
	if len(r.departed) != maxDeparted || r.departed[maxDeparted-1] != last.link.session {
		t.Errorf("%d are kept, want the newest %d", len(r.departed), maxDeparted)
	}
}

func TestAMoveStandsOnceItsPlayerIsLeaving(t *testing.T) {
	r := newRig(t)
	r.hooks.Leave = func(p *Player) { p.Kick("a stale timer") }
	p := r.join().link.Player()
	r.Run(r.at, func() { p.Move("cave") })
	// A redirect that waits for the profile's commit reads this afterwards.
	if p.Move("attic"); p.movingTo != "cave" {
		t.Errorf("it is on its way to %q", p.movingTo)
	}
}

func TestTheRepairOfAFullSyncSaysThatEventsWereMissed(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for range maxWaitingEvents + 1 {
		r.Emit(r.rules.Game.events[0], unsafe.Pointer(&rigNote{}))
	}
	r.run(1)
	hello := goodHello()
	hello.HasResume, hello.Resume.Secret = true, p.link.session.secret
	p = r.admit(hello)
	r.run(1)
	p.receipt(0, 2, 1)
	repaired := p.last(func(in *wire.ServerEnvelope) bool { return in.HasRepair }).Repair.Snapshots
	if len(repaired) != 1 || !repaired[0].FullSync {
		t.Errorf("%d snapshots were repaired, and none as a full sync", len(repaired))
	}
}

func TestAcknowledgingTheServersMessagesIsNeverOverTheLimit(t *testing.T) {
	r := newRig(t)
	p := r.join()
	ack := func(n int) {
		p.send(wire.ClientEnvelope{HasMessageAck: true, MessageAck: wire.MessageAck{DeliveredMessageSequence: clock.MessageSequence(n)}})
	}
	burst := int(packetLimit.burst)
	for n := range 2 * burst {
		p.link.Player().Send(r.rules.Game.messages[0], noteOf(1), 0)
		ack(n + 1)
	}
	if p.closed {
		t.Fatalf("dropped: %s", p.goodbye().Reason)
	}
	for range burst {
		ack(2 * burst)
	}
	p.wantEnded(CodeLimit, "packets")
}
