package client_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// greeting serves both transports on loopback, and calls f with the hello of each connection.
func greeting(t *testing.T, f func(transport.Conn, *wire.Hello)) (url string) {
	accept := func(_ *http.Request, conn transport.Conn) {
		_ = conn.Serve(func(b []byte, _ bool) {
			hello, _ := protocol.ReadHello(b)
			f(conn, hello)
		})
	}
	s, err := transport.NewServer(transport.ServerOptions{Accept: accept, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	tcp, udp, err := transport.Listen("127.0.0.1:0", "")
	if err != nil {
		t.Fatal(err)
	}
	if err := s.StartUDP(udp, transport.UDPOptions{}); err != nil {
		t.Fatal(err)
	}
	web := &httptest.Server{Listener: tcp, Config: &http.Server{Handler: s}}
	web.Start()
	t.Cleanup(func() {
		s.Close()
		web.Close()
		_ = udp.Close()
	})
	return web.URL
}

func TestAJoinFallsBackFromAWebTransportThatIsNeverAnswered(t *testing.T) {
	t.Parallel()
	url := greeting(t, func(conn transport.Conn, _ *wire.Hello) {
		if conn.Kind() == transport.WebSocket {
			protocol.Refuse(conn, &wire.Goodbye{Code: protocol.CodeFull})
		}
	})
	if _, err := client.Dial(t.Context(), url, game, client.Options{}); codeOf(err) != tactus.CodeFull {
		t.Errorf("want the answer that only WebSocket gives, got %v", err)
	}
}
