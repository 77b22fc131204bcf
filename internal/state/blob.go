package state

import (
	"cmp"
	"encoding/binary"
	"reflect"
	"unsafe"
)

// A record holds a slice or map as a blob that is close to its memory, so that capturing, comparing and loading one are
// mostly copies. This form never leaves the process:
//
//   - A value of a fixed size is its Go memory, with its numbers rounded, and zeros wherever nothing travels.
//   - A string is its length in 4 bytes, and then its bytes.
//   - A slice or map is the size of its elements in bytes and their count, in 4 bytes each, and then the elements. An
//     element of a map is a key and a value, and the keys rise.
//   - Any other struct or array is its parts, one after another.
const (
	stringHeader     = 4
	collectionHeader = 8
)

// emptyCollection is a slice or map with no elements. A record holds the empty blob in its place, so that it equals the
// zero record's.
const emptyCollection = "\x00\x00\x00\x00\x00\x00\x00\x00"

// variable is the size of a shape that holds a string, slice or map.
const variable = -1

// A shape says how the values of one type lie in a blob.
type shape struct {
	*Codec
	size int // in bytes, or variable
	// gap is the bytes that do not travel before this field of a struct, and tail those after a struct's last field.
	gap, tail int
	// verbatim says that any memory of this type is fit for a blob as it is.
	verbatim bool
	stored   number // as number, but a float64 if there is no Go type
	parts    []*shape
	// item is one element of an array, slice or map. That of a map is a struct of the key and the value.
	item *shape
}

func newShape(c *Codec) *shape {
	s := &shape{Codec: c, size: variable}
	switch c.typ.Kind {
	case String:
	case Slice:
		s.item = newShape(c.elem)
	case Map:
		s.item = newStructShape(&Codec{typ: &Type{Kind: Struct}, fields: []*Codec{c.key, c.elem}})
	case Struct:
		return newStructShape(c)
	case Array:
		s.item = newShape(c.elem)
		s.verbatim = s.item.verbatim
		if s.item.size != variable {
			s.size = c.typ.Len * s.item.size
		}
	default:
		s.stored = c.number
		if c.typ.goType == nil {
			s.stored.goKind = reflect.Float64
			s.size = 8
			break
		}
		s.size = int(c.typ.goType.Size())
		s.verbatim = c.typ.Kind != Float && s.size < 8 && !c.enforceRange
	}
	return s
}

func newStructShape(c *Codec) *shape {
	s := &shape{Codec: c, verbatim: true}
	for _, f := range c.fields {
		part := newShape(f)
		s.parts = append(s.parts, part)
		s.verbatim = s.verbatim && part.verbatim
		if s.size == variable || part.size == variable {
			s.size = variable
		} else {
			s.size += part.size
		}
	}
	if s.size == variable || c.typ.goType == nil {
		return s
	}
	end := 0
	for _, part := range s.parts {
		part.gap = int(part.typ.offset) - end
		end = int(part.typ.offset) + part.size
	}
	sent := s.size
	s.size = int(c.typ.goType.Size())
	s.tail = s.size - end
	s.verbatim = s.verbatim && sent == s.size
	return s
}

// cut splits the value at the start of b from what follows. It passes over the gap before a field.
func (s *shape) cut(b string) (value, rest string) {
	b = b[s.gap:]
	n := s.measure(b)
	return b[:n], b[n:]
}

// measure returns the size of the value at the start of b.
func (s *shape) measure(b string) int {
	if s.size != variable {
		return s.size
	}
	n := 0
	switch s.typ.Kind {
	case String:
		n = stringHeader + lengthAt(b)
	case Struct:
		for _, part := range s.parts {
			n += part.measure(b[n:])
		}
	case Array:
		for range s.typ.Len {
			n += s.item.measure(b[n:])
		}
	default:
		n = collectionHeader + lengthAt(b)
	}
	return n
}

// open returns the elements of an array, slice or map, and their count.
func (s *shape) open(value string) (items string, n int) {
	if s.typ.Kind == Array {
		return value, s.typ.Len
	}
	return value[collectionHeader:], lengthAt(value[4:])
}

// begin leaves room for the header of a slice or map.
func (s *shape) begin(b []byte) []byte {
	if s.typ.Kind == Array {
		return b
	}
	return append(b, emptyCollection...)
}

// end fills in the header of a slice or map of n elements.
func (s *shape) end(value []byte, n int) {
	if s.typ.Kind != Array {
		binary.LittleEndian.PutUint32(value, uint32(len(value)-collectionHeader))
		binary.LittleEndian.PutUint32(value[4:], uint32(n))
	}
}

// numberAt returns the number at the start of b, which need not be aligned.
func (s *shape) numberAt(b string) float64 {
	var word uint64
	copy(memory(unsafe.Pointer(&word), s.size), b)
	return s.stored.load(unsafe.Pointer(&word))
}

func (s *shape) appendNumber(b []byte, v float64) []byte {
	var word uint64
	s.stored.store(unsafe.Pointer(&word), v)
	return append(b, memory(unsafe.Pointer(&word), s.size)...)
}

// compareKeys orders two elements of a map.
func (s *shape) compareKeys(a, b string) int {
	key := s.item.parts[0]
	if key.typ.Kind == String {
		return cmp.Compare(a[stringHeader:key.measure(a)], b[stringHeader:key.measure(b)])
	}
	return cmp.Compare(key.numberAt(a), key.numberAt(b))
}

func appendString(b []byte, s string) []byte {
	b = binary.LittleEndian.AppendUint32(b, uint32(len(s)))
	return append(b, s...)
}

func lengthAt(b string) int { return int(binary.LittleEndian.Uint32([]byte(b[:4]))) }

func memory(p unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(p), size) }

// borrow returns b as a string that shares its memory. It lasts until b is written to.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// commonPrefix returns how many bytes a and b share at their starts.
func commonPrefix(a, b string) int {
	limit := min(len(a), len(b))
	if limit == 0 || a[0] != b[0] {
		return 0
	}
	n := 0
	for _, stride := range [...]int{1024, 32} {
		for n+stride <= limit && a[n:n+stride] == b[n:n+stride] {
			n += stride
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}
