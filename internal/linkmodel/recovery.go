package linkmodel

import "github.com/tactus-netcode/tactus/clock"

// arrive hands a packet to the far end, which acknowledges it at once over the path back.
func (l *Lane) arrive(a arrival) {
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
	if at, _ := either(a.dir, c.Down, c.Up).path.carry(a.at, ackClass, 0); at != clock.Never {
		c.agenda.push(arrival{
			at: at, class: ackClass, dir: a.dir, number: a.number, sent: a.at, span: span{to: l.stream.received},
		})
	}
}

// acknowledge settles every packet that had arrived when ack left, and every lost one that a later packet has
// passed. A packet that was merely overtaken is never taken for lost, as if the sender had learnt how much the
// link reorders.
func (l *Lane) acknowledge(ack arrival) {
	l.stream.acked = max(l.stream.acked, ack.span.to)
	limiting, progress := l.window.limiting(), false
	kept := l.flight[:0]
	for i, p := range l.flight {
		if p.number > ack.number {
			kept = append(kept, l.flight[i:]...)
			break
		}
		if p.arrives > ack.sent && p.arrives != clock.Never {
			kept = append(kept, p)
			continue
		}
		l.retire(p)
		progress = true
		if p.number == ack.number {
			l.timer.sample(ack.at.Sub(p.sent))
		}
		if limiting && p.arrives != clock.Never {
			l.window.grow(p.number)
		}
	}
	l.flight = kept
	if !progress {
		return
	}
	l.timer.at = clock.Never
	l.timer.expiries = 0
	if len(l.flight) > 0 {
		l.timer.start(ack.at, l.conn.mode)
	}
	l.flush(ack.at)
}

// retire takes a packet out of the window, and queues its part of the stream again if it was lost.
func (l *Lane) retire(p packet) {
	l.window.inFlight -= p.size
	if p.arrives != clock.Never {
		return
	}
	l.window.shrink(p.number, l.newest)
	if p.span.size() > 0 {
		l.stream.lost.push(p.span)
	}
}

// expire sends a probe, whatever the window says, to draw an acknowledgement: the oldest unacknowledged part of
// the stream, or else what is waiting, or else an empty packet.
func (l *Lane) expire(now clock.Instant) {
	l.timer.at = clock.Never
	l.timer.expiries++
	if l.conn.mode == Stream && l.timer.expiries == 2 {
		l.window.shrink(l.newest, l.newest)
		l.window.size = minWindow
	}
	if p := l.headOfLine(); p != nil {
		// The probe takes over the duty to deliver these bytes, so that one loss is repaired once.
		resent := p.span
		p.span = span{}
		l.stats.Retransmitted++
		l.transmit(now, arrival{class: segmentClass, sent: now, span: resent})
		return
	}
	if l.waiting() {
		l.sendNext(now)
		return
	}
	l.transmit(now, arrival{class: probeClass})
}

// headOfLine returns the packet in flight that holds the earliest unacknowledged bytes of the stream, if any does.
func (l *Lane) headOfLine() (head *packet) {
	for i := range l.flight {
		if p := &l.flight[i]; p.span.to > l.stream.acked && (head == nil || p.span.from < head.span.from) {
			head = p
		}
	}
	return head
}
