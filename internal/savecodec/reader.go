package savecodec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// ErrMalformed reports bytes that no [Writer] wrote.
var ErrMalformed = errors.New("not a saved zone or profile")

// A reader takes values off the front of its input. After its first error it has no input and returns zeros, so
// only loops need to look at err.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(why string) { r.stop(fmt.Errorf("%w: %s", ErrMalformed, why)) }

func (r *reader) stop(err error) {
	if r.err == nil {
		r.rest = nil
		r.err = err
	}
}

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.fail("it ends early")
		return nil
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

// fixed reads a little-endian number of up to 8 bytes.
func (r *reader) fixed(size uint64) uint64 {
	var b [8]byte
	copy(b[:], r.take(size))
	return binary.LittleEndian.Uint64(b[:])
}

func (r *reader) byte() byte { return byte(r.fixed(1)) }

// lengthPrefixed reads a length, and then that many bytes.
func (r *reader) lengthPrefixed() []byte { return r.take(r.uvarint()) }

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail("it ends early, or a number is too long")
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *reader) bool() bool {
	b := r.byte()
	if b > 1 {
		r.fail("a bool is neither 0 nor 1")
	}
	return b == 1
}

// integer reads any integer. A signed one comes back in two's complement.
func (r *reader) integer(c code) uint64 {
	switch c {
	case codeInt8:
		return uint64(int8(r.byte()))
	case codeUint8:
		return uint64(r.byte())
	default:
	}
	v := r.uvarint()
	if v>>c.bits() != 0 {
		r.fail("a number is too large for its type")
	}
	if c.signed() || c == codeDuration {
		return v>>1 ^ -(v & 1) // undoes zigzag encoding
	}
	return v
}

func (r *reader) float(c code) float64 {
	if c == codeFloat32 {
		return float64(math.Float32frombits(uint32(r.fixed(4))))
	}
	return math.Float64frombits(r.fixed(8))
}

// count reads how many elements an array, slice or map has. It is saved as one more than that, so that 0 can stand for
// a nil one, which is not present.
func (r *reader) count(s *shape) (n int, present bool) {
	v := r.uvarint()
	if s.code == codeArray && (v == 0 || v-1 != s.length) {
		r.fail("an array has the wrong length")
	}
	if v == 0 {
		return 0, false
	}
	return r.bounded(v-1, s.elem.minSize), true
}

// bounded checks that the rest of the input can hold n things of minSize bytes, before anything is allocated for them.
func (r *reader) bounded(n uint64, minSize int) int {
	if n > uint64(len(r.rest)/minSize) {
		r.fail("a count is larger than the bytes that follow")
		return 0
	}
	return int(n)
}

// skip passes over a value, and reports whether it was other than zero.
func (r *reader) skip(s *shape) (nonZero bool) {
	switch s.code {
	case codeBool:
		return r.bool()
	case codeFloat32:
		return r.fixed(4) != 0
	case codeFloat64:
		return r.fixed(8) != 0
	case codeString:
		return len(r.lengthPrefixed()) > 0
	case codeStruct:
		r.pad(s)
		for _, f := range s.fields {
			nonZero = r.skip(f.shape) || nonZero
		}
		return nonZero
	case codeArray, codeSlice, codeMap:
		n, present := r.count(s)
		for ; n > 0 && r.err == nil; n-- {
			if s.key != nil {
				r.skip(s.key)
			}
			nonZero = r.skip(s.elem) || nonZero
		}
		return nonZero || present && s.code != codeArray
	default:
		return r.integer(s.code) != 0
	}
}

// since returns what has been read since the input was start.
func (r *reader) since(start []byte) []byte { return start[:len(start)-len(r.rest)] }

// pad reads the byte that stands for a struct with no fields.
func (r *reader) pad(s *shape) {
	if len(s.fields) == 0 {
		r.byte()
	}
}

// A sectionKey names a kind or a shared state.
type sectionKey struct {
	isKind bool
	name   string
}

func (k sectionKey) String() string {
	if k.isKind {
		return fmt.Sprintf("kind %q", k.name)
	}
	return fmt.Sprintf("state %q", k.name)
}

// A section is the head of one kind or one shared state. Its rows follow.
type section struct {
	sectionKey
	shape *shape
	rows  int
}

func (r *reader) header() (version, nextID uint64) {
	l := r.byte()
	if l != layout {
		r.fail(fmt.Sprintf("it has layout %d, and this release reads layout %d", l, layout))
	}
	return r.uvarint(), r.uvarint()
}

// sections yields each section's head, to a caller who then reads its rows.
func (r *reader) sections(yield func(section) bool) {
	seen := map[sectionKey]bool{}
	for holds := r.byte(); holds != sectionEnd; holds = r.byte() {
		s := section{sectionKey: sectionKey{isKind: holds == sectionKind, name: string(r.lengthPrefixed())}}
		if seen[s.sectionKey] {
			r.fail(s.String() + " comes twice")
		}
		seen[s.sectionKey] = true
		s.shape = r.shape(0)
		s.rows = 1
		if holds > sectionShared || s.shape.code != codeStruct {
			r.fail("a section is of an unknown sort")
		}
		if s.isKind {
			s.rows = r.bounded(r.fixed(4), 1+s.shape.minSize)
		}
		if r.err != nil || !yield(s) {
			return
		}
	}
	if len(r.rest) > 0 {
		r.fail("bytes follow its end")
	}
}
