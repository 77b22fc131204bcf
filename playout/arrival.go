package playout

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	meanTransitMemory = 2000.0   // ms over which the mean transit is averaged
	minTransitMemory  = 60_000.0 // ms over which the minimum transit is forgotten
	maxSkew           = 0.0005   // the fastest that the two clocks drift apart
	// A transit this many ms below the minimum cannot come from the network, so the local clock must have stopped.
	clockJumpBeyond = 250.0
	// Once syncAfter snapshots in a row are over syncWithin ms from the mean transit, the mean starts again.
	syncWithin = 40.0
	syncAfter  = 10
	// unlockedFor is how long after a quiet spell frames are not locked to ticks, in ms. Their phase drifts, and a
	// quiet clock does not follow it, so a locked clock would wake out of phase.
	unlockedFor = 10_000.0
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
	transit := at - stamp
	interval := max(millis(a.Interval), 1)
	// The ticks after from had nothing to draw until this snapshot came.
	from := max(c.newest, millis(a.UnchangedUntil))
	if !c.started {
		c.started = true
		c.meanTransit = transit
		c.minTransit = transit
		c.lastArrivalAt = at
		c.forecast.start(transit)
		c.plan.toleratedWait = transit
		from = stamp
	}
	jumped := c.absorbClockJump(transit)
	if jumped || c.quiet {
		from = stamp
	}
	ticks := clamp(math.Floor((stamp-from)/interval+0.5), 1, recentTicks)
	c.forecast.observe(transit, interval, ticks)
	c.trackTransit(transit, float64(ticks*interval))

	c.rateSurplus += max(0, c.interval-interval)
	if stamp > c.rateChangeAt {
		c.nextInterval = 0
	}
	// The lesser of the last two counts, so that one skipped snapshot does not lengthen a fixed delay.
	c.snapshotInterval = interval * float64(1+max(0, min(a.Skipped, c.skipped)))
	c.newestTime = a.Time
	c.newest = stamp
	c.interval = interval
	c.lastArrivalAt = at
	if c.quiet || a.Still {
		c.unlockedUntil = stamp + unlockedFor
	}
	c.quiet = a.Still
	c.skipped = a.Skipped
	c.planStale = true
	c.arrivalsSinceFrame++
}

// trackTransit updates the minimum and the mean transit. The mean leaves out outliers, unless they keep coming.
func (c *Clock) trackTransit(transit, elapsed float64) {
	c.minTransit = min(transit, c.minTransit+(transit-c.minTransit)*elapsed/(elapsed+minTransitMemory))
	if math.Abs(transit-c.meanTransit) <= syncWithin {
		c.outOfSync = 0
		c.meanSpan = min(c.meanSpan+elapsed, meanTransitMemory+elapsed)
		c.meanTransit += (transit - c.meanTransit) * elapsed / c.meanSpan
		return
	}
	c.outOfSync++
	if c.outOfSync >= syncAfter {
		c.meanTransit = transit
		c.meanSpan = 0
		c.outOfSync = 0
		c.resetDue = c.resetDue || c.fixed
	}
}

// Heartbeat tells the clock that a heartbeat sent at network time t has arrived in a quiet session. About four a
// second let the clock follow skew, or a laptop's sleep, through a long quiet spell. They do not train the delay.
func (c *Clock) Heartbeat(t clock.NetworkTime, at clock.Instant) {
	now := millis(at)
	if !c.quiet || t <= c.newestTime || now <= c.lastArrivalAt {
		return
	}
	transit := now - millis(t)
	jumped := c.absorbClockJump(transit)
	if !jumped {
		// The step is bounded by what skew could explain, so that jitter barely moves the clock.
		most := 2 * maxSkew * min(now-c.lastArrivalAt, 1000)
		c.shift(clamp((transit-c.meanTransit)/10, -most, most))
	}
	c.lastArrivalAt = now
}

// absorbClockJump reports whether a transit shows that the local clock has stood still, as in a laptop's sleep. If so,
// it shifts what is known of the link to the new offset between the clocks.
func (c *Clock) absorbClockJump(transit float64) bool {
	if transit >= c.minTransit-clockJumpBeyond {
		return false
	}
	c.shift(transit - c.forecast.level)
	c.meanTransit = transit
	c.minTransit = transit
	return true
}

// shift adds a change in the offset between the clocks to every stored transit.
func (c *Clock) shift(by float64) {
	c.meanTransit += by
	c.minTransit += by
	c.plan.toleratedWait += by
	c.forecast.shift(by)
}

// Announce tells the clock that the ticks after network time at come at another interval. It may be repeated. If
// the interval grows, the clock needs about ten times the difference as notice to absorb it unseen.
func (c *Clock) Announce(at clock.NetworkTime, interval time.Duration) {
	if at >= c.newestTime {
		c.rateChangeAt = millis(at)
		c.nextInterval = millis(interval)
		c.planStale = true
	}
}
