package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/server"
)

func TestBadPacketsEndOneConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, rules, server.Options{}).over(transport)
		honest := r.join(client.Options{})

		early := r.peer()
		early.SendReliable([]byte{0xff})
		early.toldGoodbye("malformed", "malformed")
		late := r.peer().hello(nil)
		late.welcomed()
		late.SendReliable([]byte{0xff})
		late.toldGoodbye("malformed", "malformed")

		other := tactus.NewGame("test")
		tactus.NewKind[struct{ Y int }](other, "ship")
		_, err := client.Dial(t.Context(), r.url, other, client.Options{Transport: transport})
		closedWith(t, err, "schema", "ship")

		r.plays(honest)
		r.counts("the refusals", func(s server.Stats) bool {
			return s.RefusedHellos == 2 && s.MalformedPackets == 1 && s.Connections == 1
		})
	})
}

func TestLimits(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, rules, server.Options{Limits: server.Limits{Connections: 1}}).over(transport)
		first := r.join(client.Options{})
		r.refused(client.Options{}, "full", "1 connections")
		first.Close()
		r.counts("the place to be free", func(s server.Stats) bool { return s.Connections == 0 && s.RefusedConnections == 1 })
		r.join(client.Options{})

		r = start(t, rules, server.Options{Limits: server.Limits{Zones: 1}}).over(transport)
		r.join(client.Options{})
		r.refused(client.Options{Zone: "second"}, "full", "1 zones")
		r.counts("a refused zone", func(s server.Stats) bool { return s.RefusedZones == 1 })

		r = start(t, rules, server.Options{Limits: server.Limits{Handshakes: 1, HelloTimeout: time.Hour}}).over(transport)
		waiting := r.peer()
		r.counts("a handshake", func(s server.Stats) bool { return s.Handshakes == 1 })
		r.refused(client.Options{}, "full", "1 joins at once")
		waiting.hello(nil).welcomed()
		r.counts("its end", func(s server.Stats) bool { return s.Handshakes == 0 && s.RefusedHandshakes == 1 })
		waiting.Close()

		// The same limit covers the request's headers, which a busy machine must have time to send.
		r = start(t, rules, server.Options{Limits: server.Limits{HelloTimeout: 2 * time.Second}}).over(transport)
		r.peer().toldGoodbye("timeout", "no hello")
		r.counts("a timeout", func(s server.Stats) bool { return s.HelloTimeouts == 1 })
	})
}

func TestConnectionsPerAddressBehindAProxy(t *testing.T) {
	r, from := behindProxy(t, server.Limits{ConnectionsPerAddress: 1})
	r.join(client.Options{})
	r.join(client.Options{}) // loopback is exempt
	for _, test := range []struct {
		forwarded string
		admitted  bool
	}{
		{"192.0.2.1", true}, {"192.0.2.1", false}, {"192.0.2.9,192.0.2.1", false}, {"::ffff:192.0.2.1", false}, {"192.0.2.2", true},
		{"2001:db8::1", true}, {"2001:db8::2", false}, {"2001:db8:1::1", true},
	} {
		from(test.forwarded)
		if test.admitted {
			r.join(client.Options{})
		} else {
			r.refused(client.Options{}, "limit", "one address")
		}
	}
	if got := r.Stats().RefusedAddresses; got != 4 {
		t.Errorf("%d refused", got)
	}
	_ = r.stop()
	if strings.Count(r.log.String(), `Options.Proxies" address=`) != 1 {
		t.Errorf("an operator is not warned exactly once:\n%s", r.log)
	}
}

