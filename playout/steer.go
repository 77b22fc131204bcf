package playout

import "math"

const (
	maxSlew     = 0.1  // the furthest that the clock's speed goes from 1
	gentleSlew  = 0.02 // the same, for a small correction on a steady link
	calmJitter  = 1.5  // ms of jitter under which the clock corrects more gently
	easeOver    = 60.0 // ms: the time constant at the end of catching up
	jumpBeyond  = 50.0 // the least surplus delay, in ms, that is jumped and not played out
	replanAfter = 12.0 // the least ms between two plans, which bounds the work at high rates
)

// target returns the moment that this frame should draw.
func (c *Clock) target() float64 {
	// A longer tick interval needs more delay. The clock starts to add it twice as early as slewing to it would take.
	interval := c.interval
	if grows := c.nextInterval - interval; grows > 0 && c.rateChangeAt-c.render < 2*grows/maxSlew {
		interval = c.nextInterval
	}
	if c.fixed {
		delay := c.fixedDelay
		if delay <= 0 {
			delay = max(defaultDelay, 1.5*max(interval, c.snapshotInterval))
		}
		return c.display.now - c.meanTransit - delay
	}
	if c.planStale && (c.display.frames == 1 || c.display.now-c.plan.madeAt >= replanAfter) {
		mayLock := c.newest >= c.unlockedUntil && interval == c.interval
		c.plan.choose(&c.forecast, &c.display, c.newest, c.interval, c.badFrameCost, mayLock)
		c.planStale = false
	}
	return c.plan.target(&c.display, c.newest, interval)
}

// slewLimit returns how far the speed may be from 1 in a frame that would otherwise end this far behind the target.
func (c *Clock) slewLimit(behind float64) float64 {
	slew := maxSlew
	// A change of speed shows most on a steady link, so there an error of one step is corrected gently.
	if c.nextInterval == 0 && c.plan.runAhead <= 1 && math.Abs(behind) < 1.2*max(c.plan.grid, candidateStep) {
		slew = maxSlew * c.forecast.jitter / calmJitter
	}
	// Catching up eases out, so that one slow frame is not followed by a fast one.
	if behind > 0 {
		slew = min(slew, behind/easeOver)
	}
	return clamp(slew, gentleSlew, maxSlew)
}

// jumpThreshold returns the surplus delay past which one bad frame is cheaper than playing it out. Playing out s
// takes s ÷ (maxSlew × step) frames, which are late by s ÷ 2 on average.
func (c *Clock) jumpThreshold(step float64) float64 {
	// Once the delay alone costs more than a bad frame does, jumping is always cheaper.
	if c.fixed || c.display.now-c.render-c.minTransit > c.badFrameCost {
		return jumpBeyond
	}
	return max(jumpBeyond, math.Sqrt(2*maxSlew*min(step, stoppedFor)*c.badFrameCost))
}
