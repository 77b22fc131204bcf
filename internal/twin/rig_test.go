package twin

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/link"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	ms = time.Millisecond
	// quantum is the step of the rig's clock. Its multiples are exact both as nanoseconds and as float milliseconds.
	quantum = ms / 8
	// origin is the client's clock at the server's time zero.
	origin = 1234 * ms
)

// A rig is one zone and one client on a link, in virtual time.
type rig struct {
	*recorder
	zone   *engine.Zone
	params link.Params
	seed   uint64

	now, cutUntil clock.Instant
	conn          *conn
	conns         []*conn
	secrets       int
}

// A conn is one connection, and the client's end of it.
type conn struct {
	rig      *rig
	link     *link.Conn
	admitted *engine.Link
	greeted  bool
	closed   bool
}

func (c *conn) SendDatagram(b []byte) {
	c.rig.note("datagram", b)
	c.link.Up.SendDatagram(c.rig.now, b)
}

func (c *conn) SendReliable(b []byte) {
	c.rig.note("reliable", b)
	_ = c.link.Up.SendReliable(c.rig.now, b)
}

func (c *conn) Congested() bool { return c.rig.congested }

func (c *conn) Close() {
	c.rig.note("close")
	c.closed = true
}

type serverEnd struct{ *conn }

func (c serverEnd) SendDatagram(b []byte) { c.link.Down.SendDatagram(c.rig.now, b) }
func (c serverEnd) SendReliable(b []byte) { _ = c.link.Down.SendReliable(c.rig.now, b) }
func (c serverEnd) Congested() bool       { return c.link.Down.Congested(c.rig.now) }
func (serverEnd) Close()                  {}

var route = engine.Route{Transport: "webtransport"}

func newRig(rules tactus.Rules, params link.Params, seed uint64) (*rig, error) {
	core, err := engine.RulesOf(rules)
	if err != nil {
		return nil, err
	}
	g := &rig{params: params, seed: seed}
	g.zone = engine.NewZone(core, engine.Host{
		Name: "main", Epoch: 7, Wall: 1_900_000_000_000,
		Secret: func() []byte {
			g.secrets++
			return fmt.Appendf(nil, "%016d", g.secrets)
		},
		Left: func(_ *engine.Player, to string, redirect func(wire.Redirect)) {
			if to != "" {
				redirect(wire.Redirect{Zone: to, Ticket: "ticket"})
			}
		},
	})
	g.recorder = &recorder{game: core.Game, local: clock.Instant(origin)}
	g.load(nil)
	return g, nil
}

// step lets one quantum pass for everything but frames.
func (g *rig) step() {
	g.now = g.now.Add(quantum)
	g.local = g.now.Add(origin)
	for g.zone.Step(g.now) {
		g.zone.Flush(g.now)
	}
	for _, c := range g.conns {
		for c.link.Deadline() <= g.now {
			d, ok := c.link.Next(g.now)
			if !ok {
				break
			}
			g.deliver(c, d)
		}
	}
	g.congested = g.conn != nil && g.conn.link.Up.Congested(g.now)
	if g.core.Deadline() > g.local {
		return
	}
	g.call(func() { g.core.Poll(g.local) }, "poll")
	if _, ok := g.core.Dial(g.local); ok {
		g.conn = &conn{rig: g, link: link.New(g.params, g.seed+uint64(len(g.conns)), link.Datagram, 0)}
		g.conn.link.Cut(g.now, max(0, g.cutUntil.Sub(g.now)))
		g.conns = append(g.conns, g.conn)
		g.call(func() { g.core.Connected(g.local, g.conn, route, "token") }, "connected")
	}
}

func (g *rig) deliver(c *conn, d link.Delivery) {
	switch {
	case d.Direction == link.Down && !c.closed:
		g.call(func() { g.core.Receive(g.local, c, d.Bytes) }, "receive", d.Bytes)
	case d.Direction == link.Down:
	case !c.greeted:
		hello, _ := engine.ReadHello(d.Bytes)
		c.greeted, c.admitted = true, g.zone.Admit(g.now, serverEnd{c}, route, hello, engine.Identity{})
	case c.admitted != nil:
		g.zone.Receive(g.now, c.admitted, d.Bytes)
	}
	g.zone.Flush(g.now)
}

func (g *rig) cut(d time.Duration) {
	g.cutUntil = g.now.Add(d)
	g.conn.link.Cut(g.now, d)
}

func (g *rig) drop() {
	g.call(func() { g.core.Disconnected(g.local, g.conn, "dropped") }, "disconnected")
}

func (g *rig) reload() {
	var saved []byte
	g.call(func() { saved = g.core.Suspend(); g.note("saved", saved) }, "suspend")
	g.load(saved)
}

// onServer runs the game's own code between two ticks.
func (g *rig) onServer(f func(*tactus.Zone)) {
	g.zone.Run(g.now, func() { f((*tactus.Zone)(g.zone)) })
	g.zone.Flush(g.now)
}
