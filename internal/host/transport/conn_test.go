//go:build !js

package transport

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/coder/websocket"

	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func noise(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(b)
	return b
}

func TestBothChannelsCarryBothWays(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		client, server := pair(t, s)
		if client.Kind() != s.kind || server.Kind() != s.kind || client.Stats().Fallback != nil {
			t.Fatalf("got %s and %s, %+v", client.Kind(), server.Kind(), client.Stats())
		}
		for from, to := range map[Conn]inbox{client: serve(server), server: serve(client)} {
			sizes := []int{1, 0, wholeWrite, wholeWrite + 1, MaxClientFrame, 7}
			for _, size := range sizes {
				b := noise(size)
				from.SendReliable(b)
				clear(b)
			}
			for _, size := range sizes {
				if got := within(t, to.messages); !got.reliable || !bytes.Equal(got.bytes, noise(size)) {
					t.Fatalf("frame of %d bytes came as %d, reliable %t", size, len(got.bytes), got.reliable)
				}
			}
			from.SendDatagram(noise(wire.MaxDatagram))
			if got := within(t, to.messages); got.reliable != (s.kind == WebSocket) || !bytes.Equal(got.bytes, noise(wire.MaxDatagram)) {
				t.Fatalf("datagram came as %d bytes, reliable %t", len(got.bytes), got.reliable)
			}
		}
	})
}

func TestCloseDeliversWhatIsQueued(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		client, server := pair(t, s)
		// Bytes that the closing end never reads must not turn its close into a reset.
		client.SendReliable(noise(1000))
		server.SendReliable(noise(1 << 20))
		server.SendReliable([]byte("goodbye"))
		server.Close()
		server.SendReliable([]byte("too late"))
		in := serve(client)
		if err := within(t, in.ended); !errors.Is(err, ErrPeerClosed) || len(in.messages) != 2 {
			t.Fatalf("ended with %v after %d frames", err, len(in.messages))
		}
		if !bytes.Equal((<-in.messages).bytes, noise(1<<20)) || string((<-in.messages).bytes) != "goodbye" {
			t.Error("the frames changed")
		}
	})
}

func TestEachEndIsToldWhoClosed(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		client, server := pair(t, s)
		clientIn, serverIn := serve(client), serve(server)
		client.SendReliable([]byte("goodbye"))
		client.Close()
		if got := within(t, serverIn.messages); string(got.bytes) != "goodbye" {
			t.Errorf("got %q", got.bytes)
		}
		if closer, other := within(t, clientIn.ended), within(t, serverIn.ended); !errors.Is(closer, ErrClosed) || !errors.Is(other, ErrPeerClosed) {
			t.Errorf("the closer heard %v, the other %v", closer, other)
		}
	})
}

func TestClosingTheServerDeliversLastFrames(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		r := newRig(t, s)
		in := serve(r.dial(t, r.url, s.kind))
		within(t, r.accepted).SendReliable(noise(200 << 10))
		r.Close()
		if err := within(t, in.ended); !errors.Is(err, ErrPeerClosed) || len(in.messages) != 1 {
			t.Errorf("ended with %v after %d frames", err, len(in.messages))
		}
	})
}

func TestPeerThatStopsReadingIsCongestedThenTooSlow(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		_, server := pair(t, s)
		in := serve(server)
		if server.Congested() {
			t.Error("congested before sending")
		}
		server.SendReliable(make([]byte, 16<<20))
		await.Until(t, "congested", server.Congested)
		if len(in.ended) > 0 {
			t.Fatalf("a bootstrap ended it: %v", <-in.ended)
		}
		server.SendReliable(make([]byte, wire.MaxServerFrame))
		if err := within(t, in.ended); !errors.Is(err, ErrTooSlow) {
			t.Errorf("ended with %v", err)
		}
	})
}

