package engine

import (
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
)

// The path stands for a proxy: it takes all that it is sent, and passes on five snapshots a second.
func TestAQueueBeyondTheSocketStaysShort(t *testing.T) {
	r := newRig(t)
	p := &peer{pipe: &pipe{}, rig: r}
	p.link = r.Admit(r.at, p.pipe, Route{Transport: "websocket"}, goodHello(), Identity{})
	p.receipt(0, 0)
	sentAt, passed, worst := map[clock.SnapshotID]clock.Instant{}, clock.SnapshotID(0), time.Duration(0)
	r.run(1800, func() {
		if newest := p.link.session.ledger.Newest; sentAt[newest] == 0 {
			sentAt[newest] = r.at
		}
		if r.tick%6 != 0 || sentAt[passed+1] == 0 {
			return
		}
		passed++
		p.receipt(passed, passed)
		if r.tick > 300 {
			worst = max(worst, r.at.Sub(sentAt[passed]))
		}
	})
	if worst > 700*time.Millisecond || passed < 290 {
		t.Errorf("snapshots were up to %v old, and %d of 300 got through", worst, passed)
	}
}

func TestASessionThatIsShedForItsEventsGoesOnWithAFullSync(t *testing.T) {
	r := newRig(t)
	r.host.Queued = budget.NewPool(10_000)
	deaf, fine := r.join(), r.join()
	r.run(100, fine.ack, func() {
		for range 10 {
			r.Emit(r.rules.Game.events[0], unsafe.Pointer(&rigNote{}))
		}
		if used := r.host.Queued.Used(); used > 10_000 {
			t.Fatalf("%d bytes are queued", used)
		}
	})
	if deaf.closed || deaf.link.session.syncedAt == 0 || fine.link.session.syncedAt != 0 {
		t.Errorf("closed: %v; full syncs at %d and %d", deaf.closed, deaf.link.session.syncedAt, fine.link.session.syncedAt)
	}
}
