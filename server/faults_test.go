package server_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/stats"
)

var stormOverUDP = flag.Int("storm-udp", 20, "how many of the 500 clients that reconnect at once use WebTransport")

// impatient notices a dead link in 2 s. If a busy machine trips that, the client only reconnects.
var impatient = tactus.Rules{Game: game, Open: rules.Open, Settings: tactus.Settings{Timeout: 2 * time.Second}}

func statsOf(c *client.Client) stats.Client { return read(c, (*tactus.Replica).Stats) }

// hasConnected reports whether the default zone has a connection to a player.
func (r *rig) hasConnected(playerID uint64) bool {
	return ask(r, "main", func(z *tactus.Zone) bool {
		for p := range z.Players() {
			if p.ID() == playerID {
				return p.Connected()
			}
		}
		return false
	})
}

func TestUDPBlockedFromTheStartFallsBack(t *testing.T) {
	t.Parallel()
	p := newProxy(t)
	p.blockUDP.Store(true)
	r := p.serve(t, rules)
	c := r.join(client.Options{})
	r.plays(c)
	if got := statsOf(c); got.Transport != "websocket" || got.Fallbacks != 1 {
		t.Errorf("on %s, after %d fall-backs", got.Transport, got.Fallbacks)
	}
	r.counts("the fall-back", func(s server.Stats) bool { return s.Fallbacks == 1 })
}

func TestUDPBlockedInMidGameGoesOnOverWebSocket(t *testing.T) {
	t.Parallel()
	p := newProxy(t)
	r := p.serve(t, impatient)
	// On a busy machine a WebSocket could win the race, so there is none to be had while UDP works.
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/tactus/ws") && !p.blockUDP.Load() {
			http.NotFound(w, request)
			return
		}
		r.ServeHTTP(w, request)
	}))
	t.Cleanup(front.Close)
	r.url = front.URL
	c := r.join(client.Options{})
	r.plays(c)
	if got := statsOf(c).Transport; got != "webtransport" {
		t.Fatalf("the game began on %s", got)
	}
	p.blockUDP.Store(true)
	playUntil(t, c, "WebSocket", func(rep *tactus.Replica) bool { return rep.Stats().Transport == "websocket" })
	r.plays(c)
	if r.Stats().Joins != 1 {
		t.Errorf("%d joins, so the player is not the same", r.Stats().Joins)
	}
}

func TestAChangeOfAddressKeepsThePlayer(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		p := newProxy(t)
		r := p.serve(t, rules).over(transport)
		c := r.join(client.Options{})
		r.plays(c)
		p.rebind()
		p.sever()
		before := statsOf(c).Snapshots
		playUntil(t, c, "more snapshots", func(rep *tactus.Replica) bool { return rep.Stats().Snapshots > before+30 })
		r.plays(c)
		// QUIC follows the new address without a new connection.
		if got := statsOf(c).Reconnects; r.Stats().Joins != 1 || (got == 0) != (transport == "webtransport") {
			t.Errorf("%d joins and %d reconnects", r.Stats().Joins, got)
		}
	})
}

func TestAClientThatHearsNothingIsDroppedAndOthersPlayOn(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		p := newProxy(t)
		r := p.serve(t, impatient).over(transport)
		deaf := r.join(client.Options{})
		r.url = "http://" + *p.target.Load()
		other := r.over("websocket").join(client.Options{})
		r.plays(deaf)
		id := read(deaf, (*tactus.Replica).PlayerID)
		p.deaf.Store(true)
		playUntil(t, other, "the deaf client to be dropped", func(*tactus.Replica) bool { return !r.hasConnected(id) })
		r.plays(other)
	})
}

func TestClientsFindARestartedServer(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		p := newProxy(t)
		old := p.serve(t, rules).over(transport)
		var missed atomic.Int32
		c := old.join(client.Options{Setup: func(r *tactus.Replica) { r.OnMissed(func() { missed.Add(1) }) }})
		old.plays(c)
		if err := old.stop(); err != nil {
			t.Fatal(err)
		}
		r := p.serve(t, rules)
		playUntil(t, c, "a new world", func(*tactus.Replica) bool { return missed.Load() == 1 })
		r.plays(c)
	})
}

func TestFiveHundredClientsReconnectAtOnce(t *testing.T) {
	const n = 500
	slow := tactus.Rules{Game: game, Open: rules.Open, Settings: tactus.Settings{Rate: 2, Timeout: patience, Heartbeat: 5 * time.Second}}
	p := newProxy(t)
	r := p.serve(t, slow)
	clients := make([]*client.Client, n)
	var work sync.WaitGroup
	// A first join is not retried, so these take turns. It is the reconnects that come all at once.
	turns := make(chan struct{}, 20)
	for i := range clients {
		turns <- struct{}{}
		dialler := *r
		dialler.transport = "websocket"
		if i < *stormOverUDP {
			dialler.transport = "webtransport"
		}
		work.Go(func() {
			defer func() { <-turns }()
			c, err := dialler.dial(client.Options{Zone: fmt.Sprint("zone ", i%25)})
			if err != nil {
				t.Error(err)
			}
			clients[i] = c
		})
	}
	work.Wait()
	if t.Failed() {
		return
	}
	// The server keeps a session only if it has heard from the client since the welcome. A round trip shows that it has.
	for _, c := range clients {
		playUntil(t, c, "a round trip", (*tactus.Replica).Synchronised)
	}
	// reconnect breaks the clients' connections, and waits until each of them plays on a new one.
	reconnect := func(what string, affected []*client.Client, fault func()) {
		before := make([]uint64, len(affected))
		for i, c := range affected {
			before[i] = statsOf(c).Reconnects
		}
		fault()
		for i, c := range affected {
			playUntil(t, c, what, func(rep *tactus.Replica) bool {
				return rep.Stats().Reconnects > before[i] && rep.Status() == tactus.Playing
			})
		}
	}

	onTCP := clients[*stormOverUDP:]
	reconnect("every session to be resumed", onTCP, p.sever)
	r.counts("the resumes", func(s server.Stats) bool { return s.Connected == n && int(s.Resumes) >= len(onTCP) })
	if joins := r.Stats().Joins; joins != n {
		t.Fatalf("%d joins, so some clients lost their players", joins)
	}

	reconnect("every client to find the new server", clients, func() {
		if err := r.stop(); err != nil {
			t.Fatal(err)
		}
		r = p.serve(t, slow)
	})
	r.counts("one player for each client", func(s server.Stats) bool { return s.Connected == n && s.Players == n })
	for _, c := range clients {
		work.Go(c.Close)
	}
	work.Wait()
}
