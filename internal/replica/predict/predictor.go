// Package predict runs entities ahead of the server: the player's own, what its steps spawn, and the members of the
// world step.
//
// Each tick of the pacer samples an input, keeps it for sending, and steps those entities. When the server's state
// arrives they go back to that, and the ticks since are replayed. The package knows nothing of connections,
// interpolation or callbacks: what the game should be told is queued as a [Report].
package predict

import (
	"errors"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// ErrExhausted says that no further input can be numbered.
var ErrExhausted = errors.New("the session's input sequence is used up")

// A Predictor is one session's inputs, and all that is predicted from them.
type Predictor struct {
	game     *game.Game
	counters *stats.Client

	timeline timeline
	inputs   inputQueue
	sampled  order.Queue[Sampled]
	base     base
	budget   replayBudget
	// enabled holds while prediction is switched on, and the timeline has started.
	enabled bool

	bodies     bodies
	events     events
	simulation simulation
	smoother   smoother
	shared     *scene.SharedCache // the members, as they are drawn
	changes    order.Queue[Report]
}

// A View is what the client draws of the entities that it does not predict.
type View interface {
	// Pose returns an entity as the last frame drew it.
	Pose(k *game.Kind, id state.ID) (scene.Pose, bool)
	// Current returns the newest snapshot that the render clock has reached.
	Current() scene.DecodedSnapshot
}

// A Frame is what the predictor needs to know of one frame.
type Frame struct {
	Now clock.Instant
	// Server is the estimate of network time now, and Link is what the estimator knows of the round trip.
	Server clock.NetworkTime
	Link   clock.EstimatorStats
	// Claim is what the player is looking at.
	Claim protocol.ViewClaim
	// Playing says that inputs can reach the server. Without it none are sampled.
	Playing bool
	// Predict is false when the game has switched prediction off. Inputs are sampled all the same.
	Predict bool
}

// Sampled names an input that a tick has taken.
type Sampled struct {
	Sequence clock.InputSequence
	Tick     clock.Tick
}

// New returns a predictor with no state yet. It counts inputs, corrections and withdrawals in counters.
func New(g *game.Game, now clock.Instant, schedule clock.Schedule, lead clock.LeadOptions, counters *stats.Client) *Predictor {
	p := &Predictor{
		game:     g,
		counters: counters,
		timeline: newTimeline(now, schedule, lead),
		bodies:   newBodies(),
		events:   events{counters: counters},
		shared:   scene.NewSharedCache(g),
	}
	p.simulation = newSimulation(g, &p.base, &p.inputs, &p.bodies, &p.events)
	return p
}

// SetSchedule takes a change of tick rate.
func (p *Predictor) SetSchedule(s clock.Schedule) { p.timeline.setSchedule(s) }

// Connect begins a connection, on which the server has given up the inputs after acked. Each input is then held back
// from prediction for a delay, in ticks.
func (p *Predictor) Connect(acked clock.InputSequence, delay uint32) {
	p.inputs.restart(acked)
	p.timeline.delay = int64(min(delay, protocol.MaxInputDelay))
}

// Acknowledge stops the resending of the inputs that the server has run, and learns from how early they reached it.
func (p *Predictor) Acknowledge(now clock.Instant, report *wire.InputReport) {
	// A tab that was hidden from the start may have lost its entity before any frame saw it. Its inputs must still flow,
	// since they tell the game that it is back.
	inputs := p.game.Inputs()
	if p.inputs.input == nil && report.AwaitedType != 0 && int64(report.AwaitedType) <= int64(len(inputs)) {
		p.inputs.use(inputs[report.AwaitedType-1])
	}
	late := p.inputs.acknowledge(now, report, p.timeline.lead)
	p.counters.LateInputs += late
}

// Advance replays from any new state of the server, and then runs the ticks that are due. The view must not have drawn
// this frame yet. It reports whether there are new inputs to send. The only error is [ErrExhausted].
func (p *Predictor) Advance(f *Frame, controls *Controls, view View) (sampled bool, err error) {
	enabled := f.Predict && p.timeline.head() != 0
	p.budget.refill()
	if enabled != p.enabled || p.base.isNew && p.mayReplay() {
		p.enabled = enabled
		p.reconcile(view)
	}
	first, n := p.timeline.advance(f, p.base.snapshot.Tick != 0)
	for i := range n {
		p.timeline.tick = first.Add(int64(i))
		if !f.Playing || p.inputs.input == nil {
			continue
		}
		if p.inputs.exhausted() {
			return sampled, ErrExhausted
		}
		p.sample(controls, f.Claim)
		sampled = true
	}
	if n > 0 {
		controls.forgetPresses()
	}
	p.simulation.runTo(p.limit(), p.timeline.schedule)
	p.adoptSpawns()
	p.events.match(p.tolerance(), false)
	return sampled, nil
}

func (p *Predictor) sample(controls *Controls, claim protocol.ViewClaim) {
	tick := p.timeline.tick
	p.inputs.dropOlderThan(tick, p.timeline.horizon()+p.timeline.delay)
	entry := p.inputs.add(tick, p.timeline.pacer.Sampling(tick))
	entry.packed.View = controls.sample(p.inputs.input, entry.packed.Record, claim)
	p.counters.Inputs++
	p.sampled.Push(Sampled{Sequence: entry.sequence, Tick: tick})
}

// limit returns the last tick to predict.
func (p *Predictor) limit() clock.Tick {
	ticks := p.timeline.horizon()
	if p.simulation.hasWorld {
		ticks = min(ticks, maxWorldTicks)
	}
	return min(p.timeline.head(), p.base.tick.Add(ticks))
}

// NextSampled takes the oldest of the inputs that Advance has sampled.
func (p *Predictor) NextSampled() (s Sampled, ok bool) {
	if p.sampled.Len() == 0 {
		return Sampled{}, false
	}
	return p.sampled.Pop(), true
}

// WriteBatch packs the inputs that are not yet acknowledged, or as many of the newest as fit, and reports whether there
// are any. The batch's bytes last until the next call.
func (p *Predictor) WriteBatch(b *wire.InputBatch) bool { return p.inputs.writeBatch(b) }

// Sequence returns that of the newest input.
func (p *Predictor) Sequence() clock.InputSequence { return p.inputs.newest }

// Controlled returns what the player controls, by the state that prediction last started from.
func (p *Predictor) Controlled() scene.Control { return p.simulation.control }

// Predicted returns the newest tick whose input the controlled entity has been stepped with, or zero if that entity is
// not predicted.
func (p *Predictor) Predicted() clock.Tick {
	b := p.bodies.find(p.simulation.control.Entity)
	if b == nil || b.role != stepped {
		return 0
	}
	return b.tick
}

// PacerStats returns the pacer's readings.
func (p *Predictor) PacerStats() clock.PacerStats { return p.timeline.pacer.Stats() }
