package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A serverClock is what a client knows of the server's time, from anchors and from the answers to its pings.
type serverClock struct {
	schedule  clock.Schedule
	estimator clock.Estimator
	anchored  clock.Tick // the newest anchor's, or zero

	// The server's calendar read wall at the network time wallAt.
	wall   clock.WallMillis
	wallAt clock.NetworkTime

	lastPing uint32
	pings    [32]sentPing // by ID, wrapping round
}

type sentPing struct {
	id uint32
	at clock.Instant
}

func timeOf(a *wire.Anchor) clock.NetworkTime { return wire.JoinTime(a.NetworkTimeMs, a.NetworkTimeNs) }

// serverLagOf returns how long after its tick's time an anchor was sent.
func serverLagOf(a *wire.Anchor) time.Duration { return protocol.FromMillis(a.ServerLagMs) }

// anchor takes a tick and its time, unless a later one has come first.
func (c *serverClock) anchor(now clock.Instant, a *wire.Anchor) (isNewest bool) {
	if a.ServerTickID <= c.anchored {
		return false
	}
	c.anchored = a.ServerTickID
	if a.HasServerTime {
		c.wall = a.ServerTime.Millis()
		c.wallAt = wire.JoinTime(a.NetworkTimeMs, 0)
	}
	c.estimator.Anchor(timeOf(a).Add(serverLagOf(a)), now)
	return true
}

// serverTime returns the estimate of network time, or [order.NoClock].
func (c *serverClock) serverTime(now clock.Instant) clock.NetworkTime {
	if t, _, ok := c.estimator.Now(now); ok {
		return t
	}
	return order.NoClock
}

// ping returns a ping that is about to leave.
func (c *serverClock) ping(now clock.Instant) wire.Ping {
	c.lastPing = c.lastPing%(FirstToolPing-1) + 1
	*c.slot(c.lastPing) = sentPing{id: c.lastPing, at: now}
	ping := wire.Ping{PingID: c.lastPing, ClockOffsetUs: c.estimator.Stats().Offset.Microseconds()}
	c.estimator.Pinged(now)
	return ping
}

// pong takes the first answer to a ping of the client's own.
func (c *serverClock) pong(now clock.Instant, p *wire.Pong) {
	sent := c.slot(p.PingID)
	if sent.id != p.PingID || sent.id == 0 {
		return
	}
	c.estimator.Exchange(clock.Exchange{
		Sent:     sent.at,
		Received: wire.JoinTime(p.ReceivedAtNetworkTimeMs, p.ReceivedAtNetworkTimeNs),
		Held:     time.Duration(p.HeldUs) * time.Microsecond,
		Arrived:  now,
	})
	*sent = sentPing{}
}

func (c *serverClock) slot(id uint32) *sentPing { return &c.pings[id%uint32(len(c.pings))] }
