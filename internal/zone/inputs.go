package zone

import (
	"fmt"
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

// maxEarliness bounds the arrivals that one report lists. The newest are kept.
const maxEarliness = 64

// An inputBuffer holds a session's inputs from their arrival to their step, and measures how early they come.
type inputBuffer struct {
	player uint64
	queue  order.Inputs[arrivedInput]
	// window is how far ahead of the server an input may be.
	window time.Duration
	slots  []*inputSlot // by type, made on first use
	// arrivedAt is when the newest input came.
	arrivedAt clock.NetworkTime
	// awaited is the type that the player was last given. Reports name it until this connection has brought an input.
	awaited     *game.Input
	hasReceived bool

	// earliness is that of the consecutive arrivals which end at earlinessEnd, and have not been reported.
	earliness     []int32
	earlinessEnd  clock.InputSequence
	meanEarliness time.Duration
}

type arrivedInput struct {
	input  *game.Input // nil if it was refused
	record state.Record
	view   protocol.ViewClaim
}

// An inputSlot is the memory that one type of input reuses.
type inputSlot struct {
	decoding state.Record
	last     state.Record // the last one run, whose hold fields stay
	spare    protocol.RecordPool
	value    unsafe.Pointer
	steering *steering // nil unless it steers a member of the world step
}

func newInputBuffer(g *game.Game, player uint64, stepped clock.Tick) inputBuffer {
	b := inputBuffer{player: player, slots: make([]*inputSlot, len(g.Inputs()))}
	b.queue.Stepped = stepped
	return b
}

func (b *inputBuffer) slot(in *game.Input) *inputSlot {
	if slot := b.slots[in.Index()]; slot != nil {
		return slot
	}
	slot := &inputSlot{decoding: in.Layout.NewRecord(), last: in.Layout.NewRecord(), value: in.NewValue()}
	if in.Target.Member {
		slot.steering = newSteering(in)
	}
	b.slots[in.Index()] = slot
	return slot
}

func (b *inputBuffer) steeringFor(in *game.Input) *steering { return b.slot(in).steering }

// connect starts a new connection.
func (b *inputBuffer) connect(window time.Duration) {
	b.window = window
	b.earliness = b.earliness[:0]
	b.hasReceived = false
}

// await says which type of input the player has been given. Its silence counts from the first time.
func (b *inputBuffer) await(in *game.Input, now clock.NetworkTime) {
	if b.awaited == nil {
		b.arrivedAt = now
	}
	b.awaited = in
}

// skipTo closes the ticks up to this one, which no input can then step.
func (b *inputBuffer) skipTo(tick clock.Tick) { b.queue.Stepped = max(b.queue.Stepped, tick) }

// receive takes in a batch that arrived at an instant.
func (b *inputBuffer) receive(e *env, at clock.Instant, batch *wire.InputBatch) error {
	inputs := e.rules.Game.Inputs()
	switch {
	case int64(batch.Type) >= int64(len(inputs)):
		return fmt.Errorf("input type %d, and the game has %d", batch.Type, len(inputs))
	case batch.Count > protocol.MaxBatch:
		return fmt.Errorf("%d inputs in one batch, and the limit is %d", batch.Count, protocol.MaxBatch)
	case batch.FirstSequence == 0 || batch.FirstTick == 0:
		return fmt.Errorf("an input with sequence %d for tick %d; both start at 1", batch.FirstSequence, batch.FirstTick)
	case uint64(batch.FirstSequence)+uint64(batch.Count) > math.MaxUint32:
		return fmt.Errorf("the session's input sequence is %w", errExhausted)
	}
	b.hasReceived = true
	input := inputs[batch.Type]
	now := e.ticker.networkTime(at)
	span := order.Span{
		Closed: e.ticker.schedule.TickAt(now.Add(-e.rules.InputGrace)),
		Last:   e.ticker.schedule.TickAt(now.Add(b.window)).Add(1),
	}
	r := state.NewReader(batch.Inputs)
	entry := protocol.InputEntry{Tick: batch.FirstTick - 1, Record: b.slot(input).decoding}
	entry.Record.Set(input.Layout.Zero())
	for i := range clock.InputSequence(batch.Count) {
		entry.ReadNext(&r, input.Layout)
		if r.Err() != nil {
			break
		}
		isNew := b.admit(e, input, batch.FirstSequence+i, &entry, span)
		if isNew {
			b.arrivedAt = now
			b.noteArrival(batch.FirstSequence+i, e.ticker.schedule.TimeOf(entry.Tick).Sub(now))
		}
	}
	if err := r.Finish(); err != nil {
		return fmt.Errorf("input %q: %w", input.Name, err)
	}
	return nil
}

// admit queues an input, or counts why not. It reports false for one that has come before, or will come again.
func (b *inputBuffer) admit(e *env, input *game.Input, sequence clock.InputSequence, entry *protocol.InputEntry, span order.Span) bool {
	verdict, queued := b.queue.Admit(sequence, entry.Tick, span)
	switch verdict {
	case order.Stale:
		e.stats.StaleInputs++
	case order.Duplicate:
		e.stats.DuplicateInputs++
	case order.TooFar:
		e.stats.FarInputs++
	case order.Expired:
		e.stats.ExpiredInputs++
		b.tellHost(e, sequence, entry.Tick, false)
		b.rescuePresses(e, input, entry.Tick, entry.Record)
	case order.Queued:
		*queued = arrivedInput{input: input, view: entry.View, record: b.slot(input).spare.Get(input.Layout)}
		queued.record.Set(entry.Record)
		clamped, err := input.Layout.Enforce(queued.record)
		if err != nil {
			e.stats.RefusedInputs++
			queued.input = nil
		} else if clamped {
			e.stats.ClampedInputs++
		}
	}
	return verdict == order.Queued || verdict == order.Expired
}

// rescuePresses has the world step count the presses of an input that came too late to run, unless it is older than
// the input window. The record is left as it is, since the next input of a batch is a delta from it.
func (b *inputBuffer) rescuePresses(e *env, input *game.Input, tick clock.Tick, record state.Record) {
	s := b.steeringFor(input)
	if s == nil || e.ticker.time.Sub(e.ticker.schedule.TimeOf(tick)) > b.window {
		return
	}
	s.scratch.Set(record)
	if _, err := input.Layout.Enforce(s.scratch); err == nil {
		s.takePresses(s.scratch)
	}
}

func (b *inputBuffer) noteArrival(sequence clock.InputSequence, early time.Duration) {
	if sequence != b.earlinessEnd+1 {
		b.earliness = b.earliness[:0]
	} else if len(b.earliness) == maxEarliness {
		b.earliness = append(b.earliness[:0], b.earliness[1:]...)
	}
	early = max(-time.Minute, min(early, time.Minute))
	// Rounding down keeps the sign: an input that was late by a microsecond reads as late.
	b.earliness = append(b.earliness, int32(math.Floor(float64(early)/float64(protocol.EarlinessUnit))))
	b.earlinessEnd = sequence
	b.meanEarliness += (early - b.meanEarliness) / 8
}

func (b *inputBuffer) tellHost(e *env, sequence clock.InputSequence, tick clock.Tick, ran bool) {
	if e.host.Input != nil {
		e.host.Input(b.player, sequence, tick, ran)
	}
}

// report fills in what has become of the inputs as of a tick.
func (b *inputBuffer) report(r *wire.InputReport, tick clock.Tick) {
	r.AcknowledgedSequence = b.queue.Acked
	r.OpenTicks = b.openTicks(tick)
	if b.awaited != nil && !b.hasReceived {
		r.AwaitedType = uint32(b.awaited.Index()) + 1
	}
	if len(b.earliness) > 0 {
		r.Earliness = append(r.Earliness, b.earliness...)
		r.NewestAhead = int32(b.earlinessEnd - b.queue.Acked)
		b.earliness = b.earliness[:0]
	}
}

// openTicks returns how many ticks, up to this one, still wait for their input.
func (b *inputBuffer) openTicks(tick clock.Tick) uint32 {
	return uint32(min(tick-b.queue.Stepped, math.MaxUint32))
}

// next returns the next tick whose turn has come, with its input if it has one.
func (b *inputBuffer) next(e *env) (order.Turn[arrivedInput], bool) {
	t := &e.ticker
	span := order.Span{Closed: t.schedule.TickAt(t.time.Add(-e.rules.InputGrace)), Last: t.tick}
	turn, ok := b.queue.Next(span, int64(t.rate()))
	switch {
	case !ok || turn.Sequence == 0:
	case turn.Dropped:
		e.stats.ExpiredInputs++
		b.tellHost(e, turn.Sequence, turn.Tick, false)
		if input := turn.Value.input; input != nil {
			b.rescuePresses(e, input, turn.Tick, turn.Value.record)
		}
	default:
		e.stats.Inputs++
		if turn.Tick < t.tick {
			e.stats.LateInputs++
		}
		b.tellHost(e, turn.Sequence, turn.Tick, true)
	}
	return turn, ok
}

// load returns the struct to step a turn with. It is the neutral input unless the client sent one of the right type.
func (b *inputBuffer) load(e *env, input *game.Input, turn order.Turn[arrivedInput]) (value unsafe.Pointer, fromClient bool) {
	slot := b.slot(input)
	fromClient = turn.Value.input == input
	if fromClient {
		slot.last.Set(turn.Value.record)
	} else {
		e.stats.FilledTicks++
		input.Layout.Neutralise(slot.last)
	}
	input.Layout.Load(slot.value, slot.last)
	return slot.value, fromClient
}

// recycle takes back the memory of a turn that is over.
func (b *inputBuffer) recycle(turn order.Turn[arrivedInput]) {
	if in := turn.Value.input; in != nil {
		b.slot(in).spare.Put(turn.Value.record)
	}
}
