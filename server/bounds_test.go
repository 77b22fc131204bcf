package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/transport"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/server"
)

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

func TestAClientThatAcknowledgesWithoutReadingIsClosedAndCounted(t *testing.T) {
	t.Parallel()
	type page struct {
		Text string `tactus:"len=60000"`
	}
	wordy := tactus.NewGame("wordy")
	pages := tactus.NewMessage[page](wordy, "page", tactus.MessageOptions{})
	r := start(t, tactus.Rules{
		Game: wordy, Settings: tactus.Settings{Rate: 240, Timeout: time.Hour},
		Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil }),
	}, server.Options{}).over("websocket")
	deaf := r.peer().hello(nil)
	ack := wire.ClientEnvelope{Epoch: deaf.welcomed().Epoch, HasMessageAck: true}
	const perRound, size, kernelBuffers = 60, 60_000, 24 << 20
	for round := uint64(1); r.Stats().StalledConnections == 0; round++ {
		if round*perRound*size > transport.MaxQueued+kernelBuffers {
			t.Fatalf("%d bytes have been sent to a client that reads none", r.Stats().BytesOut)
		}
		before := r.Stats().BytesOut
		ask(r, "main", func(z *tactus.Zone) bool {
			for p := range z.Players() {
				for range perRound {
					_ = pages.SendTo(p, page{strings.Repeat("x", size)})
				}
			}
			return true
		})
		r.counts("the messages", func(s server.Stats) bool { return s.BytesOut >= before+perRound*size || s.StalledConnections > 0 })
		ack.MessageAck.DeliveredMessageSequence = clock.MessageSequence(round * perRound)
		deaf.SendReliable(ack.Append(nil))
		r.counts("its acknowledgement", func(s server.Stats) bool { return s.PacketsIn == round || s.StalledConnections > 0 })
	}
}
