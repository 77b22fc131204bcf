package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/server"
)

func TestTheServerShedsWhoeverHasTheMostQueued(t *testing.T) {
	t.Parallel()
	type Page struct {
		Text string `tactus:"len=60000"`
	}
	const limit, hoarders = 6 << 20, 4
	library := tactus.NewGame("library")
	borrow := tactus.NewRequest[struct{}, Page](library, "borrow")
	// A busy machine takes many seconds to pack the pages. Only the limit on queues may cost anyone a connection.
	settings := tactus.Settings{Timeout: 2 * time.Minute}
	r := start(t, tactus.Rules{Game: library, Settings: settings, Open: func(z *tactus.Zone) tactus.Match {
		borrow.Handle(z, func(*tactus.Player, struct{}) (Page, error) { return Page{strings.Repeat("x", 60_000)}, nil })
		return tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })(z)
	}}, server.Options{Limits: server.Limits{QueuedBytes: limit}}).over("websocket")
	reader, err := client.Dial(t.Context(), r.url, library, client.Options{Transport: "websocket"})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()

	// Each asks for more than its own outbox takes, and acknowledges nothing.
	for range hoarders {
		p := r.peer().hello(nil)
		out := wire.ClientEnvelope{Epoch: p.welcomed().Epoch}
		for i := range clock.MessageSequence(200) {
			out.Messages = append(out.Messages, wire.Message{MessageSequence: i + 1})
		}
		p.SendReliable(out.Append(nil))
	}
	// Four megabytes fit once.
	r.counts("all but one to be shed", func(st server.Stats) bool {
		return st.ShedClients >= hoarders-1 && st.Players <= 2 && st.QueuedBytes <= limit
	})

	var page Page
	reader.Do(func(rep *tactus.Replica) { borrow.Send(rep, struct{}{}, func(got Page, _ error) { page = got }) })
	playUntil(t, reader, "a page", func(*tactus.Replica) bool { return len(page.Text) == 60_000 })
	if n := read(reader, func(rep *tactus.Replica) uint64 { return rep.Stats().Reconnects }); n != 0 {
		t.Errorf("the client that reads had to reconnect %d times", n)
	}
	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	r.counts("nothing to be queued", func(st server.Stats) bool { return st.QueuedBytes == 0 })
}
