package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// maxQueuedArrivals bounds the calls of OnArrival that wait for a game that has stopped dispatching. Later snapshots
// are handled as usual, without that call.
const maxQueuedArrivals = 1024

// The callbacks that take several arguments.
type (
	// A ChangeFunc hears of an entity that has appeared or disappeared, with its first or last state.
	ChangeFunc func(scene.Change, scene.Pose)
	// An EventFunc hears of a packed event.
	EventFunc func(payload []byte, when scene.Occurrence)
	// A MessageFunc hears of a packed message, with its stamp on the local clock and how long ago that was.
	MessageFunc func(payload []byte, at clock.Instant, age time.Duration)
)

// callbacks are the game's functions, and the calls of them that wait for Dispatch.
type callbacks struct {
	onStatus              listeners[func(Status)]
	onInput               listeners[func()]
	onEnter, onMissed     listeners[func()]
	onOutdated, onLoaded  listeners[func()]
	onRooms               listeners[func()]
	onQueue               listeners[func(wire.QueueStatus)]
	onSnapshot, onArrival listeners[func(stats.Snapshot)]
	onChange              listenersBy[*game.Kind, ChangeFunc]
	onCorrection          listenersBy[*game.Kind, func(state.ID, float64)]
	onEvent, onWithdrawn  listenersBy[*game.Payload, EventFunc]
	onMessage             listenersBy[*game.Payload, MessageFunc]

	queue          order.Queue[queuedCall] // in the order of their causes
	queuedArrivals int
}

// A queuedCall is a function or, if that is nil, an arrival. There is one of those each tick, so it must not allocate.
type queuedCall struct {
	run     func()
	arrival stats.Snapshot
}

// later queues a function for Dispatch.
func (c *callbacks) later(f func()) { c.queue.Push(queuedCall{run: f}) }

func (c *callbacks) queueArrival(s stats.Snapshot) {
	if c.queuedArrivals < maxQueuedArrivals {
		c.queuedArrivals++
		c.queue.Push(queuedCall{arrival: s})
	}
}

// backlog counts the calls that wait, leaving out arrivals, which have their own bound.
func (c *callbacks) backlog() int { return c.queue.Len() - c.queuedArrivals }

// runQueued empties the queue, including what is added meanwhile.
func (c *callbacks) runQueued() {
	for c.queue.Len() > 0 {
		call := c.queue.Pop()
		if call.run != nil {
			call.run()
			continue
		}
		c.queuedArrivals--
		for f := range c.onArrival.all {
			f(call.arrival)
		}
	}
}

func (c *callbacks) status(s Status) {
	for f := range c.onStatus.all {
		f(s)
	}
}

func (c *callbacks) input() {
	for f := range c.onInput.all {
		f()
	}
}

func (c *callbacks) enter() {
	for f := range c.onEnter.all {
		f()
	}
}

func (c *callbacks) missed() {
	for f := range c.onMissed.all {
		f()
	}
}

func (c *callbacks) snapshot(s stats.Snapshot) {
	for f := range c.onSnapshot.all {
		f(s)
	}
}

// watches is false if changes to a kind need not be looked for.
func (c *callbacks) watches(k *game.Kind) bool { return c.onChange.of(k) != nil }

func (c *callbacks) change(k *game.Kind, change scene.Change, pose scene.Pose) {
	for f := range c.onChange.of(k).all {
		f(change, pose)
	}
}

func (c *callbacks) correction(k *game.Kind, id state.ID, size float64) {
	for f := range c.onCorrection.of(k).all {
		f(id, size)
	}
}

func (c *callbacks) event(p *game.Payload, payload []byte, when scene.Occurrence) {
	for f := range c.onEvent.of(p).all {
		f(payload, when)
	}
}

func (c *callbacks) withdrawn(p *game.Payload, payload []byte, when scene.Occurrence) {
	for f := range c.onWithdrawn.of(p).all {
		f(payload, when)
	}
}

func (c *callbacks) message(p *game.Payload, payload []byte, at clock.Instant, age time.Duration) {
	for f := range c.onMessage.of(p).all {
		f(payload, at, age)
	}
}

// OnStatus adds a callback for each change of status.
func (r *Replica) OnStatus(f func(Status)) (remove func()) { return r.callbacks.onStatus.add(f) }

// OnInput adds a callback for each frame of a session, which runs just before inputs are sampled.
func (r *Replica) OnInput(f func()) (remove func()) { return r.callbacks.onInput.add(f) }

// OnEnter adds a callback for each new session.
func (r *Replica) OnEnter(f func()) (remove func()) { return r.callbacks.onEnter.add(f) }

// OnLoaded adds a callback for the first frame of each session whose view is complete.
func (r *Replica) OnLoaded(f func()) (remove func()) { return r.callbacks.onLoaded.add(f) }

// OnMissed adds a callback for when events or messages may have been missed.
func (r *Replica) OnMissed(f func()) (remove func()) { return r.callbacks.onMissed.add(f) }

// OnSnapshot adds a callback for each snapshot, in order, as the render clock reaches it.
func (r *Replica) OnSnapshot(f func(stats.Snapshot)) (remove func()) {
	return r.callbacks.onSnapshot.add(f)
}

// OnArrival adds a callback for each snapshot, in the order of arrival.
func (r *Replica) OnArrival(f func(stats.Snapshot)) (remove func()) {
	return r.callbacks.onArrival.add(f)
}

// OnChange adds a callback for the entities of a kind that appear and disappear.
func (r *Replica) OnChange(k *game.Kind, f ChangeFunc) (remove func()) {
	k.MustBeIn(r.game)
	return r.callbacks.onChange.add(k, f)
}

// OnCorrection adds a callback for each correction of an entity of a kind, with how far that moved it.
func (r *Replica) OnCorrection(k *game.Kind, f func(id state.ID, size float64)) (remove func()) {
	k.MustBeIn(r.game)
	return r.callbacks.onCorrection.add(k, f)
}

// OnEvent adds a callback for an event.
func (r *Replica) OnEvent(p *game.Payload, f EventFunc) (remove func()) {
	p.MustBeIn(r.game)
	return r.callbacks.onEvent.add(p, f)
}

// OnWithdrawn adds a callback for a predicted event that the server did not confirm.
func (r *Replica) OnWithdrawn(p *game.Payload, f EventFunc) (remove func()) {
	p.MustBeIn(r.game)
	return r.callbacks.onWithdrawn.add(p, f)
}

// OnMessage adds a callback for a message.
func (r *Replica) OnMessage(p *game.Payload, f MessageFunc) (remove func()) {
	p.MustBeIn(r.game)
	return r.callbacks.onMessage.add(p, f)
}
