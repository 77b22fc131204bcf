package server

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/prefetch"
)

// An input is of no use before the next tick, and waking a goroutine for it costs more than the rest of a small game. So
// a zone reads the sockets of its steady clients itself, just before each tick.
const (
	// maxPolledInterval is the longest tick that a client's first request may have to wait for.
	maxPolledInterval = 40 * time.Millisecond
	// A client is steady once it has sent for steadyTicks, with no gap of silentTicks, and no request or message.
	steadyTicks = 30
	silentTicks = 4
	// Envelopes that wait together share the later stamp, which on Wi-Fi would add a frame to the input delay. So after two
	// have come in one tick, a client is read halfway between the ticks too, for jitterTicks.
	jitterTicks = 30
)

// A rhythm follows how one connection sends. Only its zone's goroutine touches it.
type rhythm struct {
	// socket is nil if the connection cannot be polled.
	socket transport.Pollable
	// receive is stored so that a poll allocates no closure.
	receive func(b []byte, waited time.Duration)

	steadySince, heardIn, jitterUntil clock.Tick
	isPolled                          bool
}

func newRhythm(c *connection) rhythm {
	socket, _ := c.conn.(transport.Pollable)
	return rhythm{socket: socket, receive: func(b []byte, waited time.Duration) { c.enqueue(realtime.Now().Add(-waited), b) }}
}

func (r *rhythm) isSteady(tick clock.Tick) bool {
	return tick-r.heardIn < silentTicks && tick-r.steadySince >= steadyTicks
}

// A poller has the connections that one zone reads.
type poller struct {
	polled []*seat
	// jittery are those of them that are to be read halfway to the next tick, and have not been yet.
	jittery []*seat
	// memory is what polling them uses, and sending to them.
	memory prefetch.Set
}

// heard notes an envelope. One that is urgent has the next ones wake the zone at once, as they did before the client was steady.
func (p *poller) heard(s *seat, tick clock.Tick, interval time.Duration, isUrgent bool) {
	r := &s.rhythm
	if r.socket == nil {
		return
	}
	wasSilent := r.heardIn == 0 || tick-r.heardIn >= silentTicks
	if isUrgent || wasSilent || interval > maxPolledInterval {
		r.steadySince = tick
	}
	if tick == r.heardIn {
		r.jitterUntil = tick + jitterTicks
	}
	r.heardIn = tick
	if r.isPolled || !r.isSteady(tick) {
		return
	}
	r.isPolled = r.socket.SetPolled(true)
	if r.isPolled {
		p.polled = append(p.polled, s)
		s.listMemory(&p.memory)
	} else {
		r.socket = nil
	}
}

// poll reads each connection, into the zone's inbox.
func (p *poller) poll() { p.pollEach(p.polled) }

// pollHalfway reads the jittery ones.
func (p *poller) pollHalfway() {
	p.pollEach(p.jittery)
	p.forgetJittery()
}

func (p *poller) forgetJittery() {
	clear(p.jittery)
	p.jittery = p.jittery[:0]
}

func (p *poller) pollEach(seats []*seat) {
	p.memory.Load()
	for _, s := range seats {
		s.rhythm.socket.Poll(s.rhythm.receive)
	}
}

// plan decides after a tick who is read until the next, and how often.
func (p *poller) plan(tick clock.Tick, interval time.Duration) {
	p.release(tick, interval)
	p.forgetJittery()
	for _, s := range p.polled {
		if tick <= s.rhythm.jitterUntil {
			p.jittery = append(p.jittery, s)
		}
	}
}

// release lets go of the connections that are no longer steady, which includes those that have ended.
func (p *poller) release(tick clock.Tick, interval time.Duration) {
	before := len(p.polled)
	p.polled = slices.DeleteFunc(p.polled, func(s *seat) bool {
		r := &s.rhythm
		r.isPolled = r.isSteady(tick) && interval <= maxPolledInterval
		if !r.isPolled {
			r.socket.SetPolled(false)
		}
		return !r.isPolled
	})
	if len(p.polled) == before {
		return
	}
	p.memory.Clear()
	for _, s := range p.polled {
		s.listMemory(&p.memory)
	}
}

func (s *seat) listMemory(set *prefetch.Set) {
	prefetch.Add(set, s)
	prefetch.Add(set, s.from)
	prefetch.Add(set, s.admitted)
	prefetch.AddClosure(set, s.rhythm.receive)
	s.rhythm.socket.ListMemory(set)
}
