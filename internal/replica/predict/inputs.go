package predict

import (
	"cmp"
	"math"
	"slices"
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

// An inputQueue numbers the inputs, and keeps each for resending and replay until the server's state includes it.
type inputQueue struct {
	input   *game.Input             // the type that the server last had the player use, or nil
	entries order.Queue[inputEntry] // with consecutive sequences
	spare   protocol.RecordPool

	newest, acked clock.InputSequence

	// A tick with no input keeps the held fields of the one before. So a replay needs the last input that the server
	// ran, and each step needs the last that was applied here.
	lastRun, lastApplied state.Record
	value                unsafe.Pointer // the input of the tick under way, as the game's struct
	// presses is nil unless the input steers a member of the world step. Then a late press counts in a later tick, and
	// withPresses is lastApplied with that added.
	presses     *state.Presses
	withPresses state.Record

	bits state.Writer
}

type inputEntry struct {
	packed   protocol.InputEntry
	sequence clock.InputSequence
	sampling clock.Sampling
	// measured says that the server has reported how early it came.
	measured bool
}

// use changes the type of input. Those of the old type that are on their way run as neutral ones.
func (q *inputQueue) use(input *game.Input) {
	q.input = input
	q.entries = order.Queue[inputEntry]{}
	q.spare = protocol.RecordPool{}
	q.lastRun = input.Layout.NewRecord()
	q.lastApplied = input.Layout.NewRecord()
	q.withPresses = input.Layout.NewRecord()
	q.presses = nil
	if input.Target.Member {
		q.presses = state.NewPresses(input.Layout)
	}
	if input.Type.GoType() != nil {
		q.value = input.NewValue()
	}
}

// restart drops every input, and numbers the next from acked.
func (q *inputQueue) restart(acked clock.InputSequence) {
	q.entries = order.Queue[inputEntry]{}
	q.newest = acked
	q.acked = acked
}

func (q *inputQueue) exhausted() bool { return q.newest == math.MaxUint32-1 }

// add returns a new entry, whose record and claim the caller fills in.
func (q *inputQueue) add(tick clock.Tick, sampling clock.Sampling) *inputEntry {
	q.newest++
	packed := protocol.InputEntry{Tick: tick, Record: q.spare.Get(q.input.Layout)}
	q.entries.Push(inputEntry{packed: packed, sequence: q.newest, sampling: sampling})
	return &q.entries.Items()[q.entries.Len()-1]
}

// dropOlderThan bounds the queue while the server is silent.
func (q *inputQueue) dropOlderThan(now clock.Tick, ticks int64) {
	for q.entries.Len() > 0 && now.Sub(q.entries.Items()[0].packed.Tick) > ticks {
		q.spare.Put(q.entries.Pop().packed.Record)
	}
}

// dropUpTo drops the inputs that the server's state includes.
func (q *inputQueue) dropUpTo(sequence clock.InputSequence) {
	for q.entries.Len() > 0 && q.entries.Items()[0].sequence <= sequence {
		record := q.entries.Pop().packed.Record
		q.lastRun.Set(record)
		q.spare.Put(record)
	}
}

// rewind prepares a replay from the server's state after a tick. The world step has run that tick even if inputs for
// it are still on their way, and will count their presses when they come.
func (q *inputQueue) rewind(tick clock.Tick) {
	q.lastApplied.Set(q.lastRun)
	if q.presses == nil {
		return
	}
	q.presses.Reset(q.lastRun)
	for _, entry := range q.entries.Items() {
		if entry.packed.Tick <= tick {
			q.presses.Take(entry.packed.Record)
		}
	}
}

// apply sets value to the input of a tick. A tick that has none is filled as the server will fill it.
func (q *inputQueue) apply(tick clock.Tick) {
	layout := q.input.Layout
	entries := q.entries.Items()
	i, found := slices.BinarySearchFunc(entries, tick, func(e inputEntry, t clock.Tick) int { return cmp.Compare(e.packed.Tick, t) })
	if found {
		q.lastApplied.Set(entries[i].packed.Record)
	} else {
		layout.Neutralise(q.lastApplied)
	}
	q.withPresses.Set(q.lastApplied)
	if q.presses != nil && found {
		q.presses.Take(q.lastApplied)
	}
	if q.presses != nil {
		q.presses.Apply(q.withPresses)
	}
	layout.Load(q.value, q.withPresses)
}

// acknowledge takes the server's report. It tells lead how early each input came, and returns how many were late.
func (q *inputQueue) acknowledge(now clock.Instant, report *wire.InputReport, lead *clock.Lead) (late uint64) {
	q.acked = max(q.acked, report.AcknowledgedSequence)
	entries := q.entries.Items()
	if len(entries) == 0 {
		return 0
	}
	// The report's list ends with the newest input that the server has received.
	newest := int64(report.AcknowledgedSequence) + int64(report.NewestAhead)
	first := newest - int64(len(report.Earliness)-1)
	for i, units := range report.Earliness {
		index := first + int64(i) - int64(entries[0].sequence)
		if index < 0 || index >= int64(len(entries)) || entries[index].measured {
			continue
		}
		entries[index].measured = true
		earliness := time.Duration(units) * protocol.EarlinessUnit
		if earliness < 0 {
			late++
		}
		lead.Observe(now, entries[index].sampling, earliness)
	}
	return late
}

func (q *inputQueue) writeBatch(b *wire.InputBatch) bool {
	entries := q.entries.Items()
	for len(entries) > protocol.MaxBatch || len(entries) > 0 && entries[0].sequence <= q.acked {
		entries = entries[1:]
	}
	if len(entries) == 0 {
		return false
	}
	q.pack(entries)
	for q.bits.Len() > 8*maxBatchBytes && len(entries) > 1 {
		// Leave out the oldest quarter, and try again.
		entries = entries[max(1, len(entries)/4):]
		q.pack(entries)
	}
	*b = wire.InputBatch{
		FirstSequence: entries[0].sequence,
		FirstTick:     entries[0].packed.Tick,
		Count:         uint32(len(entries)),
		Type:          uint32(q.input.Index()),
		Inputs:        q.bits.Bytes(),
	}
	return true
}

func (q *inputQueue) pack(entries []inputEntry) {
	q.bits.Reset()
	before := &protocol.InputEntry{Tick: entries[0].packed.Tick - 1, Record: q.input.Layout.Zero()}
	for i := range entries {
		entries[i].packed.Write(&q.bits, q.input.Layout, before)
		before = &entries[i].packed
	}
}
