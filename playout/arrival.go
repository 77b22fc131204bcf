package playout

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	usualMemory = 2000.0   // ms over which the usual transit is averaged
	floorMemory = 60_000.0 // ms over which the least transit is forgotten
	leapBeyond  = 250.0    // ms below the least transit that no network explains
	maxSkew     = 0.0005   // between the two clocks
	syncWithin  = 40.0     // ms
	syncAfter   = 10       // snapshots
	// looseFor is how long after a quiet spell frames are not kept in step with ticks, in ms. The step drifts, and
	// a quiet clock keeps its delay, so it would wake out of step.
	looseFor = 10_000.0
)

// An Arrival is a snapshot that has arrived whole.
type Arrival struct {
	// Time is the snapshot's own time. One that is not newer than all before it is ignored.
	Time clock.NetworkTime
	// At is when it arrived.
	At clock.Instant
	// Interval is the tick interval at Time.
	Interval time.Duration
	// Skipped is how many ticks since the previous snapshot the server chose not to send, as opposed to lost.
	// It is optional. The default fixed delay grows with it.
	Skipped int
	// Still says that nothing is changing. From here the view is quiet, and the clock runs on without snapshots.
	Still bool
	// UnchangedUntil is set on waking: nothing had changed up to this time, so that gap does not train the delay.
	UnchangedUntil clock.NetworkTime
}

// Arrive tells the clock of a snapshot.
func (c *Clock) Arrive(a Arrival) {
	if c.started && a.Time <= c.newestTime {
		return
	}
	stamp, at := millis(a.Time), millis(a.At)
	transit, interval := at-stamp, max(millis(a.Interval), 1)
	from := max(c.newest, millis(a.UnchangedUntil))
	if !c.started {
		c.started = true
		c.usual = transit
		c.floor = transit
		c.heardAt = at
		c.link.start(transit)
		c.plan.allowance = transit
		from = stamp
	}
	if c.leap(transit) || c.quiet {
		from = stamp
	}
	// Each tick of a gap waited for this snapshot.
	ticks := clamp(math.Floor((stamp-from)/interval+0.5), 1, recentTicks)
	c.link.observe(transit, interval, ticks)
	c.track(transit, float64(ticks*interval))

	c.spare += max(0, c.interval-interval)
	if stamp > c.changeAt {
		c.nextInterval = 0
	}
	c.spacing = interval * float64(1+max(0, min(a.Skipped, c.skipped)))
	c.newestTime = a.Time
	c.newest = stamp
	c.interval = interval
	c.heardAt = at
	if c.quiet || a.Still {
		c.looseUntil = stamp + looseFor
	}
	c.quiet = a.Still
	c.skipped = a.Skipped
	c.news = true
	c.unseen++
}

// track follows the usual and the least transit.
func (c *Clock) track(transit, elapsed float64) {
	c.floor = min(transit, c.floor+(transit-c.floor)*elapsed/(elapsed+floorMemory))
	if math.Abs(transit-c.usual) <= syncWithin {
		c.outOfSync = 0
		c.averaged = min(c.averaged+elapsed, usualMemory+elapsed)
		c.usual += (transit - c.usual) * elapsed / c.averaged
		return
	}
	c.outOfSync++
	if c.outOfSync >= syncAfter {
		c.usual = transit
		c.averaged = 0
		c.outOfSync = 0
		c.resetDue = c.resetDue || c.fixed
	}
}

// Heartbeat tells the clock that word of network time t arrived in a quiet session. Sent about four times a second,
// it lets a long quiet spell follow clock skew, or a laptop's sleep. It does not train the delay.
func (c *Clock) Heartbeat(t clock.NetworkTime, at clock.Instant) {
	now := millis(at)
	if !c.quiet || t <= c.newestTime || now <= c.heardAt {
		return
	}
	if transit := now - millis(t); !c.leap(transit) {
		most := 2 * maxSkew * min(now-c.heardAt, 1000)
		c.shift(clamp((transit-c.usual)/10, -most, most))
	}
	c.heardAt = now
}

// leap notices that the local clock has stood still, and carries what is known of the link over to the new offset.
func (c *Clock) leap(transit float64) bool {
	if transit >= c.floor-leapBeyond {
		return false
	}
	c.shift(transit - c.link.level)
	c.usual = transit
	c.floor = transit
	return true
}

func (c *Clock) shift(by float64) {
	c.usual += by
	c.floor += by
	c.plan.allowance += by
	c.link.shift(by)
}

// Announce tells the clock that the ticks after network time at come at another interval. It may be repeated. If
// the interval grows, the clock needs about ten times the difference as notice to absorb it unseen.
func (c *Clock) Announce(at clock.NetworkTime, interval time.Duration) {
	if at >= c.newestTime {
		c.changeAt, c.nextInterval, c.news = millis(at), millis(interval), true
	}
}
