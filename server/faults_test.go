package server_test

import (
	"flag"
	"fmt"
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
	c := r.join(client.Options{})
	// On a busy machine the WebSocket may win the race.
	for statsOf(c).Transport != "webtransport" {
		c = r.join(client.Options{Saved: c.Suspend()})
	}
	r.plays(c)
	p.blockUDP.Store(true)
	playUntil(t, c, "WebSocket", func(rep *tactus.Replica) bool { return rep.Stats().Transport == "websocket" })
	if r.plays(c); r.Stats().Joins != 1 {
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
		deaf := r.join(client.Options{GiveUpAfter: time.Millisecond})
		r.url = "http://" + *p.target.Load()
		other := r.over("websocket").join(client.Options{})
		r.plays(deaf)
		p.deaf.Store(true)
		playUntil(t, other, "the deaf client to be dropped", func(*tactus.Replica) bool { return r.Stats().Drops > 0 })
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
		if dialler.transport = "websocket"; i < *stormOverUDP {
			dialler.transport = "webtransport"
		}
		work.Go(func() {
			defer func() { <-turns }()
			var err error
			if clients[i], err = dialler.dial(client.Options{Zone: fmt.Sprint("zone ", i%25)}); err != nil {
				t.Error(err)
			}
		})
	}
	if work.Wait(); t.Failed() {
		return
	}
	allPlay := func(what string, joins, resumes int) {
		r.counts(what, func(s server.Stats) bool {
			return s.Connected == n && int(s.Joins) == joins && int(s.Resumes) >= resumes
		})
		for _, c := range clients {
			playUntil(t, c, what, func(rep *tactus.Replica) bool { return rep.Status() == tactus.Playing })
		}
	}
	// Only a client that has answered its welcome is known to be able to return.
	r.counts("a snapshot each", func(s server.Stats) bool { return s.Snapshots >= 2*n })
	for _, c := range clients {
		playUntil(t, c, "a snapshot", func(rep *tactus.Replica) bool { return rep.Stats().Snapshots > 0 })
	}
	p.sever()
	allPlay("every session to be resumed", n, n-*stormOverUDP)

	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	r = p.serve(t, slow)
	allPlay("every client to find the new server", n, 0)
	for _, c := range clients {
		work.Go(c.Close)
	}
	work.Wait()
}
