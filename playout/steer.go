package playout

import "math"

const (
	maxSlew     = 0.1  // of real time
	gentleSlew  = 0.02 // of real time
	calmSwing   = 1.5  // ms of jitter under which the clock corrects more gently
	easeOver    = 60.0 // ms: the time constant at the end of catching up
	jumpBeyond  = 50.0 // ms
	replanAfter = 12.0 // ms, which bounds the work at high rates
)

// target returns the moment that this frame should draw.
func (c *Clock) target() float64 {
	// A longer interval is taken up ahead of time, with twice the notice that slewing needs.
	interval := c.interval
	if grows := c.nextInterval - interval; grows > 0 && c.changeAt-c.render < 2*grows/maxSlew {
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

// slew returns how far the speed may be from 1 in a frame that would otherwise end this far behind the target.
func (c *Clock) slew(behind float64) float64 {
	slew := maxSlew
	// On a steady link, where it would show, nothing is urgent about a single step.
	if c.nextInterval == 0 && c.plan.lead <= 1 && math.Abs(behind) < 1.2*max(c.plan.grid, rungStep) {
		slew = maxSlew * c.link.swing / calmSwing
	}
	// Catching up eases out, so that a frame of braking is not answered by a frame of haste.
	if behind > 0 {
		slew = min(slew, behind/easeOver)
	}
	return clamp(slew, gentleSlew, maxSlew)
}

// worthJumping returns the surplus delay past which one bad frame is cheaper than playing it out. Playing out s
// takes s ÷ (maxSlew × step) frames, which are late by s ÷ 2 on average.
func (c *Clock) worthJumping(step float64) float64 {
	// Far enough behind, even a smooth frame costs more than a bad one.
	if c.fixed || c.display.now-c.render-c.floor > c.penalty {
		return jumpBeyond
	}
	return max(jumpBeyond, math.Sqrt(2*maxSlew*min(step, stoppedFor)*c.penalty))
}
