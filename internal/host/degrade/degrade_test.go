package degrade

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A sink is a connection that counts what it is sent and charged.
type sink struct {
	transport.Conn
	kind          transport.Kind
	sent, charged atomic.Int64
	end           chan error
}

func (s *sink) Kind() transport.Kind           { return s.kind }
func (s *sink) SendReliable(b []byte)          { s.sent.Add(int64(len(b))) }
func (s *sink) SendDatagram(b []byte)          { s.sent.Add(int64(len(b))) }
func (s *sink) Charge(bytes int)               { s.charged.Add(int64(bytes)) }
func (s *sink) Serve(func([]byte, bool)) error { return <-s.end }

func TestWhatIsOnTheLinksStreamIsCharged(t *testing.T) {
	for kind, want := range map[transport.Kind]int64{transport.WebTransport: 5000, transport.WebSocket: 5100} {
		inner := &sink{kind: kind, end: make(chan error)}
		c := Wrap(inner, linkspec.Link{RTT: time.Millisecond})
		c.SendReliable(make([]byte, 5000))
		c.SendDatagram(make([]byte, 100))
		if got := inner.charged.Load(); got != want {
			t.Errorf("%s: charged %d bytes, want %d", kind, got, want)
		}
		ended := make(chan error)
		go func() { ended <- c.Serve(func([]byte, bool) {}) }()
		await.Until(t, "both have crossed", func() bool { return inner.sent.Load() == 5100 })
		if got := inner.charged.Load(); got != 0 {
			t.Errorf("%s: %d bytes are charged for an empty link", kind, got)
		}

		c.SendReliable(make([]byte, 8<<20))
		inner.end <- transport.ErrShed
		if err := <-ended; !errors.Is(err, transport.ErrShed) || c.(*conn).link.Down.Stats().Sent != 0 {
			t.Errorf("%s: ended with %v, or kept its link", kind, err)
		}
	}
}
