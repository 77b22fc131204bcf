package linkmodel

import (
	"errors"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

const (
	// MaxQueued is how many datagrams may wait behind the congestion window, as in quic-go. More are dropped.
	MaxQueued = 32
	// MaxBacklog is how many undelivered bytes one direction's stream may hold.
	MaxBacklog = 64 << 20
	// maxInFlight bounds the unacknowledged packets that a sender remembers. Past it the oldest is forgotten.
	maxInFlight = 2048
)

// ErrBacklog says that a stream holds [MaxBacklog] bytes, and that the frame was not sent.
var ErrBacklog = errors.New("link: the stream's backlog is over its limit of 64 MiB")

// A Lane is one direction of a [Conn].
type Lane struct {
	conn   *Conn
	path   path
	window congestionWindow
	timer  retransmitTimer
	stream stream
	stats  Stats

	datagrams  fifo[queued]
	streamNext bool     // the two channels take turns when both wait
	inFlight   []packet // unacknowledged, by number
	newest     uint64   // the number of the last packet sent
}

type queued struct {
	since clock.Instant
	bytes []byte
}

type packet struct {
	number        uint64
	size          int
	sent, arrives clock.Instant // arrives is clock.Never for a lost packet
	span          span          // the part of the stream that it carries, if any
}

// SendDatagram sends a copy of b, which may be lost, repeated or overtaken. In [Stream] mode it is a frame on the
// stream instead, and is dropped only if the backlog is full.
func (l *Lane) SendDatagram(now clock.Instant, b []byte) {
	now = l.conn.advance(now)
	switch {
	case l.conn.mode == Stream:
		err := l.write(now, b, false)
		if err == nil {
			return
		}
	case l.datagrams.len() < MaxQueued:
		l.datagrams.push(queued{now, l.conn.pool.clone(b)})
		l.flush(now)
		return
	}
	l.stats.Dropped++
	l.conn.observe(Fate{Direction: l.path.dir, Sent: now, Delay: linkspec.Lost})
}

// SendReliable sends a copy of b as one frame on the stream. Its only error is [ErrBacklog].
func (l *Lane) SendReliable(now clock.Instant, b []byte) error {
	now = l.conn.advance(now)
	return l.write(now, b, true)
}

// Congested reports whether earlier data still waits behind the congestion window.
func (l *Lane) Congested(now clock.Instant) bool {
	l.conn.advance(now)
	return l.hasQueued()
}

// Stats returns the counts so far.
func (l *Lane) Stats() Stats { return l.stats }

func (l *Lane) write(now clock.Instant, b []byte, reliable bool) error {
	if l.stream.written-l.stream.received+int64(len(b)) > MaxBacklog {
		return ErrBacklog
	}
	l.stream.write(frame{sent: now, bytes: l.conn.pool.clone(b), reliable: reliable})
	l.flush(now)
	return nil
}

func (l *Lane) hasQueued() bool { return l.datagrams.len() > 0 || l.stream.hasQueued() }

func (l *Lane) flush(now clock.Instant) {
	for l.hasQueued() && l.maySend() {
		l.sendNext(now)
	}
}

func (l *Lane) maySend() bool {
	if l.path.Trace != nil {
		// A recording already holds whatever queueing there was, so only the bound on memory applies.
		return l.datagrams.len() > 0 || len(l.inFlight) < maxInFlight/2
	}
	// TCP's first timeout only sends a probe. After the second, it sends nothing new until it gets an acknowledgement.
	return l.window.open() && (l.conn.mode == Datagram || l.timer.timeouts < 2)
}

func (l *Lane) sendNext(now clock.Instant) {
	if l.datagrams.len() > 0 && (!l.streamNext || !l.stream.hasQueued()) {
		d := l.datagrams.pop()
		l.transmit(now, arrival{class: datagramClass, sent: d.since, bytes: d.bytes})
		l.streamNext = true
		return
	}
	segment, again := l.stream.segment()
	if again {
		l.stats.Retransmitted++
	}
	l.transmit(now, arrival{class: segmentClass, sent: now, span: segment})
	l.streamNext = false
}

// transmit puts one packet on the wire.
func (l *Lane) transmit(now clock.Instant, a arrival) {
	c := l.conn
	payload := len(a.bytes) + a.span.size()
	first, second := l.path.carry(now, a.class, packetHeader+payload)
	l.track(now, packet{size: packetHeader + payload, sent: now, arrives: first, span: a.span})
	a.at = first
	a.dir = l.path.dir
	a.number = l.newest
	if a.class != probeClass {
		l.record(a, payload, second != clock.Never)
	}
	if first == clock.Never {
		c.pool.release(a.bytes)
		return
	}
	c.arrivals.push(a)
	if second != clock.Never && a.class == datagramClass {
		a.at = second
		a.bytes = c.pool.clone(a.bytes)
		c.arrivals.push(a)
	}
}

// record counts a packet that has left, and reports its fate to the observer.
func (l *Lane) record(a arrival, payload int, duplicated bool) {
	fate := Fate{Direction: a.dir, Sent: a.sent, Delay: a.at.Sub(a.sent), Segment: a.class == segmentClass}
	l.stats.Sent++
	l.stats.Bytes += int64(payload)
	if a.at == clock.Never {
		fate.Delay = linkspec.Lost
		l.stats.Lost++
	}
	if duplicated {
		l.stats.Duplicated++
	}
	l.conn.observe(fate)
}

// track numbers a packet, counts it against the window and starts the retransmission timer.
func (l *Lane) track(now clock.Instant, p packet) {
	if len(l.inFlight) == maxInFlight {
		l.removeFromFlight(l.inFlight[0])
		l.inFlight = slices.Delete(l.inFlight, 0, 1)
	}
	l.newest++
	p.number = l.newest
	l.inFlight = append(l.inFlight, p)
	l.window.inFlight += p.size
	// QUIC times its newest packet, and TCP its oldest.
	if l.conn.mode == Datagram || l.timer.at == clock.Never {
		l.timer.start(now, l.conn.mode)
	}
}
