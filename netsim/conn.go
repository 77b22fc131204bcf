package netsim

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/linkmodel"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// fin is the frame that stands for the end of a stream. No envelope starts with a zero.
const fin = "\x00"

// closeTimeout is how long a closed connection goes on trying to deliver its last frames.
const closeTimeout = 15 * time.Second

// A conn is one connection of a client.
type conn struct {
	client *Client
	link   *linkmodel.Conn
	route  protocol.Route

	greeted  bool
	zone     *zoneRunner
	admitted *zone.Connection

	clientClosed, serverClosed bool
	// At forgetAt the link stops carrying, and the client lets go of the connection.
	forgetAt  clock.Instant
	forgotten bool
}

// An end is one side's protocol.Conn. It is comparable, as the replica needs.
type end struct {
	*conn
	up bool
}

func (c *conn) clientEnd() end { return end{c, true} }
func (c *conn) serverEnd() end { return end{c, false} }

func (e end) side() (lane *linkmodel.Lane, closed *bool) {
	if e.up {
		return e.link.Up, &e.clientClosed
	}
	return e.link.Down, &e.serverClosed
}

func (e end) SendDatagram(b []byte) { e.send(b, false) }
func (e end) SendReliable(b []byte) { e.send(b, true) }

func (e end) send(b []byte, reliable bool) {
	w := e.client.w
	lane, closed := e.side()
	if *closed {
		return
	}
	if w.options.OnPacket != nil {
		w.options.OnPacket(Packet{Client: e.client, Up: e.up, Reliable: reliable, Bytes: b})
	}
	if reliable {
		if err := lane.SendReliable(w.now, b); err != nil {
			e.Close()
		}
		return
	}
	before := lane.Stats().Dropped
	lane.SendDatagram(w.now, b)
	if e.up {
		e.client.core.CountDroppedDatagrams(uint64(lane.Stats().Dropped - before))
	}
}

func (e end) Congested() bool {
	lane, _ := e.side()
	return lane.Congested(e.client.w.now)
}

func (e end) Close() {
	lane, closed := e.side()
	if *closed {
		return
	}
	*closed = true
	now := e.client.w.now
	// If even this does not fit, the peer finds out by its timeout.
	_ = lane.SendReliable(now, []byte(fin))
	e.forgetAt = min(e.forgetAt, now.Add(closeTimeout))
	if e.clientClosed && e.serverClosed {
		// Neither end reads any more.
		e.forgetAt = now
	}
	e.leaveZoneIfDone()
}

func (c *conn) forget() {
	c.forgotten = true
	c.leaveZoneIfDone()
}

// leaveZoneIfDone takes the connection off its zone's list once both sides are done with it. The list would otherwise
// keep its client in memory.
func (c *conn) leaveZoneIfDone() {
	if c.forgotten && c.serverClosed && c.zone != nil {
		c.zone.conns = slices.DeleteFunc(c.zone.conns, func(o *conn) bool { return o == c })
	}
}

// pump delivers what has arrived at either end.
func (c *conn) pump() {
	for {
		d, ok := c.link.Next(c.client.w.now)
		switch {
		case !ok:
			return
		case d.Direction == linkmodel.Up:
			c.toServer(d.Bytes)
		default:
			c.client.deliver(c, d.Bytes)
		}
	}
}

func (c *conn) toServer(b []byte) {
	w, z := c.client.w, c.zone
	at := w.now
	switch {
	case c.serverClosed:
	case string(b) == fin:
		c.serverEnd().Close()
		if z != nil {
			z.do(func() {
				if c.admitted != nil {
					z.core.Disconnect(w.now, c.admitted, "the client closed the connection")
				} else {
					z.core.Withdraw(c.serverEnd())
				}
			})
		}
	case !c.greeted:
		c.greeted = true
		w.greet(c, b)
	case z == nil:
	case c.admitted != nil && z.idle():
		z.core.Receive(at, c.admitted, b)
		z.core.Flush(at)
	default:
		kept := slices.Clone(b)
		z.do(func() {
			if c.admitted != nil {
				z.core.Receive(at, c.admitted, kept)
			}
		})
	}
}
