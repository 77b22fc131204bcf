// Package replica is the client's machine: a copy of a zone, with everything that keeps it joined and in time.
//
// It is pure: a driver passes in the time and the packets. Package view interpolates, package predict predicts, and
// this package connects them to the server and to the game.
package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica/predict"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/playout"
	"github.com/tactus-netcode/tactus/stats"
)

// Options say what a client joins, and how it keeps time.
type Options struct {
	// Game is nil for a client that takes any game's schema from the server.
	Game *game.Game
	// URL is where the driver is asked to dial first.
	URL string
	Wish
	// ChoosesTransport says that the driver can dial a WebSocket in place of WebTransport.
	ChoosesTransport bool
	// Saved is from [Replica.Suspend].
	Saved []byte

	View playout.Options
	Lead clock.LeadOptions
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
// calls Poll at Deadline, and calls Frame for each frame. The game's callbacks run only inside Frame and Dispatch.
type Replica struct {
	options  Options
	game     *game.Game
	now      clock.Instant
	counters *stats.Client

	// Getting and staying connected.
	status  Status
	ended   *wire.Goodbye
	dialer  dialer
	greeter greeter
	socket  socket
	leave   *Leave

	// What belongs to one session on the server.
	session  *session // nil until the first welcome
	messages *messageChannel
	steps    stepsVersion
	rooms    roomList

	// What the game has set, which outlives a session.
	controls                  *predict.Controls
	callbacks                 callbacks
	taps                      taps
	prediction, interpolation bool
}

// New returns a replica that wants to dial at once. An error is about the wish or the saved session.
func New(o Options, now clock.Instant) (*Replica, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	counters := new(stats.Client)
	r := &Replica{
		options:       o,
		now:           now,
		counters:      counters,
		status:        StatusConnecting,
		dialer:        newDialer(o, now),
		greeter:       newGreeter(o),
		socket:        socket{timeout: protocol.DefaultTimeout, counters: counters},
		messages:      new(messageChannel),
		prediction:    true,
		interpolation: true,
	}
	if o.Game != nil {
		// Asking for the schema freezes the game.
		o.Game.Schema()
		r.setGame(o.Game)
	}
	return r, r.restore(o.Saved)
}

func (r *Replica) setGame(g *game.Game) {
	r.game = g
	r.controls = predict.NewControls(g)
}

// advanceClock notes the time of a driver's call. It never goes back, though a packet may have waited for its turn.
func (r *Replica) advanceClock(now clock.Instant) { r.now = max(r.now, now) }

// Frame advances the client to a new frame: it asks the game for its input, samples and sends the inputs that are due,
// predicts, moves the render clock, and runs the callbacks of what that clock has passed. The view of a client that has
// closed stays as it is.
func (r *Replica) Frame(now clock.Instant) {
	r.Dispatch(now)
	s := r.session
	if s == nil || s.isService || r.ended != nil {
		return
	}
	r.callbacks.input()
	// One of those callbacks may have closed the client.
	if r.ended == nil {
		r.runTicks(s)
		r.draw(s)
	}
	r.Dispatch(now)
}

// runTicks samples, predicts and sends the inputs that are due.
func (r *Replica) runTicks(s *session) {
	sampled, err := s.predictor.Advance(&predict.Frame{
		Now:     r.now,
		Server:  s.clock.serverTime(r.now),
		Link:    s.clock.estimator.Stats(),
		Claim:   s.view.Claim(),
		Playing: r.status == StatusPlaying,
		Predict: r.prediction && !r.steps.outdated,
	}, r.controls, s.view)
	for input, ok := s.predictor.NextSampled(); ok; input, ok = s.predictor.NextSampled() {
		r.taps.sampled(input.Sequence, input.Tick)
	}
	switch {
	case err != nil:
		r.end(protocol.Final(protocol.CodeExhausted, "%v", err))
	case sampled:
		r.sendUpdate(true)
	}
}

// draw works out every pose before it tells the game anything, so that a callback sees the whole frame. A
// predicted entity appears before the frame's events, and disappears after them.
func (r *Replica) draw(s *session) {
	drawn := s.view.Draw(r.now, r.interpolation)
	if !drawn {
		return
	}
	s.predictor.Draw(s.view.Frame().Elapsed, r.controls, s.view)
	r.deliverPredictions(s)
	r.deliverView(s)
	s.predictor.Retire(s.view, true)
	r.deliverPredictions(s)
	if !s.wasLoaded && s.view.Current().Missing == 0 {
		s.wasLoaded = true
		callAll(&r.callbacks.onLoaded)
	}
}

// Dispatch runs the callbacks that do not wait for the render clock: arrivals, messages, replies and changes of status.
func (r *Replica) Dispatch(now clock.Instant) {
	r.advanceClock(now)
	r.callbacks.runQueued()
	r.flushMessages()
}

// Pending reports whether Dispatch has anything to run.
func (r *Replica) Pending() bool { return r.callbacks.queue.Len() > 0 }

// SetPrediction switches prediction on or off.
func (r *Replica) SetPrediction(on bool) { r.prediction = on }

// SetCorrectionFade says how long it takes for 95% of a kind's correction to fade.
func (r *Replica) SetCorrectionFade(k *game.Kind, d time.Duration) {
	k.MustBeIn(r.game)
	r.controls.SetFade(k, d)
}

// SetInterpolation switches between the render clock and drawing each snapshot as it arrives.
func (r *Replica) SetInterpolation(on bool) { r.interpolation = on }
