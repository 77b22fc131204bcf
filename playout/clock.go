package playout

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	defaultPrice = 20.0 // ms
	defaultDelay = 90.0 // ms
	badBeyond    = 0.15 // of real time

	// Frames have stopped once both of these pass without one.
	stoppedSnapshots = 8
	stoppedFor       = 250.0 // ms
)

// Options configure a [Clock]. The zero value adapts the delay to the link.
type Options struct {
	// Price is the delay that the game would add to avoid 1% of bad frames. Zero means 20 ms.
	Price time.Duration
	// Fixed keeps the clock a constant time behind the arrival of snapshots.
	Fixed bool
	// Delay is that time, and implies Fixed. Zero means 90 ms or 1.5 snapshot intervals, whichever is longer.
	Delay time.Duration
}

// A Frame says what to draw.
type Frame struct {
	// Time is the moment to draw. It never goes back, and passes the newest snapshot only while Quiet.
	Time clock.NetworkTime
	// Elapsed is the real time since the last frame, with the timer's rounding smoothed away.
	Elapsed time.Duration
	// Waited is how long the clock has been held at the newest snapshot for lack of data. Extrapolate by it.
	Waited time.Duration
	// Jumped says that the clock skipped forward.
	Jumped bool
	// Resumed says that frames had stopped, as in a hidden tab, and that the clock was reset to the present.
	Resumed bool
	// Quiet says that nothing changes after the newest snapshot.
	Quiet bool
	// Bad says that Time moved by under 0.85 or over 1.15 of Elapsed.
	Bad bool
}

// A Clock is the render clock of one client in one epoch; a new epoch takes a new Clock. It allocates nothing after
// [NewClock], and is not safe for concurrent use.
type Clock struct {
	fixed            bool
	penalty, setting float64 // the cost of a bad frame, and the fixed delay

	// A transit is an arrival's local time less its network time. It holds the unknown offset between the two
	// clocks, as does every delay here, so only differences between them mean anything.
	link                   forecast
	usual, floor           float64 // transits
	averaged               float64 // ms that usual rests on
	outOfSync              int
	started, quiet         bool
	newestTime             clock.NetworkTime
	newest, heardAt        float64
	interval, spacing      float64 // between ticks, and between the snapshots that the server sends
	skipped                int
	changeAt, nextInterval float64
	unseen                 int  // snapshots since the last frame
	news                   bool // since the plan was made
	looseUntil             float64

	display           cadence
	plan              plan
	render            float64
	spare             float64 // delay that a rise of the rate left over, to be played out and never jumped
	resetDue, holding bool

	waiting, waited        float64 // since data ran out, and since reaching the newest snapshot
	longestWait, totalWait float64
	delayAtReset           float64
	stats                  Stats
}

// NewClock returns a clock that starts with the first snapshot. A negative option counts as zero.
func NewClock(o Options) *Clock {
	c := &Clock{fixed: o.Fixed || o.Delay > 0, penalty: 100 * defaultPrice, setting: millis(o.Delay)}
	if o.Price > 0 {
		c.penalty = 100 * millis(o.Price)
	}
	return c
}

// Reset sends the clock to where it should be, at the next frame. If that is behind it, it holds until then.
func (c *Clock) Reset() { c.resetDue = true }

// Advance moves the clock to the frame that begins at now. Call it once for each frame. It is not ok before the
// first snapshot.
func (c *Clock) Advance(now clock.Instant) (f Frame, ok bool) {
	if !c.started {
		return Frame{}, false
	}
	step := c.display.advance(millis(now))
	target := c.target()
	limit := c.newest
	if c.quiet {
		limit = max(target, c.render+float64(2*step))
	}
	before, first := c.render, c.display.frames == 1
	if first {
		before = min(target, limit)
		c.resetDue = false
		c.render = before
		c.delayAtReset = c.display.now - before
	}

	f.Resumed = c.unseen >= stoppedSnapshots && step >= stoppedFor
	slew := c.slew(target - before - step)
	next := clamp(target, before+float64((1-slew)*step), before+float64((1+slew)*step))
	reset := c.resetDue || f.Resumed || min(target, limit)-next > c.worthJumping(step)+c.spare
	if reset || c.holding {
		f.Jumped = f.Resumed || min(target, limit) > next
		next = target
		c.holding = target < before
	}
	c.render = max(before, min(next, limit))
	c.spare = clamp(target-c.render, 0, c.spare)
	moved := c.render - before
	c.wait(!c.quiet && !c.holding && next > limit, step, moved)
	if reset {
		c.stats.Resets++
		c.delayAtReset = c.display.now - min(target, limit)
	}
	c.resetDue = false
	c.unseen = 0

	f.Bad = moved < (1-badBeyond)*step || moved > (1+badBeyond)*step
	if f.Bad {
		c.stats.BadFrames++
	} else {
		c.plan.moved(moved, step)
	}
	f.Time = nanos[clock.NetworkTime](c.render)
	// The clock's own arithmetic is rounded, and a view must find the snapshot that it waits at.
	if !c.quiet && (c.render >= c.newest || f.Time > c.newestTime) {
		f.Time = c.newestTime
	}
	if !first {
		f.Time = max(f.Time, c.stats.RenderTime)
	}
	c.stats.RenderTime = f.Time
	f.Elapsed, f.Waited, f.Quiet = nanos[time.Duration](step), nanos[time.Duration](c.waited), c.quiet
	return f, true
}

// wait accounts for a frame that the newest snapshot may have cut short. One that still ran within the clock's
// range of speeds did not wait.
func (c *Clock) wait(cut bool, step, moved float64) {
	lost := step - moved
	if !cut || lost <= float64(maxSlew*step) && (moved > 0 || c.waiting == 0) {
		c.waiting = 0
		c.waited = 0
		return
	}
	if c.waiting == 0 {
		c.stats.Waits++
	}
	if moved > 0 {
		c.waited = 0
	}
	c.waited += lost
	c.waiting += lost
	c.totalWait += lost
	c.longestWait = max(c.longestWait, c.waiting)
}
