package client

import (
	"context"
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// connect makes one connection that the replica has asked for, and reads it to its end.
func (c *Client) connect(dial replica.Dial) {
	var conn transport.Conn
	token, err := c.token()
	if err == nil {
		conn, err = c.dial(c.life, dial.URL, dial.WebSocket)
	}
	if err != nil {
		c.locked(func() { c.core.Disconnected(realtime.Now(), nil, err.Error()) })
		return
	}
	conn = c.capture.Wrap(conn, wire.FromClient)
	route := protocol.Route{Transport: string(conn.Kind()), FellBack: conn.Stats().Fallback != nil}
	conn = &counted{Conn: conn, core: c.core}
	c.locked(func() { c.core.Connected(realtime.Now(), conn, route, token) })
	cause := conn.Serve(func(b []byte, _ bool) { c.receive(conn, b) })
	c.locked(func() { c.core.Disconnected(realtime.Now(), conn, cause.Error()) })
}

// A counted connection tells the replica, which alone sends on it, of the datagrams that it drops.
type counted struct {
	transport.Conn
	core    *replica.Replica
	dropped uint64
}

func (c *counted) SendDatagram(b []byte) {
	c.Conn.SendDatagram(b)
	dropped := c.Stats().DroppedDatagrams
	c.core.CountDroppedDatagrams(dropped - c.dropped)
	c.dropped = dropped
}

func (c *Client) token() (string, error) {
	if c.options.TokenFunc == nil {
		return c.options.Token, nil
	}
	token, err := c.options.TokenFunc(c.life)
	if err != nil {
		return "", fmt.Errorf("get a token: %w", err)
	}
	return token, nil
}

func (c *Client) dial(ctx context.Context, url string, webSocket bool) (transport.Conn, error) {
	o := transport.DialOptions{Transport: transport.Kind(c.options.Transport), TLS: c.options.TLS}
	if webSocket {
		o.Transport = transport.WebSocket
	}
	return transport.Dial(ctx, withQueryOf(c.url, url), o)
}

// withQueryOf gives a URL that a server has named the query of the one that the game dialled.
func withQueryOf(dialled, named string) string {
	if _, query, ok := strings.Cut(dialled, "?"); ok && !strings.Contains(named, "?") {
		return named + "?" + query
	}
	return named
}
