package predict

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// horizonSeconds bounds how far prediction runs past the server's newest state, and so the cost of a replay.
const horizonSeconds = 3

// A correction may move an event or a spawn by a fifth of a second, or by three ticks if that is more, and it still
// counts as the same.
const (
	tolerancesPerSecond = 5
	minTolerance        = 3
)

// A timeline counts the client's ticks. They run ahead of the server's by just enough for inputs to arrive in time.
type timeline struct {
	schedule clock.Schedule
	pacer    *clock.Pacer
	lead     *clock.Lead
	started  bool
	tick     clock.Tick // the newest that has sampled an input
	// delay is how many ticks later an input is predicted with.
	delay int64
}

func newTimeline(now clock.Instant, schedule clock.Schedule, lead clock.LeadOptions) timeline {
	return timeline{schedule: schedule, pacer: clock.NewPacer(schedule, now, clock.PacerOptions{}), lead: clock.NewLead(lead)}
}

func (t *timeline) setSchedule(s clock.Schedule) {
	t.schedule = s
	t.pacer.SetSchedule(s)
}

// advance steers the pacer, and returns the ticks that are due. There are none before the first round trip and the
// first snapshot with a tick, since an input sent then would only be late.
func (t *timeline) advance(f *Frame, hasSnapshot bool) (first clock.Tick, n int) {
	if f.Link.Synchronised && hasSnapshot {
		t.started = true
	}
	if !t.started {
		return 0, 0
	}
	steering := clock.Steering{Server: f.Server, RTT: f.Link.RTT, Jitter: f.Link.Jitter}
	interval := t.pacer.Interval()
	guess := steering.Guess(interval)
	steering.Bias = t.lead.Bias(guess)
	if t.delay > 0 {
		// On a fast link the delay would put prediction behind the snapshots, so inputs are sampled that much earlier.
		leastLead := time.Duration(t.delay+1)*interval - f.Link.RTT/2
		steering.Bias = max(steering.Bias, leastLead-guess)
	}
	t.pacer.Steer(f.Now, steering)
	return t.pacer.Advance(f.Now)
}

// horizon returns horizonSeconds in ticks.
func (t *timeline) horizon() int64 { return horizonSeconds * int64(t.schedule.RateAt(t.tick)) }

// head returns the tick that prediction should have reached, or zero before the first.
func (t *timeline) head() clock.Tick { return t.tick.Add(-t.delay) }

// tolerance returns how many ticks apart two events, or two spawns, may be and still be the same.
func (p *Predictor) tolerance() int64 {
	return max(minTolerance, int64(p.timeline.schedule.RateAt(p.timeline.tick))/tolerancesPerSecond)
}

func within(a, b clock.Tick, ticks int64) bool { return max(a, b).Sub(min(a, b)) <= ticks }

// Time returns the moment that steps have reached, between two ticks too. It is not ok while nothing is predicted.
func (p *Predictor) Time() (t clock.NetworkTime, ok bool) {
	if !p.enabled || !p.simulation.hasBodies() {
		return 0, false
	}
	tick := p.simulation.tick
	t = p.timeline.schedule.TimeOf(tick)
	if tick == p.timeline.head() {
		t = t.Add(time.Duration(p.timeline.pacer.Alpha() * float64(p.timeline.schedule.IntervalAt(tick.Add(1)))))
	}
	return t, true
}

// TickInterval returns the length of the pacer's next tick.
func (p *Predictor) TickInterval() time.Duration { return p.timeline.pacer.Interval() }
