package linkmodel

import (
	"cmp"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

const (
	// defaultQueue is the longest wait for bandwidth on a link that sets none.
	defaultQueue = 250 * time.Millisecond
	// burstSlot is how long one packet of a loss burst lasts. Bursts are measured in time and not in packets, so a
	// sender that slows down does not make them longer.
	burstSlot = time.Second / 30
	// wanderSegment is the time between two turning points of the base delay.
	wanderSegment = 10 * time.Second
)

// A class of packet has its own draws, so that traffic of one class does not change what happens to another.
type class uint8

const (
	datagramClass class = iota
	segmentClass
	probeClass
	ackClass
	classes
)

// A network is what both directions share.
type network struct {
	linkspec.Link
	rand     hashRand
	origin   clock.Instant
	cutUntil clock.Instant
}

// A path is one direction of a network: it decides the fate of each packet.
type path struct {
	*network
	dir       Direction
	ownRand   hashRand
	busyUntil clock.Instant // when the bandwidth limit's queue will be empty

	// A packet's random numbers depend on its millisecond, its class, and how many of that class were sent before it in
	// that millisecond.
	milli int64
	count [classes]int64
}

// carry returns when a packet sent now arrives, and when a second copy does. Either may be [clock.Never].
func (p *path) carry(now clock.Instant, c class, size int) (first, second clock.Instant) {
	t := now.Sub(p.origin)
	random := p.packetRand(t, c)
	queued := p.enqueue(now, size)
	base := p.base(t)
	if queued == linkspec.Lost || base == linkspec.Lost || now < p.cutUntil || p.loses(t, random) ||
		p.episodeLeft(t, forOutage, p.Outage, p.OutageEvery) > 0 {
		return clock.Never, clock.Never
	}
	soonest := now.Add(queued + p.episodeLeft(t+queued, forStall, p.Stall, p.StallEvery) + base)
	first, second = soonest.Add(p.jitter(random)), clock.Never
	if random.float(forDuplicate) < p.Duplicate {
		second = first.Add(p.jitter(random.derive(forDuplicate)))
	}
	return first, second
}

// packetRand returns the generator for the next packet of a class that is sent at t.
func (p *path) packetRand(t time.Duration, c class) hashRand {
	if milli := t.Milliseconds(); milli != p.milli {
		p.milli = milli
		p.count = [classes]int64{}
	}
	p.count[c]++
	return p.ownRand.derive(forPacket).derive(p.milli).derive(p.count[c]*int64(classes) + int64(c))
}

// enqueue returns how long the bandwidth limit holds a packet, or Lost if its queue is full.
func (p *path) enqueue(now clock.Instant, size int) time.Duration {
	if p.Bandwidth == 0 {
		return 0
	}
	start := max(now, p.busyUntil)
	if start.Sub(now) > cmp.Or(p.Queue, defaultQueue) {
		return linkspec.Lost
	}
	p.busyUntil = start.Add(time.Duration(size) * time.Second / time.Duration(p.Bandwidth))
	return p.busyUntil.Sub(now)
}

// base returns the delay of a packet that meets no queue.
func (p *path) base(t time.Duration) time.Duration {
	delay := max(0, cmp.Or(byDirection(p.dir, p.Up, p.Down), p.RTT/2)+p.wander(t)/2)
	if p.Trace == nil {
		return delay
	}
	row := p.Trace.At(t)
	if recorded := byDirection(p.dir, row.Up, row.Down); recorded != linkspec.Lost {
		return delay + recorded
	}
	return linkspec.Lost
}

// jitter draws an extra delay from an exponential distribution.
func (p *path) jitter(random hashRand) time.Duration {
	if p.Jitter == 0 {
		return 0
	}
	return scale(p.Jitter, -math.Log(1-random.float(forJitter)))
}

// loses decides random loss. Bursts follow the Gilbert model: a two-state Markov chain over slots of time. Each slot
// either repeats the state of the one before or is drawn afresh, so looking back to the last fresh draw gives the state
// without storing any.
func (p *path) loses(t time.Duration, random hashRand) bool {
	loss := cmp.Or(byDirection(p.dir, p.UpLoss, p.DownLoss), p.Loss)
	memory := p.Burst * (1 - loss)
	if loss == 0 || memory <= 1 {
		return random.float(forLoss) < loss
	}
	// The phase keeps the edges of slots away from the ticks of a game that runs at the same rate.
	phase := scale(burstSlot, p.ownRand.float(forLoss))
	slots := p.ownRand.derive(forBurst)
	for slot := int64((t + phase) / burstSlot); ; slot-- {
		if d := slots.derive(slot); d.float(forBurst)*memory < 1 {
			return d.float(forLoss) < loss
		}
	}
}

// wander returns how far the round trip is from its base. It moves by a smoothstep between random levels, which are
// above and below the base in turn.
func (n *network) wander(t time.Duration) time.Duration {
	if n.Wander == 0 {
		return 0
	}
	d := n.rand.derive(forWander)
	t += scale(2*wanderSegment, d.float(-1))
	segment := int64(t / wanderSegment)
	x := float64(t%wanderSegment) / float64(wanderSegment)
	level := func(segment int64) float64 { return (float64(segment%2) - 0.5) * (1 + d.float(segment)) / 2 }
	from, to := level(segment), level(segment+1)
	return scale(n.Wander, from+(to-from)*x*x*(3-2*x))
}

// episodeLeft returns what remains of a stall or an outage at t. Each period holds one, at a random place.
func (n *network) episodeLeft(t time.Duration, purpose int64, length, period time.Duration) time.Duration {
	if length == 0 {
		return 0
	}
	into := t%period - scale(period-length, n.rand.derive(purpose).float(int64(t/period)))
	if into < 0 || into >= length {
		return 0
	}
	return length - into
}

func byDirection[T any](d Direction, up, down T) T {
	if d == Up {
		return up
	}
	return down
}
