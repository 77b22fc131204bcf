package client

import (
	"testing"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/replica"
)

// A choked connection drops every datagram of more than one byte.
type choked struct {
	transport.Conn
	stats transport.Stats
}

func (c *choked) Stats() transport.Stats { return c.stats }

func (c *choked) SendDatagram(b []byte) {
	if len(b) > 1 {
		c.stats.DroppedDatagrams++
	}
}

func TestDroppedDatagramsAreCountedOverEveryConnection(t *testing.T) {
	core, _ := replica.New(replica.Options{}, 0)
	for range 2 {
		conn := &counted{Conn: new(choked), core: core}
		for _, size := range []int{2, 1, 2, 2, 1} {
			conn.SendDatagram(make([]byte, size))
		}
	}
	if got := core.Stats().DroppedDatagrams; got != 6 {
		t.Errorf("%d were counted, want 6", got)
	}
}
