// Package zone is the server's machine: one run of one world, with its players and their sessions.
//
// It is pure. A driver passes in the time and the packets that have arrived, takes packets out through a
// [protocol.Conn], and asks for the next deadline. No method is safe for concurrent use, unless it says so.
//
// A [Zone] is made of parts, none of which knows it: the ticker, the world, its frames, the event log, the stepper, the
// relay of inputs, the roster of players with their sessions, the seating, and the storage. The zone calls them in turn, and is alone in calling the
// game's hooks. Package snapshot is each session's stream of snapshots, and package saver talks to the store.
package zone

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/prefetch"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// DefaultName is the zone that a hello which names none goes to.
const DefaultName = "main"

// A Zone is one run of one world on a server.
//
// A driver calls Step and then Flush until Step returns false, and comes back at Deadline. It calls Flush after
// Receive or Run too, to send replies without waiting for a tick. Each of these recovers a panic in the game's code.
type Zone struct {
	entities

	env     env
	world   world
	frames  frames
	events  eventLog
	stepper stepper
	relay   relay
	roster  roster
	storage *storage // nil if nothing is saved

	seating  seating
	moves    moves
	bookings []*booking
	params   *state.Value // nil until they are asked for

	hooks     Hooks
	handlers  []handler // by message
	rand      *rand.Rand
	cutscenes uint32

	status status
	// in and view are memory that each packet, and each player's flush, reuses.
	in   wire.ClientEnvelope
	view snapshot.View
	// memory lists what the next ticks will use, with a part for each place in the roster.
	memory prefetch.Set
}

// status is how far a zone is on its way to its end.
type status struct {
	unflushed  bool // the last tick has not been sent
	emptySince clock.NetworkTime
	draining   bool
	closing    *wire.Goodbye // it is to end once the game's code returns
	ended      *wire.Goodbye
	panicked   bool
}

// New opens a zone under completed rules. It has ended already if the game's Open panicked. A persistent zone is
// [Zone.Loading] instead, and calls Open later.
func New(rules *Rules, host Host) *Zone {
	z := &Zone{
		world:    newWorld(rules.Game),
		frames:   newFrames(rules.Game),
		roster:   newRoster(),
		handlers: make([]handler, len(rules.Game.Messages())),
		rand:     rand.New(rand.NewChaCha8(host.Seed)),
	}
	z.env.init(rules, host)
	z.seating = newSeating(&z.env)
	z.entities = entities{&z.world}
	z.stepper = stepper{entities: z.entities, env: &z.env, events: &z.events}
	z.openStorage()
	if !z.Loading() {
		z.Run(host.Start, z.callOpen)
	}
	return z
}

func (z *Zone) callOpen() {
	z.hooks = z.env.rules.Open(z)
	z.seating.changed = true
}

// Run calls outside code between two ticks. While the zone is loading, that waits.
func (z *Zone) Run(now clock.Instant, f func()) {
	z.env.ticker.advance(now)
	switch {
	case z.hasEnded():
	case z.Loading():
		z.storage.postponed = append(z.storage.postponed, f)
	default:
		defer z.recoverPanic()
		f()
		z.applyDeferred()
	}
}

// recoverPanic ends the zone if the game's code has panicked. Its state can no longer be trusted, so no hook runs
// again and nothing more is saved.
func (z *Zone) recoverPanic() {
	cause := recover()
	if cause == nil {
		return
	}
	z.env.notify(Panicked, fmt.Sprintf("%v\n%s", cause, debug.Stack()))
	z.hooks = Hooks{}
	z.status.panicked = true
	z.storage.forbidSaving()
	z.end(protocol.Final(protocol.CodeFailed, "the zone stopped after an error in the game's code"))
}

// Deadline returns when the next tick is due, or the next work on a save.
func (z *Zone) Deadline() clock.Instant {
	if z.hasEnded() || z.Loading() {
		return z.storageDeadline()
	}
	return min(z.env.ticker.deadline(), z.storageDeadline())
}

// Step runs one tick if one is due, and reports whether it did.
func (z *Zone) Step(now clock.Instant) (ran bool) {
	z.env.ticker.advance(now)
	if z.hasEnded() || z.Loading() || !z.env.ticker.due() {
		z.runSaver()
		return false
	}
	z.startTick()
	defer z.recoverPanic()
	z.expire()
	if z.status.closing == nil {
		z.announceFailedMoves()
	}
	z.applyDeferred()
	// A zone that is closing may still wait for its players' new room.
	if z.status.closing != nil || z.hasEnded() {
		return false
	}
	z.announceRate()
	z.world.anyMayMove()
	for _, p := range z.roster.players {
		z.stepper.runInputs(p)
	}
	for _, p := range z.roster.bots {
		z.stepper.runBot(p)
	}
	z.stepper.runMotions()
	if z.env.rules.Service == NoService {
		z.stepper.runWorld()
	}
	call(z.hooks.Tick)
	z.applyDeferred()
	if !z.hasEnded() {
		z.finishTick()
	}
	return true
}

