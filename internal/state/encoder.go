package state

import "slices"

// An Encoder packs one frame for many viewers. What they have in common is packed once for each baseline: the whole
// delta if they see everything, and otherwise each entity's part.
type Encoder struct {
	frame     *Frame
	serial    uint64 // of frame, since a pool reuses the pointer
	baselines []*baselineCache
	used      int    // how many of baselines belong to this frame; the rest are spare memory
	perViewer Writer // for a delta that cannot be shared whole
}

// A baselineCache holds what has been packed of the current frame against one baseline.
type baselineCache struct {
	serial uint64 // of the baseline
	// whole is the delta for viewers who see everything.
	whole    Writer
	hasWhole bool
	// entityDeltas has single entities' deltas, each from the start of a byte. spans finds them, by kind and row.
	entityDeltas Writer
	spans        [][]span
	// generation rises each time that the cache is reused, which invalidates every span without clearing them.
	generation uint32
}

// maxBaselines bounds the caches for one frame, at a second's worth of round trips at 30 Hz. Each joining player adds a
// baseline, and without a bound many joins at once would each cost a copy of the world.
const maxBaselines = 32

// A span is where one entity's delta lies in a cache: start is in bytes, and bits is its length.
type span struct{ generation, start, bits uint32 }

// Encode returns the delta of a sight against an earlier one. The bytes last until the next call.
func (e *Encoder) Encode(now, base Sight) []byte {
	if now.Frame.private || base.Frame.private {
		e.perViewer.Reset()
		writeDelta(&e.perViewer, now, base, nil)
		return e.perViewer.Bytes()
	}
	if now.Frame != e.frame || now.Frame.serial != e.serial {
		e.frame = now.Frame
		e.serial = now.Frame.serial
		e.used = 0
	}
	b := e.baseline(base.Frame)
	if b == nil || now.Rows != nil || base.Rows != nil {
		e.perViewer.Reset()
		writeDelta(&e.perViewer, now, base, b)
		return e.perViewer.Bytes()
	}
	if !b.hasWhole {
		b.whole.Reset()
		writeDelta(&b.whole, now, base, nil)
		b.hasWhole = true
	}
	return b.whole.Bytes()
}

// baseline returns the cache for deltas against f, or nil if there are too many already.
func (e *Encoder) baseline(f *Frame) *baselineCache {
	for _, b := range e.baselines[:e.used] {
		if b.serial == f.serial {
			return b
		}
	}
	if e.used == maxBaselines {
		return nil
	}
	if e.used == len(e.baselines) {
		e.baselines = append(e.baselines, &baselineCache{spans: make([][]span, len(f.Tables))})
	}
	b := e.baselines[e.used]
	e.used++
	b.serial = f.serial
	b.hasWhole = false
	b.entityDeltas.Reset()
	b.generation++
	if b.generation == 0 {
		clear(b.spans)
		b.generation = 1
	}
	return b
}

// writeEntity copies one entity's delta to w, and packs it first if no earlier viewer needed it.
func (b *baselineCache) writeEntity(w *Writer, kind int, current *Table, row int, old *Table, baseRow int) {
	if missing := len(current.IDs) - len(b.spans[kind]); missing > 0 {
		b.spans[kind] = slices.Grow(b.spans[kind], missing)[:len(current.IDs)]
	}
	s := &b.spans[kind][row]
	if s.generation != b.generation {
		start := len(b.entityDeltas.Bytes())
		current.Layout.WriteDelta(&b.entityDeltas, current.Row(row), old.Row(baseRow))
		*s = span{generation: b.generation, start: uint32(start), bits: uint32(b.entityDeltas.Len() - 8*start)}
		b.entityDeltas.Bytes() // pads to a whole byte, so that none of the delta is still pending
	}
	w.copyBits(b.entityDeltas.bytes[s.start:], uint(s.bits))
}
