//go:build !js

package transport

import (
	"runtime"
	"testing"

	"github.com/tactus-netcode/tactus/internal/tests/await"
)

// Without riding, each second datagram has an acknowledgement of its own, so there are half as many packets again.
func TestAcknowledgementsRideOnDatagrams(t *testing.T) {
	// On a second core, a packet is now and then made before it can be offered its acknowledgement.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const exchanges = 400
	client, server := pair(t, setup{kind: WebTransport})
	toClient, toServer := serve(client), serve(server)
	before := server.(*wtConn).quic.ConnectionStats()
	for range exchanges {
		client.SendDatagram([]byte("input"))
		within(t, toServer.messages)
		server.SendDatagram([]byte("snapshot"))
		within(t, toClient.messages)
	}
	after := server.(*wtConn).quic.ConnectionStats()
	sent, received := after.PacketsSent-before.PacketsSent, after.PacketsReceived-before.PacketsReceived
	if most := uint64(exchanges * 5 / 4); sent > most || received > most {
		t.Errorf("%d datagrams each way took %d packets down and %d up", exchanges, sent, received)
	}
}

func TestDatagramsGoOnWhileFlowControlHoldsUpTheRide(t *testing.T) {
	client, server := pair(t, setup{kind: WebTransport})
	in := serve(client)
	serve(server)
	// To the client this is now the start of a stream of WebTransport for a session that it does not have, which it leaves unread.
	spare := server.(*wtConn).acks.spare
	_ = spare.TryWriteAll([]byte{0x40, 0x54, 0x3c})
	for size := 1 << 20; size > 0; size /= 2 {
		_ = spare.TryWriteAll(make([]byte, size)) // it takes each that the stream has credit for
	}
	await.Until(t, "datagrams arrive after the first", func() bool {
		server.SendDatagram([]byte("snapshot"))
		return len(in.messages) >= 5
	})
}
