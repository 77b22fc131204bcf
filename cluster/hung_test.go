package cluster

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// A hang takes the place of each write to NATS, and is told how long the client would wait for it.
type hang func(size int, wait time.Duration) (int, error)

// hangingDialer's connections work until they are given a hang.
type hangingDialer struct{ newest atomic.Pointer[hangingConn] }

type hangingConn struct {
	net.Conn
	hang atomic.Pointer[hang]
	wait atomic.Int64
}

func (d *hangingDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	c := &hangingConn{Conn: conn}
	d.newest.Store(c)
	return c, err
}

func (c *hangingConn) SetWriteDeadline(at time.Time) error {
	c.wait.Store(int64(time.Until(at)))
	return nil
}

func (c *hangingConn) Write(b []byte) (int, error) {
	if h := c.hang.Load(); h != nil {
		return (*h)(len(b), time.Duration(c.wait.Load()))
	}
	return c.Conn.Write(b)
}

func openHung(t *testing.T, h hang) *Store {
	d := new(hangingDialer)
	s, err := OpenStore(t.Context(), Options{NATS: natstest.Start(t), NATSOptions: []nats.Option{nats.SetCustomDialer(d)}, Logger: quiet})
	must(t, err)
	t.Cleanup(s.Close)
	d.newest.Load().hang.Store(&h)
	return s
}

func TestServerThatTakesNoBytesIsLeftWellWithinALease(t *testing.T) {
	t.Parallel()
	var waited atomic.Int64
	s := openHung(t, func(_ int, wait time.Duration) (int, error) {
		waited.Add(int64(wait))
		return 0, os.ErrDeadlineExceeded
	})
	must(t, s.bus.conn.Publish("anything", nil))
	await.Until(t, "the client has reconnected", func() bool { return s.bus.conn.Stats().Reconnects > 0 })
	if got := time.Duration(waited.Load()); got > defaultLease/2 {
		t.Errorf("the client would have waited %v", got)
	}
	must(t, s.Commit(t.Context(), put("k", "v", 0)))
}

func TestLongBatchEndsWithItsContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	s := openHung(t, func(size int, _ time.Duration) (int, error) {
		cancel()
		return size, nil
	})
	if err := s.confirm(ctx, make([]condition, 2*batchWindow)...); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestConnectionThatIsClosedForGoodIsLogged(t *testing.T) {
	t.Parallel()
	lines := make(logLines, 16)
	s, err := OpenStore(t.Context(), Options{NATS: natstest.Start(t), Logger: slog.New(slog.NewTextHandler(lines, nil))})
	must(t, err)
	defer s.Close()
	must(t, s.bus.conn.Publish(strings.Repeat("x", 5000), nil))
	await.Until(t, "the log says why", func() bool {
		select {
		case line := <-lines:
			return strings.Contains(line, "for good") && strings.Contains(line, "control line")
		default:
			return false
		}
	})
}
