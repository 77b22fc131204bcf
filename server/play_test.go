package server_test

import (
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

func TestTwoClientsPlay(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, rules, server.Options{}).over(transport)
		ada, bob := r.join(client.Options{}), r.join(client.Options{})
		r.plays(ada)
		id := read(ada, (*tactus.Replica).Entity)
		playUntil(t, bob, "the other ship to be drawn moving", func(rep *tactus.Replica) bool {
			for other, ship := range ships.View(rep) {
				if other == id && ship.X > 0.5 {
					return true
				}
			}
			return false
		})
		if got := read(bob, (*tactus.Replica).Stats); got.Transport != transport || got.Fallbacks != 0 {
			t.Errorf("on %s with %d fall-backs", got.Transport, got.Fallbacks)
		}
		ada.Close()
		r.counts("the goodbye", func(s server.Stats) bool {
			return s.Players == 1 && s.Drops == 0 && s.Connections == 1 && s.WebSocketSessions+s.WebTransportSessions == 1
		})
	})
}
