// Package replica is the client's machine: a copy of a zone, with everything that keeps it joined and in time.
package replica

import (
	"math/rand/v2"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/playout"
	"github.com/tactus-netcode/tactus/stats"
)

// Options say what a client joins, and how it keeps time.
type Options struct {
	// Game is nil for a client that takes any game's schema from the server.
	Game *game.Game
	// URL is where the driver is asked to dial first.
	URL        string
	Zone       string
	CreateRoom bool
	// ChoosesTransport says that the driver can dial a WebSocket in place of WebTransport.
	ChoosesTransport bool
	// Saved is from [Replica.Suspend].
	Saved []byte

	View playout.Options
	Lead clock.LeadOptions
	// InputWindow and ReorderGrace are wishes; zero leaves them to the server.
	InputWindow, ReorderGrace time.Duration
	// GiveUpAfter ends the attempts to reconnect. Zero means two minutes.
	GiveUpAfter time.Duration
	// Seed spreads the attempts of many clients over time.
	Seed uint64
	// Nonce is a random number, new for each replica, that the client's ID is made from.
	Nonce uint64
}

// A Replica is a client's copy of a zone, with everything that keeps it joined and in time.
//
// A driver dials when Dial says so, and reports with Connected or Disconnected. It passes each envelope to Receive,
// calls Poll at Deadline, and calls Frame for each frame. The game's callbacks run only inside Frame and Dispatch,
// but for OnArrival.
type Replica struct {
	options Options
	game    *game.Game
	now     clock.Instant
	stats   stats.Client
	rand    *rand.Rand

	connection
	correspondence
	world    *mirror // nil until the first welcome
	controls []control

	listeners
	calls order.Queue[func()] // for the game, in the order in which their causes arrived

	noPrediction, noInterpolation bool

	in     wire.ServerEnvelope
	out    wire.ClientEnvelope
	packet []byte
	bits   state.Writer
}

// listeners are the game's callbacks. They outlive each world. The maps are only ever looked up in.
type listeners struct {
	onStatus              []func(Status)
	onEnter, onMissed     []func()
	onSnapshot, onArrival []func(stats.Snapshot)
	onChange              map[*game.Kind][]func(Change, Pose)
	onEvent, onWithdrawn  map[*game.Payload][]func([]byte, Occurrence)
	onMessage             map[*game.Payload][]func(payload []byte, at clock.Instant, age time.Duration)
	taps                  []Tap
}

// New returns a replica that wants to dial at once. An error is about the saved session.
func New(o Options, now clock.Instant) (*Replica, error) {
	r := &Replica{
		options: o, now: now, rand: rand.New(rand.NewPCG(o.Seed, 0)),
		connection: connection{url: o.URL, zone: o.Zone, dialAt: now, lostAt: now, timeout: protocol.DefaultTimeout, greeter: newGreeter(o.Nonce)},
		listeners: listeners{
			onChange: map[*game.Kind][]func(Change, Pose){}, onMessage: map[*game.Payload][]func([]byte, clock.Instant, time.Duration){},
			onEvent: map[*game.Payload][]func([]byte, Occurrence){}, onWithdrawn: map[*game.Payload][]func([]byte, Occurrence){},
		},
	}
	if o.Game != nil {
		o.Game.Schema()
		r.adopt(o.Game)
	}
	return r, r.restore(o.Saved)
}

func (r *Replica) adopt(g *game.Game) {
	r.game, r.controls = g, make([]control, len(g.Inputs()))
	for i, in := range g.Inputs() {
		r.controls[i] = newControl(in.Layout)
	}
}

// Frame advances the client to a new frame: it samples and sends the inputs that are due, predicts, moves the render
// clock, and runs the callbacks of what that clock has passed. The view of a client that has closed stays as it is.
func (r *Replica) Frame(now clock.Instant) {
	r.Dispatch(now)
	if w := r.world; w != nil && r.ended == nil {
		if w.tickInputs() {
			r.sendUpdate(true)
		}
		w.draw()
		r.Dispatch(now)
	}
}

// Dispatch runs the callbacks that do not wait for the render clock: messages, replies and changes of status.
func (r *Replica) Dispatch(now clock.Instant) {
	r.now = max(r.now, now)
	for r.calls.Len() > 0 {
		r.calls.Pop()()
	}
	r.flushMail()
}

// Pending reports whether Dispatch has anything to run.
func (r *Replica) Pending() bool { return r.calls.Len() > 0 }

func (r *Replica) tell(listeners *[]func()) {
	r.calls.Push(func() {
		for _, f := range *listeners {
			f()
		}
	})
}

// OnStatus adds a callback for each change of status.
func (r *Replica) OnStatus(f func(Status)) { r.onStatus = append(r.onStatus, f) }

// OnEnter adds a callback for each new world.
func (r *Replica) OnEnter(f func()) { r.onEnter = append(r.onEnter, f) }

// OnMissed adds a callback for when events or messages may have been missed.
func (r *Replica) OnMissed(f func()) { r.onMissed = append(r.onMissed, f) }

// OnSnapshot adds a callback for each snapshot, in order, as the render clock reaches it.
func (r *Replica) OnSnapshot(f func(stats.Snapshot)) { r.onSnapshot = append(r.onSnapshot, f) }

// OnArrival adds a callback for each snapshot as it arrives. It runs inside Receive.
func (r *Replica) OnArrival(f func(stats.Snapshot)) { r.onArrival = append(r.onArrival, f) }

// OnChange adds a callback for the entities of a kind that appear and disappear.
func (r *Replica) OnChange(k *game.Kind, f func(Change, Pose)) {
	k.IndexIn(r.game)
	r.onChange[k] = append(r.onChange[k], f)
}

// OnEvent adds a callback for an event.
func (r *Replica) OnEvent(p *game.Payload, f func([]byte, Occurrence)) {
	p.IndexIn(r.game)
	r.onEvent[p] = append(r.onEvent[p], f)
}

// OnWithdrawn adds a callback for a predicted event that the server did not confirm.
func (r *Replica) OnWithdrawn(p *game.Payload, f func([]byte, Occurrence)) {
	p.IndexIn(r.game)
	r.onWithdrawn[p] = append(r.onWithdrawn[p], f)
}

// OnMessage adds a callback for a message.
func (r *Replica) OnMessage(p *game.Payload, f func(payload []byte, at clock.Instant, age time.Duration)) {
	p.IndexIn(r.game)
	r.onMessage[p] = append(r.onMessage[p], f)
}

// SetPrediction switches prediction on or off.
func (r *Replica) SetPrediction(on bool) { r.noPrediction = !on }

// SetInterpolation switches between the render clock and drawing each snapshot as it arrives.
func (r *Replica) SetInterpolation(on bool) { r.noInterpolation = !on }
