// Package predict runs the player's own entities ahead of the server.
//
// Each tick of the pacer samples an input, keeps it for sending, and steps the controlled entity with it. When the
// server's state arrives, the entity goes back to that, and the inputs that the server had not run are replayed. The
// package knows nothing of connections, interpolation or callbacks: what the game should be told is queued as a [Report].
package predict

import (
	"errors"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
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
	base     base

	controlled state.ID
	self       *body // the controlled entity, while it is predicted
	effects    effects
	stepper    stepper
	smoother   smoother
}

// A base is the server's newest state, from which prediction starts.
type base struct {
	snapshot scene.DecodedSnapshot
	// tick is the newest that is known to have this state. It is later than the snapshot's in a quiet zone.
	tick clock.Tick
	// stepped is the last tick for which the server had stepped the player, and acked the last input that it had run.
	stepped clock.Tick
	acked   clock.InputSequence
	// isNew holds until prediction has started again from it.
	isNew bool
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

// New returns a predictor with no state yet. It counts inputs, corrections and withdrawals in counters.
func New(g *game.Game, now clock.Instant, schedule clock.Schedule, lead clock.LeadOptions, counters *stats.Client) *Predictor {
	return &Predictor{
		game:     g,
		counters: counters,
		timeline: newTimeline(now, schedule, lead),
		effects:  effects{counters: counters},
		stepper:  newStepper(g),
	}
}

// SetSchedule takes a change of tick rate.
func (p *Predictor) SetSchedule(s clock.Schedule) { p.timeline.setSchedule(s) }

// Rebase takes the server's state at a tick, with what it had run of the inputs. The next frame replays from there.
func (p *Predictor) Rebase(s scene.DecodedSnapshot, tick clock.Tick, report *wire.InputReport) {
	if tick < p.base.tick {
		return
	}
	old := p.base.snapshot
	p.base = base{
		snapshot: s.Retain(),
		tick:     tick,
		stepped:  tick.Add(-int64(report.OpenTicks)),
		acked:    report.AcknowledgedSequence,
		isNew:    true,
	}
	old.Release()
}

// Acknowledge stops the resending of the inputs that the server has run, and learns from how early they reached it.
func (p *Predictor) Acknowledge(now clock.Instant, report *wire.InputReport) {
	late := p.inputs.acknowledge(now, report, p.timeline.lead)
	p.counters.LateInputs += late
}

// Restart begins a new connection, on which the server has given up the inputs after acked.
func (p *Predictor) Restart(acked clock.InputSequence) {
	p.inputs.restart(acked)
	p.effects.withdrawAfter(acked)
}

// Advance replays from any new state of the server, and then runs the ticks that are due. It reports whether there are
// new inputs to send. The only error is [ErrExhausted].
func (p *Predictor) Advance(f *Frame, controls *Controls) (sampled bool, err error) {
	if p.base.isNew {
		p.base.isNew = false
		p.reconcile(f.Predict)
	}
	first, n := p.timeline.advance(f, p.base.snapshot.Tick != 0)
	for i := range n {
		p.timeline.tick = first.Add(int64(i))
		hasInput := f.Playing && p.inputs.input != nil
		if hasInput && p.inputs.exhausted() {
			return sampled, ErrExhausted
		}
		if hasInput {
			p.sample(controls, f.Claim)
			sampled = true
		}
		p.stepBodies(hasInput)
	}
	if n > 0 {
		controls.forgetPresses()
	}
	return sampled, nil
}

func (p *Predictor) sample(controls *Controls, claim protocol.ViewClaim) {
	tick := p.timeline.tick
	p.inputs.dropOlderThan(tick, p.timeline.horizon())
	entry := p.inputs.add(tick, p.timeline.pacer.Sampling(tick))
	entry.packed.View = controls.sample(p.inputs.input, entry.packed.Record, claim)
	p.counters.Inputs++
	p.effects.reports.Push(Report{What: InputSampled, Sequence: entry.sequence, Tick: tick})
}

// stepBodies brings every body up to the pacer's tick.
func (p *Predictor) stepBodies(hasNewInput bool) {
	if p.self != nil && !p.self.frozen {
		p.stepSelf(hasNewInput)
	}
	for _, s := range p.effects.spawns {
		p.moveSpawn(s)
	}
}

// stepSelf brings the controlled entity up to the pacer's tick. Only the first run of an input has effects, so that a
// replay shows nothing twice.
func (p *Predictor) stepSelf(hasNewInput bool) {
	for p.self.tick < p.timeline.limit(p.base.stepped) {
		tick := p.self.tick + 1
		value, sequence := p.inputs.apply(tick)
		step := p.stepper.begin(p.self, tick, p.timeline.schedule, p.base.snapshot.Viewed)
		if hasNewInput && sequence != 0 && tick == p.timeline.tick {
			p.stepper.allowEffects(&p.effects, sequence)
		}
		p.inputs.input.Step(step, p.self.value, value)
		p.stepper.end()
	}
}

// moveSpawn brings a predicted spawn that moves by itself up to the pacer's tick.
func (p *Predictor) moveSpawn(s *spawn) {
	b := s.body
	for b.kind.Motion != nil && !s.hidden && b.tick < p.timeline.limit(p.base.tick) {
		step := p.stepper.begin(b, b.tick+1, p.timeline.schedule, p.base.snapshot.Viewed)
		alive := b.kind.Motion(step, b.value)
		p.stepper.end()
		if !alive {
			p.effects.hide(s, scene.Despawned)
		}
	}
}

// WriteBatch packs the inputs that are not yet acknowledged, or as many of the newest as fit, and reports whether there
// are any. The batch's bytes last until the next call.
func (p *Predictor) WriteBatch(b *wire.InputBatch) bool { return p.inputs.writeBatch(b) }

// Sequence returns that of the newest input.
func (p *Predictor) Sequence() clock.InputSequence { return p.inputs.newest }

// Controlled returns the entity that the player controls, or zero.
func (p *Predictor) Controlled() state.ID { return p.controlled }

// Predicting reports whether the controlled entity has been stepped up to the pacer's tick.
func (p *Predictor) Predicting() bool { return p.self != nil && p.self.tick == p.timeline.tick }

// PacerStats returns the pacer's readings.
func (p *Predictor) PacerStats() clock.PacerStats { return p.timeline.pacer.Stats() }
