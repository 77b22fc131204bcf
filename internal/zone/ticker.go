package zone

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
	"github.com/tactus-netcode/tactus/save"
)

// rateNotice is how long ahead a change of rate is announced.
const rateNotice = time.Second

// A ticker is a zone's clock. It says when a tick is due, and converts between the driver's instants, ticks, network
// time and UTC.
type ticker struct {
	now clock.Instant // of the driver's newest call
	// start is when network time is zero, and startWall the UTC of that. It is zero on a host with no wall clock.
	start     clock.Instant
	startWall clock.WallMillis

	// tick is running or ran last, and time is its network time.
	tick clock.Tick
	time clock.NetworkTime
	// timeline is the world's age over all its runs.
	timeline save.Timeline

	schedule   clock.Schedule
	wantedRate int
	pacer      *clock.Pacer
	// The pacer hands out ticks in runs. These are what is left of one.
	nextTick  clock.Tick
	ticksLeft int
}

func newTicker(rate int, start clock.Instant, wall clock.WallMillis) ticker {
	t := ticker{now: start, start: start, startWall: wall, schedule: clock.NewSchedule(rate), wantedRate: rate}
	t.pacer = clock.NewPacer(t.schedule, start, clock.PacerOptions{})
	return t
}

// restart makes network time zero now. It is for a zone that has run no tick yet.
func (t *ticker) restart() {
	if t.startWall != 0 {
		t.startWall = t.startWall.Add(t.now.Sub(t.start))
	}
	t.start = t.now
	t.pacer = clock.NewPacer(t.schedule, t.now, clock.PacerOptions{})
}

// advance notes the time of a driver's call, which never goes back.
func (t *ticker) advance(now clock.Instant) { t.now = max(t.now, now) }

func (t *ticker) deadline() clock.Instant {
	if t.ticksLeft > 0 {
		return t.now
	}
	return t.pacer.Deadline()
}

// due reports whether a tick should run now.
func (t *ticker) due() bool {
	if t.ticksLeft == 0 {
		t.nextTick, t.ticksLeft = t.pacer.Advance(t.now)
	}
	return t.ticksLeft > 0
}

// next starts the tick that is due, and returns how many before it the pacer has dropped.
func (t *ticker) next() (dropped uint64) {
	dropped = uint64(t.nextTick - t.tick - 1)
	at := t.schedule.TimeOf(t.nextTick)
	// A gap too long for one update, as when the machine slept for days, adds nothing to the world's age.
	_ = t.timeline.Update(at.Sub(t.time))
	t.tick = t.nextTick
	t.time = at
	t.nextTick = t.nextTick.Add(1)
	t.ticksLeft--
	return dropped
}

// planRateChange puts the wanted rate into the schedule, and reports whether it did. It waits for the last change to
// be well past, since a schedule remembers only one earlier rate.
func (t *ticker) planRateChange() bool {
	last := t.schedule.After
	if last.Rate != 0 && t.time.Sub(last.Time) < rateNotice || t.wantedRate == t.rate() {
		return false
	}
	// A client's render clock slews by a tenth, so it needs ten times a growth of the interval as notice.
	notice := rateNotice + 10*max(0, time.Second/time.Duration(t.wantedRate)-t.interval())
	from := t.schedule.TickAt(t.networkTime(t.now).Add(notice)).Add(1)
	t.schedule = t.schedule.Change(from, t.wantedRate)
	t.pacer.SetSchedule(t.schedule)
	return true
}

func (t *ticker) rate() int { return t.schedule.RateAt(t.tick) }

func (t *ticker) interval() time.Duration { return t.schedule.IntervalAt(t.tick) }

func (t *ticker) networkTime(at clock.Instant) clock.NetworkTime {
	return clock.NetworkTime(0).Add(at.Sub(t.start))
}

func (t *ticker) wall() clock.WallMillis { return t.startWall.Add(t.time.Sub(0)) }

// saveStamp is the time of a save or a load. It stays unknown on a host with no wall clock.
func (t *ticker) saveStamp() clock.WallMillis {
	if t.startWall == 0 {
		return 0
	}
	return t.wall()
}

func (t *ticker) moment() snapshot.Moment {
	return snapshot.Moment{
		Now: t.now, Tick: t.tick, Time: t.time, Lag: t.networkTime(t.now).Sub(t.time), Schedule: t.schedule, StartWall: t.startWall,
	}
}
