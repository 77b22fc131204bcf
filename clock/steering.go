package clock

import "time"

const (
	// maxSlew bounds both the pacer's speed and the length of its tick to within 10% of true.
	maxSlew = 0.1
	// coarseSlew replaces maxSlew while the timer is rounded, to leave room for the error that the rounding adds.
	coarseSlew = 0.08
	// slewTime is the time constant of steering, in ms: a small error shrinks to about a third in this time.
	slewTime = 200

	minJitterMargin = 2 * time.Millisecond
	maxJitterMargin = 200 * time.Millisecond
)

// Steering is what a client tells its [Pacer] each frame.
type Steering struct {
	// Server is the estimate of the server's time at that frame.
	Server NetworkTime
	// RTT and Jitter make the guess at a lead, and Bias is added to it.
	RTT, Jitter, Bias time.Duration
}

// Guess returns the lead that the pacer takes with no bias: half the round trip, a jitter margin and one tick.
// The interval is [Pacer.Interval].
func (s Steering) Guess(interval time.Duration) time.Duration { return s.oneWay() + interval }

func (s Steering) oneWay() time.Duration {
	return s.RTT/2 + min(minJitterMargin+4*s.Jitter, maxJitterMargin)
}

// A Sampling says how the input of one tick was timed. Keep it until the server reports on that input, then give
// both to [Lead.Observe].
type Sampling struct {
	// Ahead is the time of the tick less the estimate of the server's time when the input was sampled.
	Ahead time.Duration
	// Frame is the length of the frame that sampled it: the longest that a due tick could have waited.
	Frame time.Duration
}

// Steer moves the pacer toward the server's time plus the lead. Call it before each advance, with the same instant.
// The first call jumps to that target, and is not counted as a snap. Later calls change the pacer's speed in
// proportion to its error, and jump only past [PacerOptions.SnapThreshold].
func (p *Pacer) Steer(at Instant, s Steering) {
	elapsed := millis(max(0, at.Sub(p.steeredAt)))
	p.steering = s
	p.steeredAt = at
	p.now = at
	p.speed = 1
	p.lead = s.Guess(p.Interval()) + s.Bias
	target := s.Server.Add(p.lead)
	p.behind = target.Sub(NetworkTime(at.Sub(p.start)))

	if p.steered {
		p.frames.add(elapsed)
	}
	if !p.steered || p.behind.Abs() > p.options.SnapThreshold {
		if p.steered {
			p.snaps++
		}
		p.start = at.Add(-time.Duration(target))
		p.behind = 0
		p.steered = true
		p.tick = max(p.tick, p.schedule.TickAt(target))
		return
	}
	if frame := p.frames.lastLength; frame > 0 {
		slew := maxSlew
		if p.frames.rounding.Abs() > time.Microsecond {
			slew = coarseSlew
		}
		p.speed += clamp(millis(p.behind)/max(slewTime, frame), 1/(1+slew)-1, slew)
		gained := duration((p.speed - 1) * frame)
		p.start = p.start.Add(-gained)
		p.behind -= gained
	}
}

// Sampling describes the input of tick t, which the last advance handed out.
func (p *Pacer) Sampling(t Tick) Sampling {
	return Sampling{
		Ahead: p.schedule.TimeOf(t).Sub(p.steering.Server.Add(p.frames.rounding)),
		Frame: duration(p.frames.lastLength),
	}
}
