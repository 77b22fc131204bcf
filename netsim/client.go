package netsim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/linkmodel"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/stats"
)

// nonceStream keeps the clients' IDs apart from the world's other random numbers, so that a reload changes none of those.
const nonceStream = 0xc11e47

// A Client is one simulated player. Once it has closed and its last packets are through, the world lets go of it. A test
// that still holds it can go on reading it.
type Client struct {
	// Link is the client's network, for a test to cut or change.
	Link *Path

	w        *World
	number   int // in the order of joining
	account  string
	game     *game.Game // of the release at which it joined
	options  ClientOptions
	core     *replica.Replica
	nonces   *rand.PCG // one for each load
	onInput  []*inputCallback
	onFrame  []func(*tactus.Replica)
	drawing  bool // the functions of onFrame are running
	finished bool // it has closed, and draws no more
	machine  machine
	meter    meter

	conn  *conn               // the newest
	conns []*conn             // the current one, and closed ones that may still deliver
	held  order.Queue[func()] // what has arrived while the client was stalled
}

// An inputCallback is kept by the client, so that it can be added again to the replica that a reload makes.
type inputCallback struct {
	run    func()
	remove func() // from the current replica
}

// Join adds a client, which starts joining the default zone. The account may be empty, for a guest.
func (w *World) Join(account string, l Link) *Client { return w.JoinWith(account, l, ClientOptions{}) }

// JoinWith is Join with options. It panics if the link or the options are not valid.
func (w *World) JoinWith(account string, l Link, o ClientOptions) *Client {
	if err := cmp.Or(l.Validate(), o.Validate()); err != nil {
		panic(fmt.Errorf("netsim: %w", err))
	}
	w.joined++
	c := &Client{w: w, number: w.joined, account: account, game: w.rules.Game, options: o, machine: newMachine(w.now, w.rand, o)}
	c.Link = &Path{client: c, params: l, seed: w.rand.Uint64()}
	c.nonces = rand.NewPCG(c.Link.seed, nonceStream)
	c.meter.from = w.now.Add(warmUp)
	c.meter.kinds = make([]kindBytes, len(c.game.Kinds()))
	c.load(nil)
	w.addClient(c)
	return c
}

func (c *Client) load(saved []byte) {
	o := c.options
	// The wish has been checked, and the saved bytes are the replica's own, so neither can be refused.
	c.core, _ = replica.New(replica.Options{
		Game: c.game, Wish: o.wish(), Saved: saved, View: o.View, Lead: o.Lead, Seed: c.Link.seed,
		Nonce: c.nonces.Uint64(),
	}, c.local())
	c.finished = false
	c.meter.watch(c)
	if o.Setup != nil {
		o.Setup(c.Replica())
	}
	for _, callback := range c.onInput {
		callback.remove = c.core.OnInput(callback.run)
	}
}

// Replica returns the client's copy of its zone, as its last frame left it. A reload replaces it.
func (c *Client) Replica() *tactus.Replica { return handle.Cast[tactus.Replica](c.core) }

// Stats returns the client's own readings. [Client.Report] has the truth.
func (c *Client) Stats() stats.Client { return c.core.Stats() }

// OnInput adds a function that runs in each frame, just before inputs are sampled: the place to set them. It is
// [tactus.Replica.OnInput], but outlasts a [Client.Reload].
func (c *Client) OnInput(f func(*tactus.Replica)) (remove func()) {
	callback := &inputCallback{run: func() { f(c.Replica()) }}
	callback.remove = c.core.OnInput(callback.run)
	c.onInput = append(c.onInput, callback)
	return func() {
		callback.remove()
		c.onInput = slices.DeleteFunc(c.onInput, func(o *inputCallback) bool { return o == callback })
	}
}

// OnFrame adds a function that runs at the end of each frame: the place to look at the view. An input that it sets
// waits for the next frame. A client that closes other than by its own choice gets one last frame, with the last state.
func (c *Client) OnFrame(f func(*tactus.Replica)) { c.onFrame = append(c.onFrame, f) }

// Reload starts the client afresh, as a page reload does, with only what a browser would have kept of its session.
func (c *Client) Reload() {
	c.core.Dispatch(c.local())
	saved := c.core.Suspend()
	c.held = order.Queue[func()]{}
	c.load(saved)
	c.w.addClient(c)
}

