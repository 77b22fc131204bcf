package playout

import "math"

// target returns the moment that this frame should draw.
func (c *Clock) target() float64 {
	// A longer interval is taken up ahead of time, with twice the notice that slewing needs.
	interval := c.interval
	if grows := c.nextInterval - interval; grows > 0 && c.changeAt-c.newest < 2*grows/maxSlew {
		interval = c.nextInterval
	}
	if c.fixed {
		delay := c.setting
		if delay <= 0 {
			delay = max(defaultDelay, 1.5*max(interval, c.spacing))
		}
		return c.display.now - c.usual - delay
	}
	if c.news && (c.display.frames == 1 || c.display.now-c.plan.at >= replanAfter) {
		mayLock := c.newest >= c.looseUntil && interval == c.interval
		c.plan.choose(&c.link, &c.display, c.newest, c.interval, c.penalty, mayLock)
		c.news = false
	}
	return c.plan.target(&c.display, c.newest, interval)
}

// slew returns how far the speed may be from 1 to close an error. On a steady link, where it would show, nothing
// is urgent about a single step.
func (c *Clock) slew(off float64) float64 {
	if c.nextInterval > 0 || c.plan.lead > 0 || off > max(c.plan.grid, rungStep)+1 {
		return maxSlew
	}
	return clamp(maxSlew*c.link.swing/calmSwing, gentleSlew, maxSlew)
}

// worthJumping returns the surplus delay past which one bad frame is cheaper than playing it out. Playing out s
// takes s ÷ (maxSlew × step) frames, which are late by s ÷ 2 on average.
func (c *Clock) worthJumping(step float64) float64 {
	if c.fixed {
		return jumpBeyond
	}
	return max(jumpBeyond, math.Sqrt(2*maxSlew*min(step, stoppedFor)*c.penalty))
}
