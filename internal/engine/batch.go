package engine

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// fractionSteps is how finely a claim places a frame between two snapshots.
const fractionSteps = 1 << 16

// A claim says what a player was looking at: the snapshots of two ticks, and how far between them. The zero claim
// is the present.
type claim struct {
	from, to clock.Tick
	fraction uint32 // under fractionSteps
}

// A sampled input is one entry of a batch.
type sampled struct {
	tick   clock.Tick
	view   claim
	record state.Record
}

// write packs an input that follows another in its batch. The first follows a zero record, one tick earlier.
func (in *sampled) write(w *state.Writer, l *state.Layout, before *sampled) {
	if w.Bool(in.tick != before.tick+1); in.tick != before.tick+1 {
		w.Uint(uint64(in.tick - before.tick - 1))
	}
	if w.Bool(in.view.from != 0); in.view.from != 0 {
		w.Int(in.tick.Sub(in.view.from))
		w.Uint(uint64(in.view.to - in.view.from))
		w.Bits(uint64(in.view.fraction), 16)
	}
	l.WriteDelta(w, in.record, before.record)
}

// readNext turns in into the input that follows it.
func (in *sampled) readNext(r *state.Reader, l *state.Layout) {
	if in.tick = in.tick.Add(1); r.Bool() {
		in.tick = in.tick.Add(int64(r.Uint()))
	}
	if in.view = (claim{}); r.Bool() {
		in.view.from = max(1, in.tick.Add(-r.Int()))
		in.view.to = in.view.from.Add(int64(r.Uint()))
		in.view.fraction = uint32(r.Bits(16))
	}
	l.ReadDelta(r, in.record)
}
