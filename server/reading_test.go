package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/server"
)

// connectWithoutReading returns a peer whose connection is never served, so what is sent to it backs up. An ordinary
// peer would take in one whole frame, however large.
func (r *rig) connectWithoutReading() *peer {
	r.t.Helper()
	conn, err := transport.Dial(r.t.Context(), r.url, transport.DialOptions{Transport: transport.Kind(r.transport)})
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		conn.Close()
		_ = conn.Serve(func([]byte, bool) {})
	})
	return &peer{Conn: conn, rig: r}
}

func TestAPlayerPlaysOnBesideAClientThatStopsReading(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		bulky := tactus.Rules{Game: game, Settings: tactus.Settings{Timeout: time.Hour}, Open: func(z *tactus.Zone) tactus.Match {
			// These 2 MB are more than the kernel's buffers or a QUIC stream's window take.
			for range 2000 {
				ships.Spawn(z, Ship{From: strings.Repeat("x", 1000)})
			}
			return rules.Open(z)
		}}
		r := start(t, bulky, server.Options{}).over(transport)
		other := r.join(client.Options{})
		r.plays(other)

		r.connectWithoutReading().hello(nil)
		r.counts("the second join", func(s server.Stats) bool { return s.Joins == 2 })
		before := statsOf(other).Snapshots
		r.plays(other)
		playUntil(t, other, "more snapshots", func(rep *tactus.Replica) bool { return rep.Stats().Snapshots > before+10 })
		// A zone that waited for the socket would have gone on only once that connection was cut.
		if s := r.Stats(); s.Connected != 2 || s.Drops != 0 {
			t.Errorf("the game went on with %d connected, after %d drops", s.Connected, s.Drops)
		}
	})
}

func TestASilentClientIsDroppedAndToldWhy(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, impatient, server.Options{}).over(transport)
		r.peer().hello(nil).toldGoodbye("timeout", "2s")
		r.counts("its connection to go", func(s server.Stats) bool { return s.Drops == 1 && s.Connections == 0 })
	})
}
