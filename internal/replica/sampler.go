package replica

import (
	"math"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxBatchBytes bounds one batch of inputs. A client sends the newest that fit.
const maxBatchBytes = 700

// A control is what the game last set one type of input to.
type control struct {
	value, next state.Record
	// A press since the last tick, with what the player was aiming at and seeing then.
	latched   bool
	latch     state.Record
	latchView protocol.ViewClaim
}

func newControl(l *state.Layout) control {
	c := control{value: l.NewRecord(), next: l.NewRecord(), latch: l.NewRecord()}
	l.Neutralise(c.value)
	return c
}

// SetInput sets what the coming ticks will sample. After an error the input stays as it was.
func (r *Replica) SetInput(in *game.Input, value unsafe.Pointer) error {
	c := &r.controls[in.IndexIn(r.game)]
	if err := in.Layout.Capture(c.next, value, c.value, &r.bits); err != nil {
		return err
	}
	r.SetInputRecord(in, c.next)
	return nil
}

// SetInputRecord is SetInput for a client that has no Go types. The record's numbers must be finite and on their steps.
func (r *Replica) SetInputRecord(in *game.Input, record state.Record) {
	c := &r.controls[in.IndexIn(r.game)]
	c.next.Set(record)
	_, _ = in.Layout.Enforce(c.next)
	rises := in.Layout.Rises(c.next, c.value)
	c.value.Set(c.next)
	if !rises {
		return
	}
	if c.latched {
		in.Layout.Latch(c.next, c.latch)
	} else if r.world != nil {
		c.latchView = r.world.claim
	}
	c.latch.Set(c.next)
	c.latched = true
}

// sampler turns the pacer's ticks into numbered inputs, and keeps them until a snapshot has their outcome.
type sampler struct {
	input    *game.Input // the type that the server last had the player use
	pending  order.Queue[pending]
	spare    protocol.RecordPool
	sequence clock.InputSequence // the newest
	// acked is the newest acknowledgement. quietAck is the newest that came with the word that nothing changed.
	acked, quietAck clock.InputSequence
}

type pending struct {
	protocol.InputEntry
	sequence clock.InputSequence
	sampling clock.Sampling
	reported bool
}

// tickInputs runs the pacer, and reports whether there are new inputs to send.
func (w *mirror) tickInputs() (sampled bool) {
	w.reconcile()
	link := w.estimator.Stats()
	// An input sent before the first round trip would only be late.
	w.steered = w.steered || link.Synchronised && w.newest.tick != 0
	if !w.steered {
		return false
	}
	steering := clock.Steering{Server: w.serverNow(), RTT: link.RTT, Jitter: link.Jitter}
	steering.Bias = w.lead.Bias(steering.Guess(w.pacer.Interval()))
	w.pacer.Steer(w.r.now, steering)
	first, n := w.pacer.Advance(w.r.now)
	for i := range n {
		w.tick = first.Add(int64(i))
		fresh := w.input != nil && w.r.status == StatusPlaying && w.sample()
		w.predict(fresh)
		sampled = sampled || fresh
	}
	for i := range w.r.controls {
		w.r.controls[i].latched = w.r.controls[i].latched && n == 0
	}
	return sampled
}

func (w *mirror) sample() bool {
	if w.sequence == math.MaxUint32-1 {
		w.r.end(protocol.Final(protocol.CodeExhausted, "the session's input sequence is used up"))
		return false
	}
	for w.pending.Len() > 0 && w.tick.Sub(w.pending.Items()[0].Tick) > w.horizon() {
		w.spare.Put(w.pending.Pop().Record)
	}
	w.sequence++
	in := pending{InputEntry: protocol.InputEntry{Tick: w.tick, View: w.claim}, sequence: w.sequence, sampling: w.pacer.Sampling(w.tick)}
	in.Record = w.spare.Get(w.input.Layout)
	c := &w.r.controls[w.input.Index()]
	in.Record.Set(c.value)
	if c.latched {
		w.input.Layout.Latch(in.Record, c.latch)
		in.View = c.latchView
		c.latched = false
	}
	w.pending.Push(in)
	w.r.stats.Inputs++
	w.r.tapSampled(in.sequence, in.Tick)
	return true
}

// batch packs the inputs that are not yet acknowledged, or as many of the newest as fit, and reports whether there
// are any.
func (w *mirror) batch(b *wire.InputBatch) bool {
	inputs := w.pending.Items()
	for len(inputs) > protocol.MaxBatch || len(inputs) > 0 && inputs[0].sequence <= w.acked {
		inputs = inputs[1:]
	}
	for bits := &w.r.bits; len(inputs) > 0; inputs = inputs[max(1, len(inputs)/4):] {
		bits.Reset()
		before := &protocol.InputEntry{Tick: inputs[0].Tick - 1, Record: w.input.Layout.Zero()}
		for i := range inputs {
			inputs[i].Write(bits, w.input.Layout, before)
			before = &inputs[i].InputEntry
		}
		if bits.Len() <= 8*maxBatchBytes || len(inputs) == 1 {
			*b = wire.InputBatch{
				FirstSequence: inputs[0].sequence, FirstTick: inputs[0].Tick, Count: uint32(len(inputs)),
				Type: uint32(w.input.Index()), Inputs: bits.Bytes(),
			}
			return true
		}
	}
	return false
}

// receiveReport stops the repeating of what is acknowledged, and teaches the lead how early inputs came.
func (w *mirror) receiveReport(r *wire.InputReport) {
	w.acked = max(w.acked, r.AcknowledgedSequence)
	inputs := w.pending.Items()
	if len(inputs) == 0 {
		return
	}
	last := int64(r.AcknowledgedSequence) + int64(r.NewestAhead) - int64(inputs[0].sequence)
	for i, units := range r.Earliness {
		at := last - int64(len(r.Earliness)-1-i)
		if at < 0 || at >= int64(len(inputs)) || inputs[at].reported {
			continue
		}
		in, earliness := &inputs[at], time.Duration(units)*protocol.EarlinessUnit
		in.reported = true
		if earliness < 0 {
			w.r.stats.LateInputs++
		}
		w.lead.Observe(w.r.now, in.sampling, earliness)
	}
}

// restart begins a new connection, on which the server has given up the inputs that it had not run.
func (w *mirror) restart(acked clock.InputSequence) {
	w.pending = order.Queue[pending]{}
	w.sequence = acked
	w.acked = acked
	w.withdrawAfter(acked)
}
