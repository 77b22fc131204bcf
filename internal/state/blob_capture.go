package state

import (
	"cmp"
	"fmt"
	"unsafe"
)

// captureBlob returns the string, slice or map at p as a blob, which is last itself if nothing has changed.
func (f *leaf) captureBlob(p unsafe.Pointer, last string, scratch *Writer) (string, error) {
	if f.blob.typ.Kind == String {
		s := *(*string)(p)
		if s == last {
			return last, nil
		}
		if err := f.blob.checkString(s); err != nil {
			return last, err
		}
		return s, nil
	}
	work := scratch.blobWork()
	image, err := work.imager.take(f.blob, p)
	if err != nil {
		return last, err
	}
	old := cmp.Or(last, emptyCollection)
	if string(image) == old {
		return last, nil
	}
	kept := work.copies.find(f.blob, p, len(image))
	if kept.matches(image, last) {
		return last, nil
	}
	work.rounded = append(work.rounded[:0], image...)
	if err := f.blob.round(work.rounded, old); err != nil {
		return last, err
	}
	blob := last
	if string(work.rounded) != old {
		blob = blobOf(work.rounded)
	}
	if string(image) != string(work.rounded) {
		work.copies.keep(f.blob, p, image, blob)
	}
	return blob, nil
}

// blobOf copies a slice or map into a string of its own.
func blobOf(value []byte) string {
	if string(value) == emptyCollection {
		return ""
	}
	return string(value)
}

// round turns the image of a value into its blob, in place, or says why it cannot travel. Old is a blob of the same
// shape, or empty. Whatever equals it has been through here before.
func (s *shape) round(value []byte, old string) error {
	if s.verbatim || string(value) == old {
		return nil
	}
	switch s.typ.Kind {
	case String:
		return s.checkString(borrow(value[stringHeader:]))
	case Struct:
		return s.roundFields(value, old)
	case Array, Slice, Map:
		return s.roundItems(value, old)
	}
	v, err := s.number.round(s.numberAt(borrow(value)))
	s.appendNumber(value[:0], v)
	return cmp.Or(err, s.checkNumber(v))
}

func (s *shape) roundFields(value []byte, old string) error {
	for _, part := range s.parts {
		clear(value[:part.gap])
		value = value[part.gap:]
		size := part.measure(borrow(value))
		oldPart := ""
		if old != "" {
			oldPart, old = part.cut(old)
		}
		if err := part.round(value[:size], oldPart); err != nil {
			return inField(part, err)
		}
		value = value[size:]
	}
	clear(value)
	return nil
}

func (s *shape) roundItems(value []byte, old string) error {
	if s.item.verbatim {
		return nil
	}
	items, _ := s.open(borrow(value))
	value = value[len(value)-len(items):]
	if old != "" {
		old, _ = s.open(old)
	}
	for len(value) > 0 {
		if size := s.item.size; size != variable {
			same := commonPrefix(borrow(value), old) / size * size
			if same > 0 {
				value = value[same:]
				old = old[same:]
				continue
			}
		}
		size := s.item.measure(borrow(value))
		oldItem := ""
		if old != "" {
			oldItem, old = s.item.cut(old)
		}
		if err := s.item.round(value[:size], oldItem); err != nil {
			return err
		}
		value = value[size:]
	}
	return nil
}

// inField names the field of a struct in an error. The key and the value of a map's element have no names.
func inField(part *shape, err error) error {
	if part.typ.Name == "" {
		return err
	}
	return fmt.Errorf("field %s %w", part.typ.label(), err)
}

// minKeptCopy is the size below which rounding an image again is cheaper than finding its copy.
const minKeptCopy = 64

// keptCopies remembers the images that differ from their blobs, as those with unrounded floats do, so that they are not
// rounded again until they change. It has at most one for each slice or map in the last two frames. The zero value
// keeps none.
type keptCopies struct {
	// byField is iterated only to delete from it, so its order cannot matter.
	byField map[liveField]*keptCopy
}

// A liveField is one slice or map of one entity. It holds a bare address, so that the entity can be collected.
type liveField struct {
	shape   *shape
	address uintptr
}

type keptCopy struct {
	image []byte
	blob  string
	used  bool // in the frame being captured
}

// nextFrame drops the copies that the last frame had no use for.
func (k *keptCopies) nextFrame() {
	if k.byField == nil {
		k.byField = map[liveField]*keptCopy{}
	}
	for field, kept := range k.byField {
		if !kept.used {
			delete(k.byField, field)
		}
		kept.used = false
	}
}

func (k *keptCopies) find(s *shape, p unsafe.Pointer, size int) *keptCopy {
	if size < minKeptCopy {
		return nil
	}
	kept := k.byField[liveField{s, uintptr(p)}]
	if kept != nil {
		kept.used = true
	}
	return kept
}

func (k *keptCopies) keep(s *shape, p unsafe.Pointer, image []byte, blob string) {
	if k.byField == nil || len(image) < minKeptCopy {
		return
	}
	field := liveField{s, uintptr(p)}
	kept := k.byField[field]
	if kept == nil {
		kept = &keptCopy{used: true}
		k.byField[field] = kept
	}
	kept.image = append(kept.image[:0], image...)
	kept.blob = blob
}

// matches reports whether an image is known to round to a blob. The copy may be nil.
func (k *keptCopy) matches(image []byte, blob string) bool {
	return k != nil && k.blob == blob && string(k.image) == string(image)
}
