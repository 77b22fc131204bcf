package state

import (
	"cmp"
	"math"
	"slices"
	"unsafe"
)

// A patch of an array, slice or map is a list of runs of elements. Each starts with one of these, in opBits bits.
const (
	opEnd = iota
	opEdit
	opInsert
	opRemove

	opBits = 2
)

// blobWork is the memory that a Writer keeps for slices and maps.
type blobWork struct {
	imager  imager
	rounded []byte
	copies  keptCopies
	patches patchCache
	offsets []int32 // a stack, for the lists that are being compared
	payload Writer
}

func (w *Writer) blobWork() *blobWork {
	if w.blobs == nil {
		w.blobs = new(blobWork)
	}
	return w.blobs
}

// Unpatched returns a layout whose deltas hold each slice or map whole, as an input's do. Files use it, since their form
// must outlast the protocol's.
func (l *Layout) Unpatched() *Layout {
	unpatched := *l
	unpatched.leaves = slices.Clone(l.leaves)
	for i := range unpatched.leaves {
		unpatched.leaves[i].patched = false
	}
	return &unpatched
}

// writeBlob packs a blob for a reader that holds base.
func (f *leaf) writeBlob(w *Writer, blob, base string) {
	switch {
	case f.patched:
		w.blobWork().patches.write(w, f.blob, cmp.Or(blob, emptyCollection), cmp.Or(base, emptyCollection))
	case f.blob.typ.Kind == String || blob == "":
		w.text(blob)
	default:
		payload := &w.blobWork().payload
		payload.Reset()
		f.blob.writeWhole(payload, blob, math.MaxInt)
		w.text(borrow(payload.Bytes()))
	}
}

// The bounds of a patchCache.
const (
	minCachedBlob    = 256 // bytes, below which a patch is made again for each viewer
	maxCachedPatches = 1024
	maxCachedBytes   = 4 << 20 // of the blobs that it keeps alive, unless one patch alone has more
)

// A patchCache holds the patches of large blobs, since every viewer is sent the same one in every snapshot until it
// acknowledges it. When it is full it starts again.
type patchCache struct {
	// spans is never iterated, so its order cannot matter.
	spans   map[patchKey]Span
	patches Writer
	pinned  int
}

// A patchKey names two blobs by their memory, which it keeps from being reused.
type patchKey struct {
	shape      *shape
	blob, base *byte
}

func (c *patchCache) write(w *Writer, s *shape, blob, base string) {
	if len(blob) < minCachedBlob {
		s.writePatch(w, blob, base)
		return
	}
	key := patchKey{s, unsafe.StringData(blob), unsafe.StringData(base)}
	span, ok := c.spans[key]
	if !ok {
		c.makeRoom(len(blob) + len(base))
		span = c.patches.Mark()
		s.writePatch(&c.patches, blob, base)
		span = c.patches.Since(span)
		c.spans[key] = span
	}
	w.Copy(&c.patches, span)
}

func (c *patchCache) makeRoom(size int) {
	if c.spans == nil {
		c.spans = map[patchKey]Span{}
	}
	if len(c.spans) == maxCachedPatches || c.pinned+size > maxCachedBytes {
		clear(c.spans)
		c.patches.Reset()
		c.pinned = 0
	}
	c.pinned += size
}

// writeWhole packs a value as a payload would. It may stop early once w is longer than limit.
func (s *shape) writeWhole(w *Writer, value string, limit int) {
	switch s.typ.Kind {
	case String:
		w.text(value[stringHeader:])
	case Struct:
		for _, part := range s.parts {
			var field string
			field, value = part.cut(value)
			part.writeWhole(w, field, limit)
		}
	case Array, Slice, Map:
		items, n := s.open(value)
		if s.typ.Kind != Array {
			w.Uint(uint64(n))
		}
		s.writeItems(w, items, limit)
	default:
		s.number.write(w, s.numberAt(value), 0)
	}
}

func (s *shape) writeItems(w *Writer, items string, limit int) {
	for items != "" && w.Len() <= limit {
		var item string
		item, items = s.item.cut(items)
		s.item.writeWhole(w, item, limit)
	}
}

// writePatch packs a value for a reader that holds base.
func (s *shape) writePatch(w *Writer, value, base string) {
	switch s.typ.Kind {
	case Struct:
		for _, part := range s.parts {
			var field, old string
			field, value = part.cut(value)
			old, base = part.cut(base)
			w.Bool(field != old)
			if field != old {
				part.writePatch(w, field, old)
			}
		}
	case Array, Slice, Map:
		s.writeShortest(w, value, base)
	default:
		s.writeWhole(w, value, math.MaxInt)
	}
}

// rewind undoes the writes since an earlier copy of w, and keeps the memory that they took.
func (w *Writer) rewind(earlier Writer) {
	w.bytes = w.bytes[:len(earlier.bytes)]
	w.pending = earlier.pending
	w.pendingBits = earlier.pendingBits
}

// A method is one way to pack an array, slice or map that has changed.
type method int

const (
	// aligned finds the elements that have only moved. In a map it goes by their keys.
	aligned method = iota
	// inPlace compares the elements that have the same index. It is there because aligned can be misled by repeats.
	inPlace
	// afresh sends every element.
	afresh
)

// writeShortest packs an array, slice or map by whichever method takes the fewest bits.
func (s *shape) writeShortest(w *Writer, value, base string) {
	if base == emptyCollection && s.typ.Kind != Array {
		w.Bool(false)
		s.writeWhole(w, value, math.MaxInt)
		return
	}
	work := w.blobWork()
	depth := len(work.offsets)
	d := differ{shape: s, old: work.elementsOf(s, base), now: work.elementsOf(s, value)}
	start := *w
	d.write(w, aligned, value, math.MaxInt)
	for _, m := range [...]method{inPlace, afresh} {
		if m == inPlace && !d.shifted {
			continue
		}
		// The trial goes after the best so far, and is abandoned once it is longer.
		best := *w
		limit := 2*best.Len() - start.Len()
		d.write(w, m, value, limit)
		if w.Len() < limit {
			w.rewind(start)
			d.write(w, m, value, math.MaxInt)
		} else {
			w.rewind(best)
		}
	}
	work.offsets = work.offsets[:depth]
}
