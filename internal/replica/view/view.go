// Package view decides what a client draws of the server's state, and when the game hears of the server's events.
//
// Snapshots wait in a buffer until the render clock reaches them, and each frame is interpolated between two of them.
// Their events wait in a log, which gives out each once and in order. The package knows nothing of connections,
// prediction or callbacks: what the game should be told is queued as a [Report].
package view

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/playout"
)

// maxSkippedTicks keeps a server's absurd tick number from overflowing an int.
const maxSkippedTicks = 1 << 20

// A View is one session's entities as they are drawn, and its log of events.
type View struct {
	clock  *playout.Clock
	frame  Frame
	claim  protocol.ViewClaim
	buffer buffer
	blend  blendBack

	viewed, owned track
	shared        *scene.SharedCache

	log     eventLog
	reports order.Queue[Report]
}

// A Frame is the render clock's reading for one frame.
type Frame struct {
	// Time is the moment that was drawn. It means nothing until Started.
	Time    clock.NetworkTime
	Started bool
	// At is when the frame was drawn, and Elapsed is how long that was after the one before.
	At      clock.Instant
	Elapsed time.Duration
}

// New returns an empty view, whose log goes on after the snapshot that was applied last.
func New(g *game.Game, o playout.Options, applied clock.SnapshotID) *View {
	return &View{
		clock:  playout.NewClock(o),
		viewed: newTrack(g.ViewedLayouts()),
		owned:  newTrack(g.ExactLayouts()),
		shared: scene.NewSharedCache(g),
		log:    eventLog{stage: order.NewStage[Entry](applied)},
	}
}

// Add takes the state of a snapshot that is newer than all before it. If the snapshot before was still, unchangedUntil
// is the last tick that had that state.
func (v *View) Add(now clock.Instant, next scene.DecodedSnapshot, unchangedUntil clock.Tick, schedule clock.Schedule) {
	if next.Tick == 0 {
		// The bootstrap has no time, so the render clock learns nothing from it.
		v.buffer.add(next)
		return
	}
	arrival := playout.Arrival{Time: next.Time, At: now, Interval: schedule.IntervalAt(next.Tick), Still: next.Still}
	last := v.buffer.newest()
	if last.Still && unchangedUntil > last.Tick && unchangedUntil < next.Tick {
		// Repeat the old state at the end of the quiet, so that motion starts there and is not spread over all of it.
		last.Tick = unchangedUntil
		last.Time = schedule.TimeOf(unchangedUntil)
		last.Entered = nil
		last.Left = nil
		v.buffer.add(last)
		arrival.UnchangedUntil = last.Time
	}
	if last.Tick != 0 {
		ticksWithoutSnapshot := next.Tick.Sub(last.Tick) - int64(next.ID-last.ID)
		arrival.Skipped = int(max(0, min(ticksWithoutSnapshot, maxSkippedTicks)))
	}
	v.clock.Arrive(arrival)
	v.buffer.add(next)
}

// Heartbeat tells the render clock that the newest state still held at a time.
func (v *View) Heartbeat(now clock.Instant, t clock.NetworkTime) { v.clock.Heartbeat(t, now) }

// AnnounceRate tells the render clock of a schedule's change of tick rate.
func (v *View) AnnounceRate(s clock.Schedule) {
	v.clock.Announce(s.After.Time, s.IntervalAt(s.After.Tick.Add(1)))
}

// ResetClock sends the render clock to where it should be, at the next frame.
func (v *View) ResetClock() { v.clock.Reset() }

// Draw moves the render clock, works out every pose, and reports what the clock has passed. Without interpolation it
// draws the newest snapshot. It returns false while there is nothing to draw.
func (v *View) Draw(now clock.Instant, interpolate bool) bool {
	lastElapsed := v.frame.Elapsed
	reading, started := v.clock.Advance(now)
	v.frame = Frame{Time: reading.Time, Started: started, At: now, Elapsed: reading.Elapsed}
	render := reading.Time
	if !interpolate {
		render = v.buffer.newest().Time
	}
	moved := v.reach(render)
	before, current, next := v.buffer.around()
	if !current.Exists() {
		return false
	}

	var p placement
	var extrapolated time.Duration
	v.claim = protocol.ViewClaim{From: current.Tick, To: current.Tick}
	switch {
	case next.Exists():
		p.fraction = max(0, float64(render.Sub(current.Time))/float64(max(next.Time.Sub(current.Time), 1)))
		p.nextViewed = next.Viewed
		v.claim.To = next.Tick
		v.claim.Fraction = uint32(min(p.fraction*protocol.FractionSteps, protocol.FractionSteps-1))
	case current.Still:
		// Nothing moves, so the player sees the present.
		v.claim = protocol.ViewClaim{}
	case current.Tick != 0 && interpolate:
		extrapolated = min(reading.Waited, maxExtrapolation)
		p.ahead = extrapolated.Seconds()
		p.span = max(current.Time.Sub(before.Time), 1).Seconds()
	}
	if v.blend.extrapolationEnds(extrapolated, moved) {
		v.startBlendBack(lastElapsed)
	}
	p.fade = v.blend.advance(reading, extrapolated)

	if before.Tick == 0 {
		// The bootstrap has no time, so no speed can be measured from it.
		before = scene.DecodedSnapshot{}
	}
	v.viewed.draw(before.Viewed, current.Viewed, next.Viewed, &p)
	v.owned.draw(before.Owned, current.Owned, next.Owned, &p)
	v.playLog(render)
	return true
}

func (v *View) startBlendBack(lastElapsed time.Duration) {
	v.viewed.startBlendBack()
	v.owned.startBlendBack()
	v.blend.start(lastElapsed)
}

// DrawFinal takes the view to the newest state that has arrived, for a client that will draw no further. All that lay
// between is reported, in order.
func (v *View) DrawFinal() {
	v.reach(order.NoClock)
	current := v.buffer.current
	if current.Exists() {
		v.viewed.draw(nil, current.Viewed, nil, &placement{})
		v.owned.draw(nil, current.Owned, nil, &placement{})
	}
	if current.Tick != 0 {
		v.frame.Time = max(v.frame.Time, current.Time)
		v.frame.Started = true
	}
	v.FlushLog()
}

// reach goes through the snapshots up to a time, and reports whether there were any. An entity appears before the
// events of its first tick, and disappears after those of its last.
func (v *View) reach(render clock.NetworkTime) (moved bool) {
	for v.buffer.isDue(render) {
		from, to := v.buffer.advance()
		v.playLog(to.Time - 1)
		v.reports.Push(Report{What: EntitiesChanged, Changes: appearances(from, to)})
		v.playLog(to.Time)
		v.reports.Push(Report{What: EntitiesChanged, Changes: disappearances(from, to)})
		moved = true
	}
	return moved
}

// Frame returns the render clock's reading at the last frame.
func (v *View) Frame() Frame { return v.frame }

// Current returns the newest snapshot that the render clock has reached. It lasts until the next frame.
func (v *View) Current() scene.DecodedSnapshot { return v.buffer.current }

// Claim says what the last frame showed, for the server's lag compensation.
func (v *View) Claim() protocol.ViewClaim { return v.claim }

// Stats returns the render clock's readings.
func (v *View) Stats() playout.Stats { return v.clock.Stats() }
