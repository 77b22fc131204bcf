package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/host/transport"
)

// A stalled connection ends as one does whose client has stopped reading.
type stalled struct{ transport.Conn }

func (stalled) Kind() transport.Kind   { return transport.WebSocket }
func (stalled) Stats() transport.Stats { return transport.Stats{DroppedDatagrams: 7} }

func (stalled) Serve(func([]byte, bool)) error {
	return fmt.Errorf("%w: its queue is full", transport.ErrTooSlow)
}

func TestAStalledConnectionIsCountedWithItsDatagrams(t *testing.T) {
	s, err := New(tactus.Rules{Game: tactus.NewGame("idle"), Open: func(*tactus.Zone) tactus.Match { return nil }}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Shutdown(t.Context()) }()
	s.accept(httptest.NewRequest(http.MethodGet, "/", nil), stalled{})
	if got := s.Stats(); got.StalledConnections != 1 || got.DroppedDatagrams != 7 || got.Connections+got.Handshakes != 0 {
		t.Errorf("%+v", got)
	}
}
