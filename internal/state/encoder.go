package state

import "slices"

// An Encoder packs one frame for many viewers. What they have in common is packed once for each baseline: the whole
// delta if they see everything, and otherwise each entity's part.
type Encoder struct {
	frame     *Frame
	serial    uint64
	baselines []*baseline
	used      int
	own       Writer
}

type baseline struct {
	serial   uint64
	whole    Writer
	hasWhole bool
	parts    Writer
	spans    [][]span // by kind and row
	stamp    uint32   // spans with another are left from an earlier use
}

// maxBaselines bounds those that one frame shares, which is a second's worth of round trips at 30 Hz. Each player
// who joins brings another, so many at once would otherwise cost the world's size each.
const maxBaselines = 32

type span struct{ stamp, start, bits uint32 }

// Encode returns the delta of a sight against an earlier one. The bytes last until the next call.
func (e *Encoder) Encode(now, base Sight) []byte {
	if now.Frame != e.frame || now.Frame.serial != e.serial {
		e.frame = now.Frame
		e.serial = now.Frame.serial
		e.used = 0
	}
	b := e.baseline(base.Frame)
	if b == nil || now.Rows != nil || base.Rows != nil {
		e.own.Reset()
		writeDelta(&e.own, now, base, b)
		return e.own.Bytes()
	}
	if !b.hasWhole {
		b.whole.Reset()
		writeDelta(&b.whole, now, base, nil)
		b.hasWhole = true
	}
	return b.whole.Bytes()
}

// baseline returns nil if there are too many already.
func (e *Encoder) baseline(f *Frame) *baseline {
	for _, b := range e.baselines[:e.used] {
		if b.serial == f.serial {
			return b
		}
	}
	if e.used == maxBaselines {
		return nil
	}
	if e.used == len(e.baselines) {
		e.baselines = append(e.baselines, &baseline{spans: make([][]span, len(f.Tables))})
	}
	b := e.baselines[e.used]
	e.used++
	b.serial = f.serial
	b.hasWhole = false
	b.parts.Reset()
	b.stamp++
	if b.stamp == 0 {
		clear(b.spans)
		b.stamp = 1
	}
	return b
}

func (b *baseline) writeEntity(w *Writer, kind int, is *Table, row int, was *Table, baseRow int) {
	if missing := len(is.IDs) - len(b.spans[kind]); missing > 0 {
		b.spans[kind] = slices.Grow(b.spans[kind], missing)[:len(is.IDs)]
	}
	s := &b.spans[kind][row]
	if s.stamp != b.stamp {
		start := len(b.parts.Bytes())
		is.Layout.WriteDelta(&b.parts, is.Row(row), was.Row(baseRow))
		*s = span{stamp: b.stamp, start: uint32(start), bits: uint32(b.parts.Len() - 8*start)}
		b.parts.Bytes() // pads, so that the part is all in whole
	}
	w.splice(b.parts.whole[s.start:], uint(s.bits))
}
