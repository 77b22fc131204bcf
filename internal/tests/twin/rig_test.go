package twin

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/linkmodel"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/linkspec"
)

const (
	ms = time.Millisecond
	// quantum is the step of the rig's clock. Its multiples are exact both as nanoseconds and as float milliseconds.
	quantum  = ms / 8
	dialTime = 100 * ms
	// origin is the client's clock at the server's time zero.
	origin = 1234 * ms
	// newRoom is the code of any room that the server makes.
	newRoom = "7KMXPT"
)

// A rig is one zone and one client on a link, in virtual time.
type rig struct {
	*recorder
	zone   *zone.Zone
	params linkspec.Link
	seed   uint64

	now, cutUntil clock.Instant
	conn          *conn
	conns         []*conn
	secrets       int

	// carries says what gets through on WebTransport. Nil is everything.
	carries func(up, reliable bool) bool
	// answer, if set, stands in for the server's driver. It reports whether it has dealt with a hello.
	answer    func(*conn, *wire.Hello) bool
	account   string
	dial      *replica.Dial // the one under way
	dialledAt clock.Instant
	hellos    []wire.Hello // all that have reached the server
}

// fin is the frame that stands for the end of a stream. No envelope starts with a zero.
const fin = "\x00"

// A conn is one connection, and the client's end of it.
type conn struct {
	rig      *rig
	link     *linkmodel.Conn
	route    protocol.Route
	admitted *zone.Connection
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
	_ = c.link.Up.SendReliable(c.rig.now, []byte(fin))
}

type serverEnd struct{ *conn }

func (c serverEnd) SendDatagram(b []byte) { c.link.Down.SendDatagram(c.rig.now, b) }
func (c serverEnd) SendReliable(b []byte) { _ = c.link.Down.SendReliable(c.rig.now, b) }
func (c serverEnd) Congested() bool       { return c.link.Down.Congested(c.rig.now) }
func (serverEnd) Close()                  {}

func newRig(rules tactus.Rules, cast *cast, params linkspec.Link, seed uint64) (*rig, error) {
	core, err := zone.RulesOf(rules)
	if err != nil {
		return nil, err
	}
	g := &rig{params: params, seed: seed}
	g.openZone(core, 7)
	g.recorder = &recorder{game: core.Game, cast: cast, local: clock.Instant(origin)}
	g.load(nil)
	return g, nil
}

// another returns a second client of the same zone, on a link like the first's. Step the two together.
func (g *rig) another(account string) *rig {
	other := &rig{zone: g.zone, params: g.params, seed: g.seed + 100, now: g.now, account: account}
	other.recorder = &recorder{game: g.game, cast: g.cast, wish: g.wish, loads: 100, local: g.local}
	other.load(nil)
	return other
}

// openZone takes the place of any zone that there was, whose connections then lead nowhere.
func (g *rig) openZone(rules *zone.Rules, epoch clock.Epoch) { g.openNamedZone(rules, epoch, "main") }

func (g *rig) openNamedZone(rules *zone.Rules, epoch clock.Epoch, name string) {
	for _, c := range g.conns {
		c.admitted = nil
	}
	g.zone = zone.New(rules, zone.Host{
		Name: name, Epoch: epoch, Start: g.now, Wall: 1_900_000_000_000,
		Secret: func() []byte {
			g.secrets++
			return fmt.Appendf(nil, "%016d", g.secrets)
		},
		Move: func(_ *zone.Player, to zone.Route) wire.Redirect {
			return wire.Redirect{Zone: to.Zone, Ticket: "ticket"}
		},
		Book:  func(b zone.Booking, done func(zone.Booked)) { done(zone.Booked{Zone: cmp.Or(b.To.Name, newRoom)}) },
		Posts: zone.NewPosts(func() {}),
	})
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
	if g.core.Deadline() <= g.local {
		g.call(func() { g.core.Poll(g.local) }, "poll")
		g.startDial()
	}
	if g.dial != nil && g.now >= g.dialledAt.Add(dialTime) {
		g.finishDial()
	}
}

func (g *rig) startDial() {
	dial, ok := g.core.Dial(g.local)
	if ok {
		g.dial = &dial
		g.dialledAt = g.now
		g.call(func() { g.note("dial", dial.URL, dial.WebSocket) }, "dialled")
	}
}

// finishDial fails while the link is cut, as a real dial does.
func (g *rig) finishDial() {
	dial := g.dial
	g.dial = nil
	if g.now < g.cutUntil {
		g.call(func() { g.core.Disconnected(g.local, nil, "no answer") }, "unreachable")
		return
	}
	c := g.connect(dial.WebSocket)
	g.call(func() { g.core.Connected(g.local, c, c.route, "token"+g.account) }, "connected", c.route.Transport, "token"+g.account)
	if !c.closed {
		g.conn = c
	}
}

func (g *rig) connect(webSocket bool) *conn {
	mode := linkmodel.Datagram
	route := protocol.Route{Transport: "webtransport"}
	if webSocket {
		mode = linkmodel.Stream
		route.Transport = "websocket"
	}
	c := &conn{rig: g, route: route, link: linkmodel.New(g.params, g.seed+uint64(len(g.conns)), mode, 0)}
	g.conns = append(g.conns, c)
	return c
}

func (g *rig) deliver(c *conn, d linkmodel.Delivery) {
	up := d.Direction == linkmodel.Up
	switch {
	case g.carries != nil && c.route.Transport == "webtransport" && !g.carries(up, d.Reliable):
	case !up && !c.closed:
		g.call(func() { g.core.Receive(g.local, c, d.Bytes) }, "receive", d.Bytes)
	case !up:
	case string(d.Bytes) == fin:
		if c.admitted != nil {
			g.zone.Disconnect(g.now, c.admitted, "the client closed the connection")
		}
	case !c.greeted:
		c.greeted = true
		g.greet(c, d.Bytes)
	case c.admitted != nil:
		g.zone.Receive(g.now, c.admitted, d.Bytes)
	}
	g.zone.Flush(g.now)
}

func (g *rig) greet(c *conn, b []byte) {
	hello, _ := protocol.ReadHello(b)
	g.hellos = append(g.hellos, *hello)
	if g.answer == nil || !g.answer(c, hello) {
		g.admit(c, hello)
	}
}

func (g *rig) admit(c *conn, hello *wire.Hello) {
	who := zone.Identity{Account: strings.TrimPrefix(hello.Token, "token"), Spectator: hello.Spectate || hello.Zone == protocol.RoomListZone}
	g.zone.Admit(g.now, serverEnd{c}, c.route, hello, who, func(admitted *zone.Connection) { c.admitted = admitted })
}

// close closes the client, and returns the hello of its last connection if it wants one.
func (g *rig) close() (last *wire.Hello) {
	g.call(func() {
		g.core.Close()
		if leave := g.core.TakeLeave(); leave != nil {
			g.note("reliable", leave.Hello())
			g.note("leave", leave.URL)
			last, _ = protocol.ReadHello(leave.Hello())
		}
	}, "close")
	return last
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
	g.call(func() {
		saved = g.core.Suspend()
		g.note("saved", saved)
	}, "suspend")
	g.load(saved)
}

// onServer runs the game's own code between two ticks.
func (g *rig) onServer(f func(*tactus.Zone)) {
	g.zone.Run(g.now, func() { f(handle.Cast[tactus.Zone](g.zone)) })
	g.zone.Flush(g.now)
}
