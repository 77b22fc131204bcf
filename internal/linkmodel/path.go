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
	// burstSlot is how long one packet of a burst lasts. Bursts are spells of time, so a sender that slows down
	// does not draw them out.
	burstSlot = time.Second / 30
	// wanderLeg is the time between two turning points of the base delay.
	wanderLeg = 10 * time.Second
)

// A class of packet has its own draws, so that traffic of one class does not change the luck of another.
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
	dice     dice
	origin   clock.Instant
	cutUntil clock.Instant
}

// A path is one direction of a network: it decides the fate of each packet.
type path struct {
	*network
	dir       Direction
	own       dice
	busyUntil clock.Instant // when the bandwidth limit's queue will be empty

	// A packet's draws are named by its millisecond, its class and its place among those that share both.
	milli int64
	count [classes]int64
}

// carry returns when a packet sent now arrives, and when a second copy does. Either may be [clock.Never].
func (p *path) carry(now clock.Instant, c class, size int) (first, second clock.Instant) {
	t := now.Sub(p.origin)
	luck := p.luck(t, c)
	queued := p.enqueue(now, size)
	base := p.base(t)
	if queued == linkspec.Lost || base == linkspec.Lost || now < p.cutUntil || p.loses(t, luck) ||
		p.spellLeft(t, forOutage, p.Outage, p.OutageEvery) > 0 {
		return clock.Never, clock.Never
	}
	soonest := now.Add(queued + p.spellLeft(t+queued, forStall, p.Stall, p.StallEvery) + base)
	first, second = soonest.Add(p.jitter(luck)), clock.Never
	if luck.roll(forDuplicate) < p.Duplicate {
		second = first.Add(p.jitter(luck.pick(forDuplicate)))
	}
	return first, second
}

func (p *path) luck(t time.Duration, c class) dice {
	if milli := t.Milliseconds(); milli != p.milli {
		p.milli = milli
		p.count = [classes]int64{}
	}
	p.count[c]++
	return p.own.pick(forPacket).pick(p.milli).pick(p.count[c]*int64(classes) + int64(c))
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
	delay := max(0, cmp.Or(either(p.dir, p.Up, p.Down), p.RTT/2)+p.wander(t)/2)
	if p.Trace == nil {
		return delay
	}
	row := p.Trace.At(t)
	if recorded := either(p.dir, row.Up, row.Down); recorded != linkspec.Lost {
		return delay + recorded
	}
	return linkspec.Lost
}

func (p *path) jitter(luck dice) time.Duration {
	if p.Jitter == 0 {
		return 0
	}
	return scale(p.Jitter, -math.Log(1-luck.roll(forJitter)))
}

// loses decides random loss. Bursts follow a two-state Markov chain over slots, in which each slot either repeats
// the one before or is drawn afresh: looking back to the last fresh draw gives the state without keeping any.
func (p *path) loses(t time.Duration, luck dice) bool {
	loss := cmp.Or(either(p.dir, p.UpLoss, p.DownLoss), p.Loss)
	memory := p.Burst * (1 - loss)
	if loss == 0 || memory <= 1 {
		return luck.roll(forLoss) < loss
	}
	// The phase keeps the edges of slots away from the ticks of a game that runs at the same rate.
	phase := scale(burstSlot, p.own.roll(forLoss))
	slots := p.own.pick(forBurst)
	for slot := int64((t + phase) / burstSlot); ; slot-- {
		if d := slots.pick(slot); d.roll(forBurst)*memory < 1 {
			return d.roll(forLoss) < loss
		}
	}
}

// wander returns how far the round trip is from its base: it eases between random levels on alternate sides.
func (n *network) wander(t time.Duration) time.Duration {
	if n.Wander == 0 {
		return 0
	}
	d := n.dice.pick(forWander)
	t += scale(2*wanderLeg, d.roll(-1))
	leg, x := int64(t/wanderLeg), float64(t%wanderLeg)/float64(wanderLeg)
	level := func(leg int64) float64 { return (float64(leg%2) - 0.5) * (1 + d.roll(leg)) / 2 }
	from, to := level(leg), level(leg+1)
	return scale(n.Wander, from+(to-from)*x*x*(3-2*x))
}

// spellLeft returns what remains of a stall or an outage at t. Each period holds one, at a random place.
func (n *network) spellLeft(t time.Duration, purpose int64, length, period time.Duration) time.Duration {
	if length == 0 {
		return 0
	}
	into := t%period - scale(period-length, n.dice.pick(purpose).roll(int64(t/period)))
	if into < 0 || into >= length {
		return 0
	}
	return length - into
}

func either[T any](d Direction, up, down T) T {
	if d == Up {
		return up
	}
	return down
}
