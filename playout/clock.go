package playout

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	defaultPrice = 20.0 // ms
	defaultDelay = 90.0 // ms
	badBeyond    = 0.15 // a frame is bad if its speed is further than this from 1

	// Frames count as having stopped, as in a hidden tab, once this many snapshots and this long pass without one.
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
	// Every float64 here is in ms.

	fixed        bool
	fixedDelay   float64 // zero for the default
	badFrameCost float64 // the delay that is worth as much as all frames being bad: 100 times the price

	// A transit is an arrival's local time less its network time. It includes the unknown offset between the two
	// clocks, as does every delay here, so only differences between transits mean anything.
	forecast    forecast
	meanTransit float64
	minTransit  float64
	meanSpan    float64 // the time that meanTransit is averaged over so far
	outOfSync   int     // snapshots in a row that were far from meanTransit

	// What the snapshots have said.
	started            bool
	quiet              bool
	newestTime         clock.NetworkTime
	newest             float64 // newestTime in ms
	lastArrivalAt      float64 // of a snapshot or a heartbeat
	interval           float64 // between ticks
	snapshotInterval   float64 // between the snapshots that the server sends
	skipped            int     // the newest snapshot's [Arrival.Skipped]
	rateChangeAt       float64 // the network time of an announced change of rate
	nextInterval       float64 // the tick interval after it, or zero if none is announced
	arrivalsSinceFrame int

	// Where the clock aims, and where it is.
	display       frameTimer
	plan          plan
	planStale     bool    // something has arrived since the plan was made
	unlockedUntil float64 // frames are not locked to ticks before this network time
	render        float64 // the moment that the last frame drew
	rateSurplus   float64 // delay left over from a rise in the tick rate, which is played out and never jumped
	resetDue      bool
	holding       bool // a reset found the target in the past, so the clock stands still until the target catches up

	starvedFor             float64 // the time lost since data ran out, or zero
	heldFor                float64 // the part of that since the clock last moved
	longestWait, totalWait float64
	delayAtReset           float64
	stats                  Stats
}

// NewClock returns a clock that starts with the first snapshot. A negative option counts as zero.
func NewClock(o Options) *Clock {
	c := &Clock{fixed: o.Fixed || o.Delay > 0, badFrameCost: 100 * defaultPrice, fixedDelay: millis(o.Delay)}
	if o.Price > 0 {
		c.badFrameCost = 100 * millis(o.Price)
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
	// The clock may not pass the newest snapshot, unless nothing changes after it.
	limit := c.newest
	if c.quiet {
		limit = max(target, c.render+float64(2*step))
	}
	before := c.render
	first := c.display.frames == 1
	if first {
		before = min(target, limit)
		c.resetDue = false
		c.render = before
		c.delayAtReset = c.display.now - before
	}

	f.Resumed = c.arrivalsSinceFrame >= stoppedSnapshots && step >= stoppedFor
	slew := c.slewLimit(target - before - step)
	next := clamp(target, before+float64((1-slew)*step), before+float64((1+slew)*step))
	reset := c.resetDue || f.Resumed || min(target, limit)-next > c.jumpThreshold(step)+c.rateSurplus
	if reset || c.holding {
		f.Jumped = f.Resumed || min(target, limit) > next
		next = target
		c.holding = target < before
	}
	c.render = max(before, min(next, limit))
	c.rateSurplus = clamp(target-c.render, 0, c.rateSurplus)
	moved := c.render - before
	c.recordWait(!c.quiet && !c.holding && next > limit, step, moved)
	if reset {
		c.stats.Resets++
		c.delayAtReset = c.display.now - min(target, limit)
	}
	c.resetDue = false
	c.arrivalsSinceFrame = 0

	f.Bad = moved < (1-badBeyond)*step || moved > (1+badBeyond)*step
	if f.Bad {
		c.stats.BadFrames++
	} else {
		c.plan.recordFrame(moved, step)
	}
	f.Time = nanos[clock.NetworkTime](c.render)
	// c.render is rounded. A clock that waits at the newest snapshot gives its exact time, so that a view finds it.
	if !c.quiet && (c.render >= c.newest || f.Time > c.newestTime) {
		f.Time = c.newestTime
	}
	if !first {
		f.Time = max(f.Time, c.stats.RenderTime)
	}
	c.stats.RenderTime = f.Time
	f.Elapsed = nanos[time.Duration](step)
	f.Waited = nanos[time.Duration](c.heldFor)
	f.Quiet = c.quiet
	return f, true
}

// recordWait counts the time that a frame lost because the newest snapshot limited it. A frame that still ran within
// the clock's range of speeds does not count as a wait.
func (c *Clock) recordWait(limited bool, step, moved float64) {
	lost := step - moved
	if !limited || lost <= float64(maxSlew*step) && (moved > 0 || c.starvedFor == 0) {
		c.starvedFor = 0
		c.heldFor = 0
		return
	}
	if c.starvedFor == 0 {
		c.stats.Waits++
	}
	if moved > 0 {
		c.heldFor = 0
	}
	c.heldFor += lost
	c.starvedFor += lost
	c.totalWait += lost
	c.longestWait = max(c.longestWait, c.starvedFor)
}