func (z *Zone) startTick() {
	dropped := z.env.ticker.next()
	z.env.stats.Ticks++
	if dropped > 0 {
		z.env.stats.DroppedTicks += dropped
		z.env.notify(TicksDropped, fmt.Sprint(dropped))
	}
}

func (z *Zone) announceRate() {
	changed := z.env.ticker.planRateChange()
	if !changed {
		return
	}
	for _, p := range z.roster.players {
		p.session.stream.AnnounceSchedule()
	}
}

// finishTick captures the world once, and works out each player's part of it and of the tick's events.
func (z *Zone) finishTick() {
	z.world.snapMembers()
	z.relay.gather(&z.world, z.env.ticker.tick)
	z.world.sweep()
	z.frames.capture(&z.env, &z.world)
	z.frames.remember(&z.env)
	radius := meanRadius(&z.env, z.roster.players)
	z.frames.index(&z.world, radius)
	z.events.prepare(&z.world, radius)
	z.frames.endingTick = true
	for _, p := range z.roster.players {
		z.frames.updateInterest(&z.env, &z.world, p)
		z.events.queueIndexed(p)
	}
	z.frames.endingTick = false
	z.events.clear()
	z.world.forgetMoves()
	z.status.unflushed = true
}

// Flush sends what is ready: reliable messages at any time, and after a tick its snapshots. The time is read afresh
// after Step, so that clients learn how late a slow tick was.
func (z *Zone) Flush(now clock.Instant) {
	z.env.ticker.advance(now)
	if z.hasEnded() {
		return
	}
	defer z.recoverPanic()
	moment := z.env.ticker.moment()
	for place, p := range z.roster.players {
		z.env.noteProgress()
		p.session.flushMessages(&z.env)
		if z.status.unflushed {
			// In a large zone the next player's memory has left the cache again. It comes back during this one's send.
			z.memory.LoadPart(place + 1)
			z.view = z.viewOf(p)
			z.view.Relayed = z.relay.packFor(z.view.Sight)
			p.session.flushState(&z.env, &moment, &z.view, p.input != nil)
		}
	}
	if z.status.unflushed {
		z.relistMemory()
	}
	z.status.unflushed = false
	z.runSaver()
}

// Drain refuses new players from now on, tells the game, and ends the zone once nobody is connected. A persistent
// world has no match to finish, so it ends at once unless the game has a hook for this.
func (z *Zone) Drain(now clock.Instant) {
	if z.storage.savesWorld() && z.hooks.Drain == nil {
		z.Stop(now, protocol.ShuttingDown())
	}
	z.Run(now, func() {
		if !z.status.draining {
			z.status.draining = true
			z.seating.entry.Close(protocol.ShuttingDown())
			z.storage.saveSoon()
			call(z.hooks.Drain)
		}
	})
}

// Stop ends the zone now, with a goodbye to everyone in it.
func (z *Zone) Stop(now clock.Instant, why *wire.Goodbye) {
	if z.Loading() {
		z.end(why)
	}
	z.Run(now, func() { z.status.closing = why })
}

// Abort ends the zone with no hook and no further save, for a driver that has given its keys to others.
func (z *Zone) Abort(now clock.Instant, why *wire.Goodbye) {
	z.env.ticker.advance(now)
	z.storage.forbidSaving()
	z.end(why)
}

// Ended returns why the zone ended, or nil while it runs.
func (z *Zone) Ended() *wire.Goodbye { return z.status.ended }

// Done reports whether the zone has ended, made its last commit, and let go of its name and its profiles.
func (z *Zone) Done() bool { return z.hasEnded() && (z.storage == nil || z.storage.phase == finished) }

func (z *Zone) hasEnded() bool { return z.status.ended != nil }

// end says goodbye to whoever is left, with no hook.
func (z *Zone) end(why *wire.Goodbye) {
	if z.hasEnded() {
		return
	}
	z.status.ended = why
	z.seating.entry.Close(why)
	for _, p := range z.roster.players {
		z.endSession(p.session, why)
		call(p.unreserve)
	}
	z.roster.removePlayers()
	z.discardPosts()
	z.env.notify(Closed, why.Reason)
}

func call(hook func()) {
	if hook != nil {
		hook()
	}
}
