package snapshot

import (
	"cmp"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Rates are in bytes a second.
const (
	startRate = 64_000
	leastRate = 8_000
	mostRate  = 64e6

	// period is how often the rate is reconsidered.
	period = 250 * time.Millisecond
	// Round trips that are queueDelay over the base show a queue, if they have risen by riseDelay in a period.
	queueDelay = 50 * time.Millisecond
	riseDelay  = 3 * time.Millisecond
	// baseWindow is for how long, at least, a short round trip counts as the base.
	baseWindow = 5 * time.Second
	// Two periods in which over lossShare of the bytes were lost show a queue that is full, or a link that has none.
	lossShare = 0.3

	// After a queue the rate is drainShare of what the link carried, and after loss or a busy socket it is easeShare of itself.
	drainShare = 0.7
	easeShare  = 0.85
	// The rate's growth in a period: until the first trouble, afterwards, and near what the link is known to carry.
	startGrowth = 1.2
	growth      = 1.06
	slowGrowth  = 1.005
	// That is forgotten once the rate has passed it by this factor.
	pastCapacity = 1.1
)

// A linkRate estimates how fast a client can be sent snapshots without their queueing on the way. It rises only while
// entities wait for it, and falls as soon as round trips lengthen, which is long before a queue overflows.
type linkRate struct {
	rate float64
	// capacity is what the link carried when it last queued, or zero.
	capacity float64
	troubled bool // it has had to fall at some time

	// bases are the least round trips of this window and the last, or zero.
	bases      [2]time.Duration
	windowFrom clock.Instant
	// holdUntil is when the last fall will show in the receipts.
	holdUntil clock.Instant

	now, before linkPeriod
	// delivered has the rates at which the last periods' bytes have arrived, newest first.
	delivered [4]float64
}

type linkPeriod struct {
	start, end      clock.Instant
	sent, delivered int
	lost            int
	leastRoundTrip  time.Duration // zero if none was measured
	// lag is the most by which the zone itself was late with a tick.
	lag time.Duration
	// limited says that something waited for the rate, and blocked that the socket was busy.
	limited, blocked bool
}

func newLinkRate(now clock.Instant) linkRate {
	return linkRate{rate: startRate, windowFrom: now, now: linkPeriod{start: now}}
}

// roundTrip takes that of a snapshot, less the time for which the client held its receipt.
func (l *linkRate) roundTrip(at clock.Instant, rtt time.Duration) {
	rtt = max(rtt, time.Microsecond)
	if at.Sub(l.windowFrom) >= baseWindow {
		l.bases = [2]time.Duration{0, l.bases[0]}
		l.windowFrom = at
	}
	l.bases[0] = least(l.bases[0], rtt)
	l.now.leastRoundTrip = least(l.now.leastRoundTrip, rtt)
}

// least takes zero for none.
func least(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

func (l *linkRate) hasBase() bool { return l.bases != [2]time.Duration{} }

// update is called in each tick, with how late that is.
func (l *linkRate) update(now clock.Instant, lag time.Duration) {
	l.now.lag = max(l.now.lag, lag)
	if now.Sub(l.now.start) < period {
		return
	}
	l.now.end = now
	copy(l.delivered[1:], l.delivered[:])
	l.delivered[0] = float64(l.now.delivered) / l.now.length().Seconds()
	if now >= l.holdUntil {
		l.decide(now)
	}
	l.rate = max(leastRate, min(l.rate, mostRate))
	l.before = l.now
	l.now = linkPeriod{start: now}
}

func (l *linkRate) decide(now clock.Instant) {
	p := &l.now
	base := least(l.bases[0], l.bases[1])
	queue := p.leastRoundTrip - base
	rise := p.leastRoundTrip - cmp.Or(l.before.leastRoundTrip, p.leastRoundTrip)
	tooLong := queueDelay
	if !p.limited {
		// A session that gets all that it needs has more to lose by a false alarm.
		tooLong *= 2
	}
	// A busy server is as late in sending a snapshot, and in reading its receipt, as with its ticks. That is no queue on
	// the link, and deferring entities would only make it busier.
	tooLong += 2 * max(p.lag, l.before.lag)
	// One slow period may be a stall, or a new route. A queue goes on growing. While the rate shoots up, one is enough.
	wasRising := l.before.leastRoundTrip > base+queueDelay/2 || p.limited && !l.troubled
	switch {
	case queue > tooLong && wasRising && rise > riseDelay:
		// What the period before had sent has taken the link that much longer than the period.
		carried := min(float64(l.before.sent)/(l.before.length()+rise).Seconds(), slices.Max(l.delivered[:]))
		// A retransmission can make that look far too low. If it is true, the next look will halve it again.
		l.capacity = max(carried, min(l.rate, float64(l.before.sent)/l.before.length().Seconds())/2)
		l.fall(now, drainShare*l.capacity)
	case p.blocked || p.isLossy() && l.before.isLossy():
		// A session that uses little of its rate is not the cause.
		if p.limited || float64(p.sent) > l.rate*p.length().Seconds()/2 {
			l.fall(now, easeShare*l.rate)
		}
	case p.limited && p.delivered > 0 && queue <= queueDelay:
		l.grow(queue)
	}
}

func (p *linkPeriod) length() time.Duration { return p.end.Sub(p.start) }

func (p *linkPeriod) isLossy() bool { return float64(p.lost) > lossShare*float64(p.lost+p.delivered) }

func (l *linkRate) fall(now clock.Instant, to float64) {
	l.rate = min(l.rate, to)
	l.troubled = true
	l.holdUntil = now.Add(l.now.leastRoundTrip + 2*period)
}

func (l *linkRate) grow(queue time.Duration) {
	if l.rate > pastCapacity*l.capacity {
		l.capacity = 0
	}
	switch {
	case !l.troubled && queue < queueDelay/2:
		l.rate *= startGrowth
	case l.capacity == 0 || l.rate < drainShare*l.capacity:
		l.rate *= growth
	default:
		l.rate *= slowGrowth
	}
}
