package client

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/realtime"
	"github.com/tactus-netcode/tactus/internal/transport"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// connect makes one connection that the replica has asked for, and reads it to its end.
func (c *Client) connect(url string) {
	conn, token, err := c.dial(url)
	if err != nil {
		c.locked(func() { c.core.Disconnected(realtime.Now(), nil, err.Error()) })
		return
	}
	conn = c.capture.Wrap(conn, wire.FromClient)
	route := engine.Route{Transport: string(conn.Kind()), FellBack: conn.Stats().Fallback != nil}
	conn = &counted{Conn: conn, core: c.core}
	c.locked(func() { c.core.Connected(realtime.Now(), conn, route, token) })
	cause := conn.Serve(func(b []byte, _ bool) { c.receive(conn, b) })
	c.locked(func() { c.core.Disconnected(realtime.Now(), conn, cause.Error()) })
}

// A counted connection tells the replica, which alone sends on it, of the datagrams that it drops.
type counted struct {
	transport.Conn
	core    *engine.Replica
	dropped uint64
}

func (c *counted) SendDatagram(b []byte) {
	c.Conn.SendDatagram(b)
	dropped := c.Stats().DroppedDatagrams
	c.core.CountDroppedDatagrams(dropped - c.dropped)
	c.dropped = dropped
}

func (c *Client) dial(url string) (conn transport.Conn, token string, err error) {
	o := c.options
	if token = o.Token; o.TokenFunc != nil {
		if token, err = o.TokenFunc(c.life); err != nil {
			return nil, "", fmt.Errorf("get a token: %w", err)
		}
	}
	conn, err = transport.Dial(c.life, withQueryOf(c.url, url), transport.DialOptions{Transport: transport.Kind(o.Transport), TLS: o.TLS})
	return conn, token, err
}

// withQueryOf gives a URL that a server has named the query of the one that the game dialled.
func withQueryOf(dialled, named string) string {
	if _, query, ok := strings.Cut(dialled, "?"); ok && !strings.Contains(named, "?") {
		return named + "?" + query
	}
	return named
}