func TestOneClientCannotFillAnInbox(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, rules, server.Options{Limits: server.Limits{InboxBytes: 1 << 20}}).over(transport)
		honest, greedy := r.join(client.Options{}), r.peer().hello(nil)
		greedy.welcomed()
		held, release := make(chan bool, 1), make(chan struct{})
		if err := r.Post("main", func(*tactus.Zone) { held <- true; <-release }); err != nil {
			t.Fatal(err)
		}
		receive(t, held)
		padded := wire.ClientEnvelope{Messages: []wire.Message{{Payload: make([]byte, 60_000)}}}
		for range 3 {
			greedy.SendReliable(padded.Append(nil))
		}
		greedy.toldGoodbye("limit", "one tick")
		close(release)
		r.plays(honest)
		if got := r.Stats().InboxOverflows; got != 1 {
			t.Errorf("%d overflows", got)
		}
	})
}

func TestANegativeLimitIsRefused(t *testing.T) {
	if _, err := server.New(rules, server.Options{Limits: server.Limits{Zones: -1}}); err == nil || !strings.Contains(err.Error(), "Zones") {
		t.Errorf("got %v", err)
	}
}

// behindProxy returns a server, and a function that sets the address that it sees the next clients at.
func behindProxy(t *testing.T, l server.Limits) (r *rig, from func(address string)) {
	t.Parallel()
	r = start(t, rules, server.Options{Limits: l, Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}).over("websocket")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		req.Header.Set("X-Forwarded-For", req.URL.Query().Get("for"))
		r.ServeHTTP(w, req)
	}))
	t.Cleanup(proxy.Close)
	return r, func(address string) { r.url = proxy.URL + "?for=" + address }
}

func TestOneAddressCannotTakeEveryZone(t *testing.T) {
	r, from := behindProxy(t, server.Limits{ZonesPerAddress: 2})
	for _, zone := range []string{"a", "b", "c"} {
		r.join(client.Options{Zone: zone}) // loopback is exempt
	}
	from("192.0.2.1")
	r.join(client.Options{Zone: "d"}).Close()
	r.join(client.Options{CreateRoom: true})
	r.refused(client.Options{Zone: "e"}, "limit", "2 zones open for one address")
	r.refused(client.Options{CreateRoom: true}, "limit", "2 zones open for one address")
	r.join(client.Options{Zone: "a"})
	ask(r, "d", func(z *tactus.Zone) bool { z.Close(""); return true })
	r.counts("the zone to close", func(s server.Stats) bool { return s.Zones == 4 && s.RefusedAddressZones == 2 })
	r.join(client.Options{Zone: "e"})
	from("192.0.2.2")
	r.join(client.Options{Zone: "f"})
}

func TestOneAddressCannotFillZonesWithDroppedPlayers(t *testing.T) {
	r, from := behindProxy(t, server.Limits{PlayersPerAddress: 2})
	for range 3 {
		r.join(client.Options{}) // loopback is exempt
	}
	from("192.0.2.1")
	drop := func(zone string) []byte {
		c := r.join(client.Options{Zone: zone})
		if err := c.WaitSynchronised(t.Context()); err != nil {
			t.Fatal(err)
		}
		return c.Suspend()
	}
	saved, _ := drop("main"), drop("other")
	r.refused(client.Options{}, "limit", "2 players from one address")
	r.join(client.Options{Saved: saved}).Close()
	ask(r, "other", func(*tactus.Zone) bool { return true })
	_ = r.Post("other", func(*tactus.Zone) { panic("boom") })
	r.counts("both to leave", func(s server.Stats) bool { return s.Players == 3 && s.Zones == 1 && s.RefusedAddressPlayers == 1 })
	drop("main")
	drop("main")
	from("192.0.2.2")
	r.join(client.Options{})
}

func TestAnOversizeFrameEndsItsConnectionAndIsCounted(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	// Tactus's own transport would refuse to send it.
	conn, _, err := websocket.Dial(t.Context(), r.url+"/tactus/ws", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	conn.CloseRead(t.Context())
	_ = conn.Write(t.Context(), websocket.MessageBinary, make([]byte, transport.MaxClientFrame+1))
	r.counts("the frame", func(s server.Stats) bool { return s.OversizeFrames == 1 && s.Connections == 0 })
	r.plays(r.join(client.Options{}))
}
