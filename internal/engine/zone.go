package engine

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/stats"
)

// DefaultZone is where a hello that names no zone goes.
const DefaultZone = "main"

// A Zone is one run of one world on a server.
//
// A driver calls Step and then Flush until Step returns false, and comes back at Deadline. It calls Flush after
// Receive or Run too, to send replies without waiting for a tick. Each of these contains a panic in the game's code.
type Zone struct {
	rules *Rules
	host  Host
	hooks Hooks
	rand  *rand.Rand
	stats stats.Zone

	pacer      *clock.Pacer
	schedule   clock.Schedule
	wantedRate int
	tick       clock.Tick
	time       clock.NetworkTime
	dueTick    clock.Tick // the next of the ticks that the pacer has handed out
	due        int
	now        clock.Instant
	unsent     bool // the last tick has not been flushed

	world
	projection
	events
	handlers []Handler // by message
	step     Step
	undo     *undo   // nil outside Join
	sender   *Player // whose message is being handled, or nil

	players    []*Player
	departed   []*session // that are over, kept to tell a client that comes back why, or where to go
	lastPlayer uint64
	cutscenes  uint32
	emptySince clock.NetworkTime
	draining   bool
	closing    *wire.Goodbye // the game has asked to close
	ended      *wire.Goodbye

	saver         *saver // nil if nothing is saved
	saved         savedWorld
	timeline      save.Timeline
	loaded        bool
	loadedVersion uint64
	panicked      bool

	in               wire.ClientEnvelope
	out              wire.ServerEnvelope
	packet, fragment []byte
}

// NewZone opens a zone under completed rules. It has ended already if the game's Open panicked. A persistent
// zone is [Zone.Loading] instead, and calls Open later.
func NewZone(rules *Rules, host Host) *Zone {
	z := &Zone{
		rules: rules, host: host, rand: rand.New(rand.NewChaCha8(host.Seed)),
		schedule: clock.NewSchedule(rules.Rate), wantedRate: rules.Rate, now: host.Start,
		world: newWorld(rules.Game), projection: newProjection(rules.Game),
		handlers: make([]Handler, len(rules.Game.messages)),
	}
	z.pacer = clock.NewPacer(z.schedule, host.Start, clock.PacerOptions{})
	if z.saver = newSaver(z); !z.Loading() {
		z.Run(host.Start, z.openGame)
	}
	return z
}

// Run calls outside code between two ticks.
func (z *Zone) Run(now clock.Instant, f func()) {
	switch {
	case !z.enter(now):
	case z.Loading():
		z.saver.postponed = append(z.saver.postponed, f)
	default:
		defer z.contain()
		f()
		z.settle()
	}
}

// enter notes the time of a driver's call, and reports whether the zone is still running.
func (z *Zone) enter(now clock.Instant) bool {
	z.now = max(z.now, now)
	return z.ended == nil
}

