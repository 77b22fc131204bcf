package predict

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// horizonSeconds bounds how far prediction runs past the server's newest state, and so the cost of a replay.
const horizonSeconds = 3

// A timeline counts the client's ticks. They run ahead of the server's by just enough for inputs to arrive in time.
type timeline struct {
	schedule clock.Schedule
	pacer    *clock.Pacer
	lead     *clock.Lead
	started  bool
	tick     clock.Tick // the newest that has run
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
	steering.Bias = t.lead.Bias(steering.Guess(t.pacer.Interval()))
	t.pacer.Steer(f.Now, steering)
	return t.pacer.Advance(f.Now)
}

// horizon returns horizonSeconds in ticks.
func (t *timeline) horizon() int64 { return horizonSeconds * int64(t.schedule.RateAt(t.tick)) }

// limit returns the last tick to predict from the server's state at a tick.
func (t *timeline) limit(from clock.Tick) clock.Tick { return min(t.tick, from.Add(t.horizon())) }

// TickInterval returns the length of the pacer's next tick.
func (p *Predictor) TickInterval() time.Duration { return p.timeline.pacer.Interval() }
