package zone

import (
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestSessionsThatHaveMovedOnAreBounded(t *testing.T) {
	r := newRig(t)
	r.hooks.Join = func(p *Player) error {
		Move(Destination{Name: "arena"}, []*Player{p})
		return nil
	}
	var last *peer
	for range maxClosedSessions + 10 {
		last = r.admit(goodHello())
	}
	if len(r.roster.closed) != maxClosedSessions || r.roster.closed[maxClosedSessions-1].credentials.player != last.link.player.id {
		t.Errorf("%d are kept, want the newest %d", len(r.roster.closed), maxClosedSessions)
	}
}

func TestAMoveStandsOnceItsPlayerIsLeaving(t *testing.T) {
	r := newRig(t)
	r.hooks.Leave = func(p *Player) { p.Kick("a stale timer") }
	p := r.join().link.Player()
	r.Run(r.at, func() { Move(Destination{Name: "cave"}, []*Player{p}) })
	// A redirect that waits for the profile's commit reads this afterwards.
	Move(Destination{Name: "attic"}, []*Player{p})
	if p.session.life.route.Zone != "cave" {
		t.Errorf("it is on its way to %q", p.session.life.route.Zone)
	}
}

func TestTheRepairOfAFullSyncSaysThatEventsWereMissed(t *testing.T) {
	r := newRig(t)
	p := r.join()
	for range 4097 {
		r.Emit(r.env.rules.Game.Events()[0], unsafe.Pointer(&rigNote{}))
	}
	r.run(1)
	hello := goodHello()
	hello.HasResume, hello.Resume.Secret = true, p.link.player.session.credentials.secret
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
	burst := int(packetRate.Burst)
	for n := range 2 * burst {
		if err := p.link.Player().Send(r.env.rules.Game.Messages()[0], noteOf(1), 0); err != nil {
			t.Fatal(err)
		}
		ack(n + 1)
	}
	if p.closed {
		t.Fatalf("dropped: %s", p.goodbye().Reason)
	}
	for range burst {
		ack(2 * burst)
	}
	p.wantEnded(protocol.CodeLimit, "packets")
}
