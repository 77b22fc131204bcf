package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

func TestADegradedLinkDelaysAndStillCarriesGoodbyes(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		const rtt = 150 * time.Millisecond
		r := start(t, rules, server.Options{Degrade: func(r *http.Request) (netsim.Link, error) {
			d, _ := time.ParseDuration(r.URL.Query().Get("rtt"))
			return netsim.Link{RTT: d, Loss: 0.02}, nil
		}}).over(transport)
		plain := r.url
		r.url = plain + "?rtt=-1s"
		r.refused(client.Options{}, "failed", "RTT")

		r.url = plain + "?rtt=" + rtt.String()
		c, watcher := r.join(client.Options{}), r.peer().hello(nil)
		if err := c.WaitSynchronised(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := read(c, (*tactus.Replica).Stats).Clock.RTT; got < rtt {
			t.Errorf("a round trip of %v", got)
		}
		c.Close()
		r.counts("the client's goodbye", func(s server.Stats) bool { return s.Joins == 2 && s.Players == 1 && s.Drops == 0 })
		stopped := make(chan error, 1)
		go func() { stopped <- r.stop() }()
		watcher.toldGoodbye("shutdown", "shutting down")
		if err := receive(t, stopped); err != nil {
			t.Error(err)
		}
	})
}

type drift struct{ tactus.Match }

func (drift) Tick(z *tactus.Zone) {
	for _, ship := range ships.All(z) {
		ship.X += z.DT()
	}
}

// BenchmarkViewDelay reports a real client's view delay over a simulated one's, and the ticks run over those due.
func BenchmarkViewDelay(b *testing.B) {
	const span, rate = 6 * time.Second, 60
	link := netsim.Link{RTT: 90 * time.Millisecond, Jitter: 5 * time.Millisecond}
	moving := tactus.Rules{
		Game: game, Settings: tactus.Settings{Rate: rate}, Open: func(z *tactus.Zone) tactus.Match { return drift{rules.Open(z)} },
	}
	world, err := netsim.New(moving, netsim.Options{Seed: 1})
	if err != nil {
		b.Fatal(err)
	}
	simulated := map[string]*netsim.Client{
		"webtransport": world.Join("", link), "websocket": world.JoinWith("", link, netsim.ClientOptions{Transport: "websocket"}),
	}
	world.Run(span)
	for _, transport := range []string{"webtransport", "websocket"} {
		b.Run(transport, func(b *testing.B) {
			r := start(b, moving, server.Options{Degrade: func(*http.Request) (netsim.Link, error) { return link, nil }}).over(transport)
			c := r.join(client.Options{})
			tick := func() float64 { return float64(ask(r, "main", (*tactus.Zone).Tick)) }
			began, first := time.Now(), tick()
			playUntil(b, c, "the span to pass", func(*tactus.Replica) bool { return time.Since(began) > span })
			b.ReportMetric((tick()-first)/(time.Since(began).Seconds()*rate), "ticks/due")
			b.ReportMetric(float64(read(c, (*tactus.Replica).Stats).ViewDelay)/float64(simulated[transport].Stats().ViewDelay), "real/simulated")
		})
	}
}