// Close leaves the zone for good, also between two connections.
func (c *Client) Close() {
	c.core.Close()
	c.finished = true
	leave := c.core.TakeLeave()
	if leave != nil {
		last := c.connect()
		last.forgetAt = c.w.now.Add(replica.LeaveTimeout)
		last.clientEnd().SendReliable(leave.Hello())
	}
	c.core.Dispatch(c.local())
	c.forgetIfDone()
}

// local returns the time on the client's own clock.
func (c *Client) local() clock.Instant { return c.machine.localAt(c.w.now) }

// due returns when the client, or one of its connections, next has something to do.
func (c *Client) due() clock.Instant {
	at := clock.Never
	for _, conn := range c.conns {
		at = min(at, conn.link.Deadline(), conn.forgetAt)
	}
	if c.isIdleForGood() {
		return at
	}
	own := min(c.machine.frameAt(), c.timerAt())
	if c.held.Len() > 0 {
		own = c.w.now
	}
	return min(at, max(own, c.machine.stalledUntil))
}

func (c *Client) timerAt() clock.Instant { return c.machine.timerAt(c.w.now, c.core.Deadline()) }

// isIdleForGood reports whether the client has closed, and has nothing left to tell the game.
func (c *Client) isIdleForGood() bool { return c.finished && c.held.Len() == 0 && !c.core.Pending() }

func (c *Client) forgetIfDone() {
	if c.isIdleForGood() && len(c.conns) == 0 {
		c.w.removeClient(c)
	}
}

func (c *Client) act() {
	c.runConnections()
	if c.w.now >= c.machine.stalledUntil {
		c.runReplica()
	}
	c.forgetIfDone()
}

// runConnections delivers packets, which goes on while the client is stalled.
func (c *Client) runConnections() {
	for _, conn := range c.conns {
		conn.pump()
	}
	for _, conn := range c.conns {
		if conn.forgetAt <= c.w.now {
			conn.forget()
		}
	}
	c.conns = slices.DeleteFunc(c.conns, func(o *conn) bool { return o.forgotten })
}

func (c *Client) runReplica() {
	for c.held.Len() > 0 {
		c.held.Pop()()
	}
	if c.timerAt() <= c.w.now {
		c.machine.timerFiredAt = c.w.now
		c.core.Poll(c.local())
		_, wantsDial := c.core.Dial(c.local())
		if wantsDial {
			c.dial()
		}
	}
	switch {
	case c.core.Ended() != nil:
		c.core.Dispatch(c.local())
		if !c.finished {
			c.finished = true
			c.draw()
		}
	case c.machine.frameAt() <= c.w.now:
		c.machine.nextFrame++
		c.core.Frame(c.local())
		c.meter.frame(c)
		c.draw()
	case c.core.Pending():
		c.core.Dispatch(c.local())
	}
}

func (c *Client) draw() {
	c.drawing = true
	for _, f := range c.onFrame {
		f(c.Replica())
	}
	c.drawing = false
}

func (c *Client) dial() {
	c.conn = c.connect()
	c.core.Connected(c.local(), c.conn.clientEnd(), c.conn.route, c.account)
}

func (c *Client) connect() *conn {
	mode := linkmodel.Datagram
	route := protocol.Route{Transport: "webtransport"}
	if c.options.Transport == "websocket" {
		mode = linkmodel.Stream
		route.Transport = "websocket"
	}
	made := &conn{client: c, link: c.Link.connect(mode), route: route, forgetAt: clock.Never}
	c.conns = append(c.conns, made)
	return made
}

func (c *Client) deliver(from *conn, b []byte) {
	if c.w.now < c.machine.stalledUntil || c.held.Len() > 0 {
		kept := slices.Clone(b)
		c.held.Push(func() { c.receive(from, kept) })
	} else {
		c.receive(from, b)
	}
}

func (c *Client) receive(from *conn, b []byte) {
	if string(b) == fin {
		c.core.Disconnected(c.local(), from.clientEnd(), "the server closed the connection")
	} else {
		c.core.Receive(c.local(), from.clientEnd(), b)
	}
}
