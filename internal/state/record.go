package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A Record holds one struct by the slots of its [Layout]. An empty slice or map is the empty blob.
type Record struct {
	Nums  []float64
	Blobs []string
}

// Equal reports whether two records of one layout hold the same values.
func (r Record) Equal(o Record) bool {
	return slices.EqualFunc(r.Nums, o.Nums, identical) && slices.Equal(r.Blobs, o.Blobs)
}

// Set copies the slots that r and o both have.
func (r Record) Set(o Record) {
	copy(r.Nums, o.Nums)
	copy(r.Blobs, o.Blobs)
}

// Capture copies the struct at p into dst, leaving the marks alone. A field that cannot travel takes its value
// from last, and the first such field is named in the error. Blobs equal to last's share their memory.
func (l *Layout) Capture(dst Record, p unsafe.Pointer, last Record, scratch *Writer) (first error) {
	for i := range l.leaves {
		f := &l.leaves[i]
		var err error
		switch {
		case f.mark:
		case f.blob != nil:
			dst.Blobs[f.slot], err = f.captureBlob(unsafe.Add(p, f.offset), last.Blobs[f.slot], scratch)
		default:
			var v float64
			v, err = f.round(f.load(unsafe.Add(p, f.offset)))
			if err != nil {
				v = last.Nums[f.slot]
			}
			dst.Nums[f.slot] = v
		}
		if err != nil && first == nil {
			first = fmt.Errorf("field %s %w", f.path, err)
		}
	}
	return first
}

// Snap rounds the struct at p to a member's grid. A value that cannot travel is left for Capture to report.
func (l *Layout) Snap(p unsafe.Pointer) {
	for i := range l.gridded {
		f := &l.gridded[i]
		field := (*float64)(unsafe.Add(p, f.offset))
		if v, err := f.round(*field); err == nil {
			*field = v
		}
	}
}

// Load sets the fields of the struct at p from r. Slices and maps are made anew.
func (l *Layout) Load(p unsafe.Pointer, r Record) { l.Reload(p, r, Record{}) }

// Reload is Load for a struct that was loaded from held, and has not been written to. It keeps the slices and maps that
// have not changed.
func (l *Layout) Reload(p unsafe.Pointer, r, held Record) {
	for i := range l.leaves {
		switch f := &l.leaves[i]; {
		case f.mark:
		case f.blob == nil:
			f.store(unsafe.Add(p, f.offset), r.Nums[f.slot])
		case f.blob.typ.Kind == String:
			*(*string)(unsafe.Add(p, f.offset)) = r.Blobs[f.slot]
		case held.Blobs == nil || held.Blobs[f.slot] != r.Blobs[f.slot]:
			at := unsafe.Add(p, f.offset)
			reflect.NewAt(f.blob.typ.goType, at).Elem().SetZero()
			f.blob.load(at, cmp.Or(r.Blobs[f.slot], emptyCollection))
		}
	}
}

// WriteDelta packs, for each field, a bit that says whether it differs from base, and then its value if so.
func (l *Layout) WriteDelta(w *Writer, r, base Record) { writeFields(w, l.leaves, r, base) }

func writeFields(w *Writer, leaves []leaf, r, base Record) {
	for i := range leaves {
		f := &leaves[i]
		if f.blob != nil {
			changed := r.Blobs[f.slot] != base.Blobs[f.slot]
			w.Bool(changed)
			if changed {
				f.writeBlob(w, r.Blobs[f.slot], base.Blobs[f.slot])
			}
			continue
		}
		changed := !identical(r.Nums[f.slot], base.Nums[f.slot])
		w.Bool(changed)
		if changed {
			f.write(w, r.Nums[f.slot], base.Nums[f.slot])
		}
	}
}

// ReadDelta applies what WriteDelta packed to dst, which holds the base.
func (l *Layout) ReadDelta(r *Reader, dst Record) { readFields(r, l.leaves, dst) }

func readFields(r *Reader, leaves []leaf, dst Record) {
	for i := range leaves {
		f := &leaves[i]
		changed := r.Bool()
		switch {
		case !changed:
		case f.blob == nil:
			dst.Nums[f.slot] = f.read(r, dst.Nums[f.slot])
		default:
			dst.Blobs[f.slot] = f.readBlob(r, dst.Blobs[f.slot])
		}
	}
}
