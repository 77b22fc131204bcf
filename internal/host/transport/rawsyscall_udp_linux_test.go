package transport

import (
	"net"
	"testing"
	"time"

	"golang.org/x/net/ipv4"
)

func TestRawSyscallUDPAnswersEachSenderInEitherFamily(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			listen := func() *net.UDPConn {
				conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(host)})
				if err != nil {
					t.Skip(err)
				}
				t.Cleanup(func() { _ = conn.Close() })
				_ = conn.SetDeadline(time.Now().Add(time.Minute))
				return conn
			}
			server := rawSyscallPacketConn(listen()).(*rawSyscallUDP)
			for _, peer := range []*net.UDPConn{listen(), listen()} {
				_, _ = peer.WriteTo([]byte("ping"), server.LocalAddr())
				batch := []ipv4.Message{{Buffers: [][]byte{make([]byte, 16)}}, {Buffers: [][]byte{make([]byte, 16)}}}
				n, err := server.ReadBatch(batch, 0)
				if m := batch[0]; n != 1 || string(m.Buffers[0][:m.N]) != "ping" || m.Addr.String() != peer.LocalAddr().String() {
					t.Fatalf("read %d, %v: %+v", n, err, m)
				}
				if !server.trySend([]byte("pong"), nil, batch[0].Addr.(*net.UDPAddr)) {
					t.Fatal(server.outErr)
				}
				answer := make([]byte, 16)
				if n, err := peer.Read(answer); string(answer[:n]) != "pong" {
					t.Fatalf("got %q, %v", answer[:n], err)
				}
			}
		})
	}
}
