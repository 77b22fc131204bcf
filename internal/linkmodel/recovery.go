package linkmodel

import "github.com/tactus-netcode/tactus/clock"

// Loss recovery follows QUIC's (RFC 9002), simplified because the sender here knows each packet's fate. Every packet
// that arrives is acknowledged at once, and acknowledgements can be lost too. A lost packet is detected when a later
// one is acknowledged: the congestion window shrinks, and its part of the stream is sent again. Datagrams never are.
// If nothing is acknowledged in time, a timer with exponential back-off sends a probe. In [Stream] mode the second
// timeout in a row is TCP's retransmission timeout (RFC 6298), which collapses the window.

// onArrival hands a packet to the far end, which acknowledges it at once over the path back.
func (l *Lane) onArrival(a arrival) {
	c := l.conn
	if a.class == datagramClass {
		c.ready.push(Delivery{Direction: a.dir, Bytes: a.bytes, Sent: a.sent, At: a.at})
	}
	if a.class == segmentClass {
		l.stream.receive(a.span)
		for f, ok := l.stream.read(); ok; f, ok = l.stream.read() {
			c.ready.push(Delivery{Direction: a.dir, Bytes: f.bytes, Reliable: f.reliable, Sent: f.sent, At: a.at})
		}
	}
	// An acknowledgement waits in the bandwidth limit's queue, but is too small to add to it.
	back := byDirection(a.dir, c.Down, c.Up)
	at, _ := back.path.carry(a.at, ackClass, 0)
	if at != clock.Never {
		c.arrivals.push(arrival{
			at: at, class: ackClass, dir: a.dir, number: a.number, sent: a.at, span: span{to: l.stream.received},
		})
	}
}

// onAck handles an acknowledgement. Of the packets up to the one that it names, those that had arrived when it left are
// acknowledged, and those that were lost are declared so. One that is still on its way stays in flight, so reordering
// never causes a needless retransmission.
func (l *Lane) onAck(ack arrival) {
	l.stream.acked = max(l.stream.acked, ack.span.to)
	limiting := l.window.isLimiting()
	progress := false
	kept := l.inFlight[:0]
	for i, p := range l.inFlight {
		if p.number > ack.number {
			kept = append(kept, l.inFlight[i:]...)
			break
		}
		if p.arrives > ack.sent && p.arrives != clock.Never {
			kept = append(kept, p)
			continue
		}
		l.removeFromFlight(p)
		progress = true
		if p.number == ack.number {
			l.timer.sample(ack.at.Sub(p.sent))
		}
		if limiting && p.arrives != clock.Never {
			l.window.grow(p.number)
		}
	}
	l.inFlight = kept
	if !progress {
		return
	}
	l.timer.at = clock.Never
	l.timer.timeouts = 0
	if len(l.inFlight) > 0 {
		l.timer.start(ack.at, l.conn.mode)
	}
	l.flush(ack.at)
}

// removeFromFlight takes a packet out of the window, and queues its part of the stream again if it was lost.
func (l *Lane) removeFromFlight(p packet) {
	l.window.inFlight -= p.size
	if p.arrives != clock.Never {
		return
	}
	l.window.shrink(p.number, l.newest)
	if p.span.size() > 0 {
		l.stream.lost.push(p.span)
	}
}

// onTimeout sends a probe, even if the window is full, to get an acknowledgement. The probe is the oldest
// unacknowledged part of the stream, or else what is queued, or else an empty packet.
func (l *Lane) onTimeout(now clock.Instant) {
	l.timer.at = clock.Never
	l.timer.timeouts++
	if l.conn.mode == Stream && l.timer.timeouts == 2 {
		l.window.shrink(l.newest, l.newest)
		l.window.size = minWindow
	}
	if p := l.headOfLine(); p != nil {
		// The bytes move from the old packet to the probe, so that they are not resent again when it is declared lost.
		resent := p.span
		p.span = span{}
		l.stats.Retransmitted++
		l.transmit(now, arrival{class: segmentClass, sent: now, span: resent})
		return
	}
	if l.hasQueued() {
		l.sendNext(now)
		return
	}
	l.transmit(now, arrival{class: probeClass})
}

// headOfLine returns the packet in flight that holds the earliest unacknowledged bytes of the stream, if any does.
func (l *Lane) headOfLine() (head *packet) {
	for i := range l.inFlight {
		if p := &l.inFlight[i]; p.span.to > l.stream.acked && (head == nil || p.span.from < head.span.from) {
			head = p
		}
	}
	return head
}
