package engine

import (
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// inbound is a session's inputs, from their arrival to their step.
type inbound struct {
	inputs order.Inputs[arrived]
	slots  []*inputSlot // by type, made on first use

	earliness []int32 // of consecutive arrivals that end at reportEnd, not yet reported
	reportEnd clock.InputSequence
}

type arrived struct {
	input  *Input // nil if it was refused
	record state.Record
	view   claim
}

// An inputSlot is the memory that one type of input reuses.
type inputSlot struct {
	decoding state.Record
	last     state.Record // the last one run, whose hold fields stay
	spare    []state.Record
	value    unsafe.Pointer
}

func (s *session) slot(in *Input) *inputSlot {
	if s.slots == nil {
		s.slots = make([]*inputSlot, len(s.zone.rules.Game.inputs))
	}
	if s.slots[in.index] == nil {
		s.slots[in.index] = &inputSlot{
			decoding: in.layout.NewRecord(), last: in.layout.NewRecord(), value: reflect.New(in.Type.GoType()).UnsafePointer(),
		}
	}
	return s.slots[in.index]
}

func (s *session) receiveInputs(at clock.Instant, batch *wire.InputBatch) error {
	z := s.zone
	switch {
	case int64(batch.Type) >= int64(len(z.rules.Game.inputs)):
		return fmt.Errorf("input type %d, and the game has %d", batch.Type, len(z.rules.Game.inputs))
	case batch.Count > maxBatch:
		return fmt.Errorf("%d inputs in one batch, and the limit is %d", batch.Count, maxBatch)
	case batch.FirstSequence == 0 || batch.FirstTick == 0:
		return fmt.Errorf("an input with sequence %d for tick %d; both start at 1", batch.FirstSequence, batch.FirstTick)
	case uint64(batch.FirstSequence)+uint64(batch.Count) > math.MaxUint32:
		return fmt.Errorf("the session's input sequence is %w", errExhausted)
	}
	input, now := z.rules.Game.inputs[batch.Type], z.networkTime(at)
	span := order.Span{
		Closed: z.schedule.TickAt(now.Add(-z.rules.InputGrace)),
		Last:   z.schedule.TickAt(now.Add(s.inputWindow)).Add(1),
	}
	r, next := state.NewReader(batch.Inputs), sampled{tick: batch.FirstTick - 1, record: s.slot(input).decoding}
	next.record.Set(input.layout.Zero())
	for i := range clock.InputSequence(batch.Count) {
		if next.readNext(&r, input.layout); r.Err() != nil {
			break
		}
		s.admit(input, batch.FirstSequence+i, &next, span, now)
	}
	if err := r.Finish(); err != nil {
		return fmt.Errorf("input %q: %w", input.Name, err)
	}
	return nil
}

func (s *session) admit(input *Input, sequence clock.InputSequence, in *sampled, span order.Span, now clock.NetworkTime) {
	z := s.zone
	verdict, a := s.inputs.Admit(sequence, in.tick, span)
	switch verdict {
	case order.Stale:
		z.stats.StaleInputs++
		return
	case order.Duplicate:
		z.stats.DuplicateInputs++
		return
	case order.TooFar:
		z.stats.FarInputs++
		return
	case order.Expired:
		z.stats.ExpiredInputs++
		s.observe(sequence, in.tick, false)
	case order.Queued:
		*a = arrived{input: input, view: in.view}
		a.record, s.slot(input).spare = reuse(s.slot(input).spare, input.layout)
		a.record.Set(in.record)
		if clamped, err := input.layout.Enforce(a.record); err != nil {
			z.stats.RefusedInputs++
			a.input = nil
		} else if clamped {
			z.stats.ClampedInputs++
		}
	}
	s.noteArrival(sequence, z.schedule.TimeOf(in.tick).Sub(now))
}

func (s *session) noteArrival(sequence clock.InputSequence, early time.Duration) {
	if sequence != s.reportEnd+1 {
		s.earliness = s.earliness[:0]
	} else if len(s.earliness) == maxEarliness {
		s.earliness = s.earliness[:copy(s.earliness, s.earliness[1:])]
	}
	early = max(-time.Minute, min(early, time.Minute))
	// Rounding down keeps the sign: an input that was late by a microsecond reads as late.
	s.earliness, s.reportEnd = append(s.earliness, int32(math.Floor(float64(early)/float64(earlinessUnit)))), sequence
	s.measured.InputEarliness += (early - s.measured.InputEarliness) / 8
}

func (s *session) observe(sequence clock.InputSequence, tick clock.Tick, ran bool) {
	if s.zone.host.Input != nil {
		s.zone.host.Input(s.player, sequence, tick, ran)
	}
}

// report fills in what became of the inputs, and reports whether there is anything to say.
func (s *session) report(r *wire.InputReport) bool {
	r.AcknowledgedSequence, r.OpenTicks = s.inputs.Acked, uint32(min(s.zone.tick-s.inputs.Stepped, math.MaxUint32))
	if len(s.earliness) > 0 {
		r.Earliness, r.NewestAhead = append(r.Earliness, s.earliness...), int32(s.reportEnd-s.inputs.Acked)
		s.earliness = s.earliness[:0]
	}
	return s.player.input != nil
}

// runInputs steps the player for every tick whose turn has come.
func (s *session) runInputs() {
	z := s.zone
	span := order.Span{Closed: z.schedule.TickAt(z.time.Add(-z.rules.InputGrace)), Last: z.tick}
	for {
		turn, ok := s.inputs.Next(span, int64(z.schedule.RateAt(z.tick)))
		if !ok {
			return
		}
		a := turn.Value
		switch {
		case turn.Sequence == 0:
		case turn.Dropped:
			z.stats.ExpiredInputs++
			s.observe(turn.Sequence, turn.Tick, false)
		default:
			if z.stats.Inputs++; turn.Tick < z.tick {
				z.stats.LateInputs++
			}
			s.observe(turn.Sequence, turn.Tick, true)
		}
		if !turn.Dropped && s.player.body != nil {
			s.stepBody(turn)
		}
		if a.input != nil {
			s.slot(a.input).spare = append(s.slot(a.input).spare, a.record)
		}
	}
}

func (s *session) stepBody(turn order.Turn[arrived]) {
	z, input, body := s.zone, s.player.input, s.player.body
	slot := s.slot(input)
	if turn.Value.input == input {
		slot.last.Set(turn.Value.record)
	} else {
		z.stats.FilledTicks++
		input.layout.Neutralise(slot.last)
		turn.Sequence, turn.Value.view = 0, claim{}
	}
	input.layout.Load(slot.value, slot.last)
	step := z.begin(turn.Tick, body)
	step.sequence, step.view = turn.Sequence, s.verify(turn.Value.view, turn.Tick)
	step.record(input, slot.value)
	input.step(step, body.value, slot.value)
	step.recorded(true)
	z.catchUp(turn.Tick)
}