func TestOversizeFramesEndTheConnection(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		client, server := pair(t, s)
		switch c := client.(type) {
		case *clientWS:
			_ = c.ws.Write(context.Background(), websocket.MessageBinary, make([]byte, MaxClientFrame+1))
		case *wtConn:
			_, _ = c.stream.Write([]byte{0xff, 0xff, 0xff, 0xff})
		}
		in := serve(server)
		if err := within(t, in.ended); !errors.Is(err, ErrTooLarge) || len(in.messages) > 0 {
			t.Errorf("receiving one ended with %v after %d frames", err, len(in.messages))
		}

		client, _ = pair(t, s)
		client.SendReliable(make([]byte, MaxClientFrame+1))
		if err := within(t, serve(client).ended); !errors.Is(err, ErrTooLarge) {
			t.Errorf("sending one ended with %v", err)
		}
	})
}

func TestOversizeDatagramIsDroppedAndCounted(t *testing.T) {
	client, server := pair(t, setup{kind: WebTransport})
	client.SendDatagram(make([]byte, wire.MaxDatagram+1))
	client.SendDatagram([]byte("next"))
	if got := within(t, serve(server).messages); string(got.bytes) != "next" || client.Stats().DroppedDatagrams != 1 {
		t.Errorf("got %d bytes, %+v", len(got.bytes), client.Stats())
	}
}

func TestCongestionIsSeenBeforeDatagramsPileUp(t *testing.T) {
	path := new(relay)
	client, server := pair(t, setup{kind: WebTransport, relay: path})
	in := serve(client)
	serve(server)
	conn := server.(*wtConn)
	// This is how it is during a ride's pause. Before that, the datagrams wait where they are counted.
	conn.acks.spare = nil
	path.set(true)
	window := int(conn.quic.ConnectionStats().CongestionWindow)
	// Past the window, but by so little that quic-go's own queue holds the rest.
	for range window/wire.MaxDatagram + 16 {
		server.SendDatagram(make([]byte, wire.MaxDatagram))
		await.Until(t, "handed over", func() bool { return conn.datagrams.size() == 0 })
	}
	await.Until(t, "congested", server.Congested)

	for range 200 {
		server.SendDatagram(make([]byte, wire.MaxDatagram))
	}
	if server.Stats().DroppedDatagrams < 100 {
		t.Errorf("a flood was queued: %+v", server.Stats())
	}

	path.set(false)
	await.Until(t, "clear again", func() bool { return !server.Congested() })
	server.SendReliable([]byte("fresh"))
	for string(within(t, in.messages).bytes) != "fresh" {
		continue
	}
}

func TestKernelHoldsFewStaleSnapshots(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the bound is Linux's")
	}
	client, server := pair(t, setup{kind: WebSocket})
	serve(server)
	out, sent := server.(*serverWS).out, 0
	for ; out.size() == 0; sent += 200 {
		server.SendDatagram(make([]byte, 200))
	}
	// The peer's receive buffer is all that should have filled. The send buffer would add megabytes.
	if sent > 512<<10 {
		t.Errorf("%d bytes were taken for a peer that reads nothing", sent)
	}
	go func() { _ = client.Serve(func([]byte, bool) {}) }()
	await.Until(t, "drained", func() bool { return out.size() == 0 && !server.Congested() })
}

// exchange returns a function that sends one message each way, as a tick does.
func exchange(t testing.TB, s setup) func() {
	client, server := pair(t, s)
	answered, input, snapshot := make(chan struct{}), make([]byte, 30), make([]byte, 200)
	go func() { _ = client.Serve(func([]byte, bool) { client.SendDatagram(input) }) }()
	go func() { _ = server.Serve(func([]byte, bool) { answered <- struct{}{} }) }()
	return func() {
		server.Congested()
		server.SendDatagram(snapshot)
		<-answered
	}
}

func TestWebSocketTickAllocatesNothing(t *testing.T) {
	if allocations := testing.AllocsPerRun(500, exchange(t, setup{kind: WebSocket})); allocations > 0 {
		t.Errorf("%v allocations for a message each way", allocations)
	}
}

func BenchmarkExchange(b *testing.B) {
	for name, s := range map[string]setup{
		"webtransport": {kind: WebTransport},
		"ws":           {kind: WebSocket},
		"wss":          {kind: WebSocket, secure: true},
	} {
		b.Run(name, func(b *testing.B) {
			tick := exchange(b, s)
			b.ReportAllocs()
			for b.Loop() {
				tick()
			}
		})
	}
}
