package netsim

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/replica"
)

// A keyMeter measures the time from a key to the screen. It presses none: it follows each input from the moment that
// the game read its keys, and takes it to carry every key that fell since the reading before.
//
// The client's own render clock stands in for another player's, so the figure needs no second client.
type keyMeter struct {
	own, other keyDelay

	// from is when keys start to count.
	from clock.Instant
	// setWhileDrawing says that the game last set its input after a frame's sampling, and so a frame before the next.
	setWhileDrawing bool
	readAt          [maxUnsettled]clock.Instant // by sequence, wrapping round
	// unpredicted inputs wait for their delay. unseen ones have run on the server, and wait for the render clock.
	unpredicted, unseen order.Queue[timedInput]
}

// A timedInput is when the keys of an input were read, and the tick that it counts in.
type timedInput struct {
	readAt clock.Instant
	tick   clock.Tick
}

func (k *keyMeter) inputSet(whileDrawing bool) { k.setWhileDrawing = whileDrawing }

// sampled notes a new input for a tick.
func (k *keyMeter) sampled(now, lastFrameAt clock.Instant, sequence clock.InputSequence, tick clock.Tick) {
	readAt := now
	if k.setWhileDrawing {
		readAt = lastFrameAt
	}
	k.readAt[sequence%maxUnsettled] = readAt
	if readAt > k.from && k.unpredicted.Len() < maxUnsettled {
		k.unpredicted.Push(timedInput{readAt: readAt, tick: tick})
	}
}

// predicted notes a frame that draws the player's entity with the inputs up to a tick, or with zero unpredicted.
func (k *keyMeter) predicted(now clock.Instant, tick clock.Tick) {
	for k.unpredicted.Len() > 0 && (tick == 0 || k.unpredicted.Items()[0].tick <= tick) {
		input := k.unpredicted.Pop()
		if tick != 0 {
			k.own.show(input.readAt, now)
		}
	}
}

// ran notes that the server has run an input in a tick.
func (k *keyMeter) ran(sequence clock.InputSequence, tick clock.Tick) {
	readAt := k.readAt[sequence%maxUnsettled]
	// The keys of an input that is left out count with the next.
	if readAt > k.from && k.unseen.Len() < maxUnsettled {
		k.unseen.Push(timedInput{readAt: readAt, tick: tick})
	}
}

// drawn notes a frame that shows the server's state up to a tick. An entity that is not predicted shows its keys only then.
func (k *keyMeter) drawn(now clock.Instant, shown clock.Tick) {
	for k.unseen.Len() > 0 && k.unseen.Items()[0].tick <= shown {
		input := k.unseen.Pop()
		k.own.show(input.readAt, now)
		k.other.show(input.readAt, now)
	}
}

// skipTo leaves out the keys that have not shown yet, and those up to an instant, for a player who is not playing.
func (k *keyMeter) skipTo(at clock.Instant) {
	k.from = max(k.from, at)
	k.own.shownUpTo = 0
	k.other.shownUpTo = 0
	k.unpredicted = order.Queue[timedInput]{}
	k.unseen = order.Queue[timedInput]{}
}

func (k *keyMeter) reset(now clock.Instant) {
	k.skipTo(now)
	k.own = keyDelay{}
	k.other = keyDelay{}
}

// newestTickShown returns the newest tick that has a part in what a frame draws. That is the one which the render clock
// is heading for, if its snapshot has come. A quiet zone sends none, but would as soon as a key changed something.
func newestTickShown(r *replica.Replica, render clock.NetworkTime, quiet bool) clock.Tick {
	schedule, _ := r.Schedule()
	next := schedule.TickAt(render).Add(1)
	if quiet {
		return next
	}
	newest, _ := r.NewestTime()
	return min(next, schedule.TickAt(newest))
}

// A keyDelay is the mean wait for one screen, of keys that fall evenly over time.
type keyDelay struct {
	// shownUpTo is when the newest key that has shown fell, or zero.
	shownUpTo clock.Instant
	// span is the time in which the counted keys fell, and sum is the integral of their waits over it.
	span, sum float64
}

// show notes that the keys up to readAt are on the screen.
func (d *keyDelay) show(readAt, now clock.Instant) {
	if readAt <= d.shownUpTo {
		return
	}
	if d.shownUpTo != 0 {
		span := float64(readAt.Sub(d.shownUpTo))
		d.span += span
		d.sum += span * (span/2 + float64(now.Sub(readAt)))
	}
	d.shownUpTo = readAt
}

func (d *keyDelay) mean() time.Duration { return time.Duration(d.sum / max(d.span, 1)) }
