package scenario

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAClientThatIsStillLoadingAfterAReconnectDoesNotGiveUp(t *testing.T) {
	const giveUpAfter = 2 * time.Minute
	w := newTown(t, tactus.Settings{Rate: 10}, netsim.Options{}, 0)
	text := randomText(w.zone.Rand(), 600_000)
	w.charter.Get(w.zone).Text = text
	ada := w.JoinWith("ada", netsim.Link{RTT: 60 * ms, Bandwidth: 4000}, netsim.ClientOptions{Zone: "gate", FPS: 1})
	w.Run(3 * sec)
	w.players["ada"].Move("")
	w.Run(giveUpAfter + 5*sec)
	r := ada.Replica()
	if r.Status() != tactus.Reconnecting {
		t.Fatalf("it is %s, and should still be loading", r.Status())
	}

	ada.Link.Reset()
	w.RunUntil(5*time.Minute, func() bool { return r.Status() != tactus.Reconnecting })
	w.Run(2 * sec)
	if r.Status() != tactus.Playing || w.charter.Get(r).Text != text {
		t.Errorf("it is %s, after %d bytes", r.Status(), ada.Stats().BytesIn)
	}
}
