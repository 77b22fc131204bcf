package protocol

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/prefetch"
	"github.com/tactus-netcode/tactus/internal/state"
)

const (
	// MaxBatch bounds the inputs in one batch.
	MaxBatch = 512
	// EarlinessUnit is the resolution with which a server reports how early inputs came.
	EarlinessUnit = 100 * time.Microsecond
	// FractionSteps is how finely a view claim places a frame between two snapshots.
	FractionSteps = 1 << fractionBits
	fractionBits  = 16
)

// A ViewClaim says what a player was looking at: the snapshots of two ticks, and how far between them. The zero claim
// is the present.
type ViewClaim struct {
	From, To clock.Tick
	Fraction uint32 // under FractionSteps
}

// An InputEntry is one input of a batch.
type InputEntry struct {
	Tick   clock.Tick
	View   ViewClaim
	Record state.Record
}

// Write packs an input that follows another in its batch. The first follows a zero record, one tick earlier.
func (in *InputEntry) Write(w *state.Writer, l *state.Layout, before *InputEntry) {
	skipsTicks := in.Tick != before.Tick+1
	w.Bool(skipsTicks)
	if skipsTicks {
		w.Uint(uint64(in.Tick - before.Tick - 1))
	}
	hasView := in.View.From != 0
	w.Bool(hasView)
	if hasView {
		w.Int(in.Tick.Sub(in.View.From))
		w.Uint(uint64(in.View.To - in.View.From))
		w.Bits(uint64(in.View.Fraction), fractionBits)
	}
	l.WriteDelta(w, in.Record, before.Record)
}

// ReadNext turns in into the input that follows it.
func (in *InputEntry) ReadNext(r *state.Reader, l *state.Layout) {
	in.Tick = in.Tick.Add(1)
	skipsTicks := r.Bool()
	if skipsTicks {
		in.Tick = in.Tick.Add(int64(r.Uint()))
	}
	in.View = ViewClaim{}
	hasView := r.Bool()
	if hasView {
		in.View.From = max(1, in.Tick.Add(-r.Int()))
		in.View.To = in.View.From.Add(int64(r.Uint()))
		in.View.Fraction = uint32(r.Bits(fractionBits))
	}
	l.ReadDelta(r, in.Record)
}

// A RecordPool keeps the records of inputs that have run, so that a steady tick allocates none.
type RecordPool struct{ spare []state.Record }

// Get returns a record of a layout, which must be the same for every call. Its contents are arbitrary.
func (p *RecordPool) Get(l *state.Layout) state.Record {
	n := len(p.spare)
	if n == 0 {
		return l.NewRecord()
	}
	record := p.spare[n-1]
	p.spare = p.spare[:n-1]
	return record
}

// Put takes a record back.
func (p *RecordPool) Put(record state.Record) { p.spare = append(p.spare, record) }

// ListMemory adds what a pool will hand out next to a set.
func (p *RecordPool) ListMemory(set *prefetch.Set) {
	prefetch.AddSlice(set, p.spare)
	for _, record := range prefetch.LastFew(p.spare) {
		record.ListMemory(set)
	}
}
