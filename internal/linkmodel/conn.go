// Package linkmodel models one connection over a bad network: delay, loss, a congestion window, and a reliable stream
// that retransmits and blocks. It reads no clock, so the simulator drives it in virtual time and the server by the
// real clock.
//
// A driver sends on [Conn.Up] and [Conn.Down], calls [Conn.Next] until it returns false, and comes back by
// [Conn.Deadline].
package linkmodel

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A Mode is the kind of transport modelled.
type Mode uint8

const (
	// Datagram is like QUIC: datagrams and one stream share a congestion window.
	Datagram Mode = iota
	// Stream is like WebSocket over TCP: everything goes on the stream.
	Stream
)

// A Direction is the way that a packet travels.
type Direction uint8

const (
	// Up is from the client to the server.
	Up Direction = iota
	// Down is from the server to the client.
	Down
)

// A Delivery is a datagram, or a whole frame of the stream, that has reached the far end.
type Delivery struct {
	Direction Direction
	// Bytes is valid until the next call of [Conn.Next].
	Bytes []byte
	// Reliable says that it was given to SendReliable.
	Reliable bool
	// Sent is when it was handed over, and At when it arrived.
	Sent, At clock.Instant
}

// A Fate is what becomes of one datagram or one segment of the stream.
type Fate struct {
	Direction Direction
	Sent      clock.Instant
	// Delay is one way, or [linkspec.Lost]. A datagram's includes its wait behind the congestion window.
	Delay   time.Duration
	Segment bool
}

// Stats counts one direction's datagrams and stream segments.
type Stats struct {
	// Sent counts those put on the wire, and Bytes their payload. Lost, Duplicated and Retransmitted are among them.
	Sent, Bytes, Lost, Duplicated, Retransmitted int64
	// Dropped counts datagrams that never reached the wire, because the sender's queue was full.
	Dropped int64
}

// A Conn is one connection. It is not safe for concurrent use. A time earlier than one already given is taken as
// that one.
type Conn struct {
	Up, Down *Lane
	// Observe, if set, is told each packet's fate as it leaves. It must not call the Conn.
	Observe func(Fate)

	mode          Mode
	network       network
	now           clock.Instant
	arrivals      arrivalQueue
	ready         fifo[Delivery]
	pool          pool
	lastDelivered []byte // goes back to the pool at the next call of Next
}

// New returns an established connection. Its params must be valid. The link's history starts at origin: that is
// time 0 of a trace, and of the wander, stalls, outages and bursts that the seed decides.
func New(params linkspec.Link, seed uint64, mode Mode, origin clock.Instant) *Conn {
	c := &Conn{mode: mode, now: origin}
	c.network = network{Link: params, rand: hashRand(seed).derive(0), origin: origin, cutUntil: origin}
	c.Up = c.newLane(Up)
	c.Down = c.newLane(Down)
	return c
}

func (c *Conn) newLane(dir Direction) *Lane {
	n := &c.network
	return &Lane{
		conn:   c,
		path:   path{network: n, dir: dir, ownRand: n.rand.derive(forDirection).derive(int64(dir)), busyUntil: n.origin},
		window: newWindow(),
		timer:  retransmitTimer{at: clock.Never, smoothedRTT: max(n.RTT, n.Up+n.Down) + initialRTTMargin},
	}
}

// Next advances to now and returns the earliest delivery not yet taken.
func (c *Conn) Next(now clock.Instant) (Delivery, bool) {
	c.pool.release(c.lastDelivered)
	c.lastDelivered = nil
	c.advance(now)
	if c.ready.len() == 0 {
		return Delivery{}, false
	}
	d := c.ready.pop()
	c.lastDelivered = d.Bytes
	return d, true
}

// Deadline returns when to call Next again, or [clock.Never]. Nothing is delivered before it; there may be nothing
// at it either, since acknowledgements and timers have deadlines too. Any other call may bring it forward.
func (c *Conn) Deadline() clock.Instant {
	if c.ready.len() > 0 {
		return c.ready.front().At
	}
	return min(c.arrivals.next(), c.Up.timer.at, c.Down.timer.at)
}

// Set changes the link for packets sent from now on. Its params must be valid.
func (c *Conn) Set(now clock.Instant, params linkspec.Link) {
	now = c.advance(now)
	c.network.Link = params
	c.Up.flush(now)
	c.Down.flush(now)
}

// Cut loses every packet sent, either way, for the next d. It replaces any earlier cut.
func (c *Conn) Cut(now clock.Instant, d time.Duration) {
	now = c.advance(now)
	c.network.cutUntil = now.Add(d)
}

// Heal ends a cut.
func (c *Conn) Heal(now clock.Instant) { c.Cut(now, 0) }

// advance handles the arrivals and timeouts that are due by now, each at its own time, so that the result does not
// depend on how often a driver calls. It returns the connection's time.
func (c *Conn) advance(now clock.Instant) clock.Instant {
	c.now = max(c.now, now)
	for {
		switch at := min(c.arrivals.next(), c.Up.timer.at, c.Down.timer.at); {
		case at > c.now || at == clock.Never:
			return c.now
		case at == c.arrivals.next():
			a := c.arrivals.pop()
			lane := byDirection(a.dir, c.Up, c.Down)
			if a.class == ackClass {
				lane.onAck(a)
			} else {
				lane.onArrival(a)
			}
		case at == c.Up.timer.at:
			c.Up.onTimeout(at)
		default:
			c.Down.onTimeout(at)
		}
	}
}

func (c *Conn) observe(f Fate) {
	if c.Observe != nil {
		c.Observe(f)
	}
}
