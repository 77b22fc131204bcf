// Package degrade passes a server's end of a real connection through a modelled link, on the real clock.
package degrade

import (
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/linkmodel"
	"github.com/tactus-netcode/tactus/linkspec"
)

type conn struct {
	transport.Conn
	wake    chan struct{}
	account transport.Charger // nil if the inner connection has none

	mu      sync.Mutex
	link    *linkmodel.Conn
	frames  [2]int        // reliable ones still in the link, by direction
	wakesAt clock.Instant // when Serve's timer fires
	closeBy clock.Instant // Never until Close
}

// Wrap returns a connection whose packets cross a link that is valid, both ways. Nothing moves until Serve is
// called. Whichever end closes, the frames that it sent before still arrive, within [transport.CloseTimeout].
func Wrap(inner transport.Conn, link linkspec.Link) transport.Conn {
	mode := linkmodel.Datagram
	if inner.Kind() == transport.WebSocket {
		mode = linkmodel.Stream
	}
	account, _ := inner.(transport.Charger)
	return &conn{
		Conn: inner, account: account, wake: make(chan struct{}, 1), closeBy: clock.Never,
		link: linkmodel.New(link, rand.Uint64(), mode, realtime.Now()),
	}
}

func (c *conn) SendDatagram(b []byte) { c.send(linkmodel.Down, b, false) }
func (c *conn) SendReliable(b []byte) { c.send(linkmodel.Down, b, true) }

func (c *conn) send(way linkmodel.Direction, b []byte, reliable bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lane := c.link.Down
	if way == linkmodel.Up {
		lane = c.link.Up
	}
	if c.closeBy != clock.Never {
		return
	}
	if !reliable {
		dropped := lane.Stats().Dropped
		lane.SendDatagram(realtime.Now(), b)
		if lane.Stats().Dropped == dropped {
			c.charge(len(b), false)
		}
	} else if err := lane.SendReliable(realtime.Now(), b); err == nil {
		c.frames[way]++
		c.charge(len(b), true)
	} else {
		c.closeBy = realtime.Now()
	}
	if min(c.link.Deadline(), c.closeBy) < c.wakesAt {
		c.wakeServe()
	}
}

// charge counts what is on the link's stream against the server's bound. The link bounds other datagrams by itself.
func (c *conn) charge(bytes int, reliable bool) {
	if c.account != nil && (reliable || c.Kind() == transport.WebSocket) {
		c.account.Charge(bytes)
	}
}

// discard lets go of what is in the link, since a session may keep a connection that has ended.
func (c *conn) discard() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeBy = realtime.Now()
	c.link = linkmodel.New(linkspec.Link{}, 0, linkmodel.Stream, c.closeBy)
}

func (c *conn) wakeServe() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *conn) Congested() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link.Down.Congested(realtime.Now()) || c.Conn.Congested()
}

func (c *conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeBy = min(c.closeBy, realtime.Now().Add(transport.CloseTimeout))
	c.wakeServe()
}

func (c *conn) Serve(receive func(b []byte, reliable bool)) error {
	ended := make(chan error, 1)
	go func() { ended <- c.Conn.Serve(func(b []byte, reliable bool) { c.send(linkmodel.Up, b, reliable) }) }()
	timer := time.NewTimer(0)
	defer timer.Stop()
	defer c.discard()
	var cause error
	for leaveBy := clock.Never; ; {
		c.deliver(receive)

		c.mu.Lock()
		now := realtime.Now()
		frames := c.frames
		closeBy := c.closeBy
		next := min(c.link.Deadline(), closeBy, leaveBy)
		c.wakesAt = next
		c.mu.Unlock()

		switch closed := closeBy != clock.Never; {
		case cause != nil && (closed || errors.Is(cause, transport.ErrShed) || frames[linkmodel.Up] == 0 || now >= leaveBy):
			return cause
		case closed && (frames[linkmodel.Down] == 0 || now >= closeBy):
			c.Conn.Close()
			return <-ended
		}
		timer.Reset(realtime.Until(next))
		select {
		case cause = <-ended:
			leaveBy = realtime.Now().Add(transport.CloseTimeout)
		case <-timer.C:
		case <-c.wake:
		}
	}
}

// deliver hands on what has crossed the link. It holds no lock meanwhile, since receive may send.
func (c *conn) deliver(receive func(b []byte, reliable bool)) {
	for {
		c.mu.Lock()
		d, ok := c.link.Next(realtime.Now())
		if ok && d.Reliable {
			c.frames[d.Direction]--
		}
		if ok {
			c.charge(-len(d.Bytes), d.Reliable)
		}
		open := c.closeBy == clock.Never
		c.mu.Unlock()
		switch {
		case !ok:
			return
		case d.Direction == linkmodel.Down && d.Reliable:
			c.Conn.SendReliable(d.Bytes)
		case d.Direction == linkmodel.Down:
			c.Conn.SendDatagram(d.Bytes)
		case open:
			receive(d.Bytes, d.Reliable)
		}
	}
}
