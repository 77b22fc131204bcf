package clock

import (
	"cmp"
	"time"
)

// PacerOptions configures a [Pacer]. The zero value works.
type PacerOptions struct {
	// MaxTicks is the most ticks that one advance hands out. The default is 8.
	MaxTicks int
	// SnapThreshold is the error past which a steered pacer jumps instead of slewing. The default is 500 ms.
	SnapThreshold time.Duration
}

// PacerStats is the state of a [Pacer] at its last advance. What concerns the server is zero until it is steered.
type PacerStats struct {
	// Synchronised is true once the pacer has been steered.
	Synchronised bool
	// Rate is in ticks a second.
	Rate int
	// Tick is the newest tick used up, TargetTick is where steering aims, and ServerTick is where the server is.
	Tick, TargetTick, ServerTick Tick
	// TickError is how many ticks the pacer is behind its target; negative is ahead.
	TickError float64
	// Lead is how far the target is ahead of the server, Bias included.
	Lead, Bias time.Duration
	// InterpolationTick is the newest tick that should have arrived, less the jitter margin. InterpolationDelay is
	// how far that is behind the server.
	InterpolationTick  Tick
	InterpolationDelay time.Duration
	// DriftScale is the length of a tick over its true length: below 1 while catching up.
	DriftScale float64
	// Alpha is how far the pacer is into the next tick, from 0 to 1.
	Alpha float64
	// RTT and Jitter are what the pacer was last told.
	RTT, Jitter time.Duration
	// TotalTicks were handed out, DroppedTicks were past the limit of an advance, and Snaps counts jumps.
	TotalTicks, DroppedTicks, Snaps uint64
}

// A Pacer turns elapsed time into whole ticks. A server only advances it. A client steers it first, so that it runs
// ahead of the server by enough for inputs to arrive in time.
type Pacer struct {
	schedule Schedule
	options  PacerOptions
	// start is the instant of network time 0. Steering moves it.
	start, now Instant
	tick       Tick

	steered   bool
	steeredAt Instant
	steering  Steering
	lead      time.Duration // how far ahead of the server the target is
	behind    time.Duration // how far the pacer is short of that target
	speed     float64       // as a multiple of real time
	frames    frameSmoother

	total, dropped, snaps uint64
}

// NewPacer returns a pacer for which network time 0 is start.
func NewPacer(s Schedule, start Instant, o PacerOptions) *Pacer {
	o.MaxTicks = cmp.Or(max(o.MaxTicks, 0), 8)
	o.SnapThreshold = cmp.Or(max(o.SnapThreshold, 0), 500*time.Millisecond)
	return &Pacer{schedule: s, options: o, start: start, now: start, speed: 1}
}

// Advance returns the ticks that have come due: n of them, from first on. Past the limit the oldest are dropped,
// and use up their numbers. No tick is handed out twice, except after [Pacer.Reset].
func (p *Pacer) Advance(now Instant) (first Tick, n int) {
	p.now = now
	due := max(0, p.schedule.TickAt(p.Position()).Sub(p.tick))
	run := min(due, int64(p.options.MaxTicks))
	p.total += uint64(run)
	p.dropped += uint64(due - run)
	p.tick = p.tick.Add(due)
	return p.tick.Add(1 - run), int(run)
}

// Deadline returns when the next tick is due.
func (p *Pacer) Deadline() Instant {
	return p.start.Add(time.Duration(p.schedule.TimeOf(p.tick.Add(1))) - p.frames.rounding)
}

// Position returns the network time that the pacer had reached at its last advance. After a snap backward it holds
// at the newest tick handed out.
func (p *Pacer) Position() NetworkTime {
	return max(NetworkTime(p.now.Sub(p.start)).Add(p.frames.rounding), p.schedule.TimeOf(p.tick))
}

// Alpha returns how far the last advance went into the next tick, from 0 to 1.
func (p *Pacer) Alpha() float64 {
	return min(1, float64(p.Position().Sub(p.schedule.TimeOf(p.tick)))/float64(p.Interval()))
}

// Interval returns the length of the tick under way.
func (p *Pacer) Interval() time.Duration { return p.schedule.IntervalAt(p.tick.Add(1)) }

// SetSchedule announces a change of rate. Network time goes on from where it was.
func (p *Pacer) SetSchedule(s Schedule) { p.schedule = s }

// Reset says that tick t ran at the given instant, and forgets any correction under way. The counters stay.
func (p *Pacer) Reset(t Tick, at Instant) {
	p.tick = t
	p.now = at
	p.steeredAt = at
	p.start = at.Add(-time.Duration(p.schedule.TimeOf(t)))
	p.behind = 0
	p.speed = 1
	p.frames = frameSmoother{}
}

// Stats returns the pacer's readings.
func (p *Pacer) Stats() PacerStats {
	stats := PacerStats{
		Synchronised: p.steered,
		Rate:         p.schedule.RateAt(p.tick.Add(1)),
		Tick:         p.tick,
		DriftScale:   1 / p.speed,
		Alpha:        p.Alpha(),
		TotalTicks:   p.total,
		DroppedTicks: p.dropped,
		Snaps:        p.snaps,
	}
	if s := p.steering; p.steered {
		stats.TargetTick = p.schedule.TickAt(s.Server.Add(p.lead))
		stats.ServerTick = p.schedule.TickAt(s.Server)
		stats.TickError = float64(p.behind) / float64(p.Interval())
		stats.Lead = p.lead
		stats.Bias = s.Bias
		stats.RTT = s.RTT
		stats.Jitter = s.Jitter
		stats.InterpolationDelay = s.oneWay()
		stats.InterpolationTick = p.schedule.TickAt(s.Server.Add(-s.oneWay()))
	}
	return stats
}
