package netsim

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/linkmodel"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A Path is the network of one client, across all of its connections.
type Path struct {
	client   *Client
	params   linkspec.Link
	seed     uint64
	cutUntil clock.Instant
	watchers []func(Transit)
}

// A Transit is what the network does with one packet: a datagram, or a segment of the stream.
type Transit struct {
	// Up is towards the server.
	Up bool
	// Sent is on the clock of [World.Elapsed].
	Sent time.Duration
	// Delay is one way, or [Lost]. A datagram's includes its wait behind the congestion window.
	Delay time.Duration
}

// Watch adds a function that is told each packet's fate as it leaves. It must not change the world.
func (p *Path) Watch(f func(Transit)) { p.watchers = append(p.watchers, f) }

func (p *Path) observe(f linkmodel.Fate) {
	p.client.meter.packet(f)
	for _, watch := range p.watchers {
		watch(Transit{Up: f.Direction == linkmodel.Up, Sent: f.Sent.Sub(0), Delay: f.Delay})
	}
}

// Cut loses every packet, both ways, for a while. It replaces an earlier cut.
func (p *Path) Cut(d time.Duration) {
	now := p.client.w.now
	p.cutUntil = now.Add(d)
	for _, c := range p.client.conns {
		c.link.Cut(now, d)
	}
}

// Heal ends a cut.
func (p *Path) Heal() { p.Cut(0) }

// Set changes the link from now on. It panics if the link is not valid.
func (p *Path) Set(l Link) {
	if err := l.Validate(); err != nil {
		panic(fmt.Errorf("netsim: %w", err))
	}
	p.params = l
	for _, c := range p.client.conns {
		c.link.Set(p.client.w.now, p.params)
	}
}

// Reset breaks the connection at the client's end, as a change of network does. The server is not told.
func (p *Path) Reset() {
	c := p.client
	if conn := c.conn; conn != nil && !conn.clientClosed {
		conn.clientClosed = true
		conn.forgetAt = c.w.now
		c.core.Disconnected(c.local(), conn.clientEnd(), "the connection was reset")
	}
}

// connect gives every connection the same seed and origin, so that they meet the same stalls and outages.
func (p *Path) connect(mode linkmodel.Mode) *linkmodel.Conn {
	now := p.client.w.now
	c := linkmodel.New(p.params, p.seed, mode, 0)
	c.Cut(now, max(0, p.cutUntil.Sub(now)))
	c.Observe = p.observe
	return c
}