// contain ends the zone if the game's code has panicked. Its state can no longer be trusted, so no hook runs again.
func (z *Zone) contain() {
	if cause := recover(); cause != nil {
		z.notify(Panicked, nil, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		z.hooks, z.panicked = Hooks{}, true
		z.saver.spoil(errPanicked)
		z.end(farewell(CodeFailed, "the zone stopped after an error in the game's code"))
	}
}

// Deadline returns when the next tick is due, or the next work on a save.
func (z *Zone) Deadline() clock.Instant {
	switch {
	case z.ended != nil || z.Loading():
		return z.saver.deadline()
	case z.due > 0:
		return z.now
	}
	return min(z.pacer.Deadline(), z.saver.deadline())
}

// Step runs one tick if one is due, and reports whether it did.
func (z *Zone) Step(now clock.Instant) (ran bool) {
	if !z.enter(now) || z.Loading() || !z.takeTick() {
		z.keep()
		return false
	}
	defer z.contain()
	z.expire()
	z.settle()
	if z.ended != nil {
		return false
	}
	z.announceRate()
	for _, p := range z.players {
		p.session.runInputs()
	}
	z.runMotions()
	call(z.hooks.Tick)
	z.settle()
	if z.ended == nil {
		z.project()
	}
	return true
}

func (z *Zone) takeTick() bool {
	if z.due == 0 {
		if z.dueTick, z.due = z.pacer.Advance(z.now); z.due == 0 {
			return false
		}
		if dropped := z.dueTick - z.tick - 1; dropped > 0 {
			z.stats.DroppedTicks += uint64(dropped)
			z.notify(TicksDropped, nil, fmt.Sprint(dropped))
		}
	}
	// A gap too long for one update, as when the machine slept for days, adds nothing to the world's age.
	_ = z.timeline.Update(z.schedule.TimeOf(z.dueTick).Sub(z.time))
	z.tick, z.time = z.dueTick, z.schedule.TimeOf(z.dueTick)
	z.dueTick, z.due = z.dueTick.Add(1), z.due-1
	z.stats.Ticks++
	return true
}

// announceRate waits for the last change to be well past, since a schedule remembers only one earlier rate.
func (z *Zone) announceRate() {
	last := z.schedule.After
	if last.Rate != 0 && z.time.Sub(last.Time) < rateNotice || z.wantedRate == z.schedule.RateAt(z.tick) {
		return
	}
	// A client's render clock slews by a tenth, so it needs ten times a growth of the interval as notice.
	notice := rateNotice + 10*max(0, time.Second/time.Duration(z.wantedRate)-z.schedule.IntervalAt(z.tick))
	z.schedule = z.schedule.Change(z.schedule.TickAt(z.networkTime(z.now).Add(notice)).Add(1), z.wantedRate)
	z.pacer.SetSchedule(z.schedule)
	for _, p := range z.players {
		p.session.scheduleFrom = p.session.ledger.Newest + 1
	}
}

// Flush sends what is ready: reliable messages at any time, and after a tick its snapshots. The time is read afresh
// after Step, so that clients learn how late a slow tick was.
func (z *Zone) Flush(now clock.Instant) {
	if !z.enter(now) {
		return
	}
	defer z.contain()
	for _, p := range z.players {
		z.host.noteProgress()
		p.session.flushMail()
		if z.unsent {
			p.session.flushState()
		}
	}
	z.unsent = false
	z.keep()
}

// Drain refuses new players from now on, tells the game, and ends the zone once nobody is connected. A persistent
// world has no match to finish, so it ends at once unless the game has a hook for this.
func (z *Zone) Drain(now clock.Instant) {
	if z.saver != nil && z.saver.world != nil && z.hooks.Drain == nil {
		z.Stop(now, ShuttingDown())
	}
	z.Run(now, func() {
		if !z.draining {
			z.draining = true
			z.saver.saveSoon()
			call(z.hooks.Drain)
		}
	})
}

// Stop ends the zone now, with a goodbye to everyone in it.
func (z *Zone) Stop(now clock.Instant, why *wire.Goodbye) {
	if z.Loading() {
		z.end(why)
	}
	z.Run(now, func() { z.closing = why })
}

// Abort ends the zone with no hook and no further save, for a driver that has given its keys to others.
func (z *Zone) Abort(now clock.Instant, why *wire.Goodbye) {
	z.enter(now)
	z.saver.spoil(errZoneEnded)
	z.end(why)
}

// Ended returns why the zone ended, or nil while it runs.
func (z *Zone) Ended() *wire.Goodbye { return z.ended }

func (z *Zone) end(why *wire.Goodbye) {
	if z.ended != nil {
		return
	}
	z.ended = why
	for _, p := range z.players {
		p.session.part(why)
		call(p.unreserve)
	}
	for _, s := range z.departed {
		if !s.player.awaitsCommit {
			s.hangUp(retryable(farewell(why.Code, "%s", why.Reason)))
		}
	}
	z.players = nil
	z.notify(Closed, nil, why.Reason)
}

func call(hook func()) {
	if hook != nil {
		hook()
	}
}

func (z *Zone) networkTime(at clock.Instant) clock.NetworkTime {
	return clock.NetworkTime(0).Add(at.Sub(z.host.Start))
}

// Name returns the zone's name.
func (z *Zone) Name() string { return z.host.Name }

// Epoch returns what names this run of the zone.
func (z *Zone) Epoch() clock.Epoch { return z.host.Epoch }

// Tick returns the tick that is running, or ran last.
func (z *Zone) Tick() clock.Tick { return z.tick }

// Now returns that tick's time.
func (z *Zone) Now() clock.NetworkTime { return z.time }

// Wall returns that tick's time as UTC.
func (z *Zone) Wall() clock.WallMillis { return z.wallAt(z.time) }

func (z *Zone) wallAt(t clock.NetworkTime) clock.WallMillis { return z.host.Wall.Add(t.Sub(0)) }

// Schedule returns how ticks convert to time.
func (z *Zone) Schedule() clock.Schedule { return z.schedule }

// SetRate asks for another tick rate.
func (z *Zone) SetRate(rate int) error {
	if err := checkRate(rate); err != nil {
		return err
	}
	z.wantedRate = rate
	return nil
}

// Rand returns the game's random numbers.
func (z *Zone) Rand() *rand.Rand { return z.rand }

// NextCutscene returns a run ID that the zone has not used.
func (z *Zone) NextCutscene() uint32 {
	z.cutscenes = max(z.cutscenes, z.cutscenes+1)
	return z.cutscenes
}

// Close ends the zone once the game's code returns.
func (z *Zone) Close(reason string) { z.closing = farewell(CodeClosed, "%s", reason) }

// Post has the driver run f between two ticks. It is safe for concurrent use.
func (z *Zone) Post(f func()) { z.host.Post(f) }

// Players returns the players, in the order in which they joined.
func (z *Zone) Players() []*Player { return z.players }

// Stats returns the zone's readings.
func (z *Zone) Stats() stats.Zone {
	s := z.stats
	s.Players, s.Connected = len(z.players), z.connected()
	for i, k := range z.rules.Game.kinds {
		if k.Mode != state.Shared {
			s.Entities += z.tables[i].live
		}
	}
	return s
}

func (z *Zone) connected() (n int) {
	for _, p := range z.players {
		if p.Connected() {
			n++
		}
	}
	return n
}
