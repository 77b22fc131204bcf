package zone

import (
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// The path stands for a proxy: it takes all that it is sent, and passes on five snapshots a second.
func TestAQueueBeyondTheSocketStaysShort(t *testing.T) {
	r := newRig(t)
	p := r.admitOver(protocol.Route{Transport: "websocket"}, goodHello())
	p.receipt(0, 0)
	sentAt, passed, worst := map[clock.SnapshotID]clock.Instant{}, clock.SnapshotID(0), time.Duration(0)
	r.run(1800, func() {
		if newest := p.link.player.session.stream.NewestID(); sentAt[newest] == 0 {
			sentAt[newest] = r.at
		}
		if r.Tick()%6 != 0 || sentAt[passed+1] == 0 {
			return
		}
		passed++
		p.receipt(passed, passed)
		if r.Tick() > 300 {
			worst = max(worst, r.at.Sub(sentAt[passed]))
		}
	})
	if worst > 700*time.Millisecond || passed < 290 {
		t.Errorf("snapshots were up to %v old, and %d of 300 got through", worst, passed)
	}
}

func TestASessionThatIsShedForItsEventsGoesOnWithAFullSync(t *testing.T) {
	r := newRig(t)
	r.env.host.Queued = budget.NewPool(10_000)
	deaf, fine := r.join(), r.join()
	r.run(100, fine.ack, func() {
		for range 10 {
			r.Emit(r.env.rules.Game.Events()[0], unsafe.Pointer(&rigNote{}))
		}
		if used := r.env.host.Queued.Used(); used > 10_000 {
			t.Fatalf("%d bytes are queued", used)
		}
	})
	fullSync := func(in *wire.ServerEnvelope) bool { return in.StateSnapshot.FullSync }
	if deaf.closed || !deaf.last(fullSync).HasStateSnapshot || fine.last(fullSync).HasStateSnapshot {
		t.Errorf("closed: %v; the full syncs are %+v and %+v", deaf.closed, deaf.last(fullSync), fine.last(fullSync))
	}
}
