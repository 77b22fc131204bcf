package state

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// ErrMalformed marks packed bytes that no sender following the schema could have written.
var ErrMalformed = errors.New("malformed packed data")

// maxBitsPerCall is the most bits that one read or write moves.
const maxBitsPerCall = 56

// A Writer packs bits, least significant first. Assigning an earlier copy of it undoes the writes since.
type Writer struct {
	bytes       []byte // the whole bytes written so far
	pending     uint64 // the bits after those
	pendingBits uint   // bits in pending, under 8
	// sorters is reusable memory for packing maps, by their codec. It is never iterated, so its order cannot matter.
	sorters map[*Codec]*sorter
	blobs   *blobWork
}

// Reset empties the writer and keeps its memory.
func (w *Writer) Reset() { *w = Writer{bytes: w.bytes[:0], sorters: w.sorters, blobs: w.blobs} }

// Len returns the number of bits written.
func (w *Writer) Len() int { return len(w.bytes)*8 + int(w.pendingBits) }

// Bytes pads with zeros to a whole byte and returns everything written.
func (w *Writer) Bytes() []byte {
	w.Bits(0, (8-w.pendingBits)%8)
	return w.bytes
}

// Bits writes the n low bits of v, which has no others set.
func (w *Writer) Bits(v uint64, n uint) {
	at := len(w.bytes)
	if cap(w.bytes)-at < 8 {
		w.bytes = slices.Grow(w.bytes, 8)
	}
	// The masks change nothing, but spare the compiler's check for a shift of 64 or more.
	word := w.pending | v<<(w.pendingBits&7)
	n += w.pendingBits
	binary.LittleEndian.PutUint64(w.bytes[at:at+8], word)
	w.bytes = w.bytes[:at+int(n/8)]
	w.pending = word >> (n & 56)
	w.pendingBits = n & 7
}

// Bool writes one bit.
func (w *Writer) Bool(v bool) {
	if v {
		w.Bits(1, 1)
	} else {
		w.Bits(0, 1)
	}
}

// Uint writes a number below 2^53 as its length in bits, then those bits without the leading one. The length takes 4
// bits, or if it is 15 or more, the escape 15 and 6 more.
func (w *Writer) Uint(v uint64) {
	n := uint(bits.Len64(v))
	switch {
	case n == 0:
		w.Bits(0, 4)
	case n < 15:
		w.Bits(uint64(n)|(v^1<<(n-1))<<4, n+3)
	default:
		w.Bits(15|uint64(n)<<4, 10)
		w.Bits(v^1<<(n-1), n-1)
	}
}

// Int writes a signed number in zigzag order.
func (w *Writer) Int(v int64) { w.Uint(zigzag(v)) }

// golomb writes a number below 2^53 in the exponential Golomb code of an order. Take that many low bits
// off it, and add one. Of the result it writes a zero for each bit below the leading one, that one, and those bits. The low
// bits follow.
func (w *Writer) golomb(v uint64, order uint) {
	order &= 63
	low := v & (1<<order - 1)
	high := v>>order + 1
	zeros := uint(bits.Len64(high)-1) & 63
	one := uint64(1) << zeros
	if size := 2*zeros + 1 + order; size <= maxBitsPerCall {
		w.Bits((low<<zeros|(high^one))<<1<<zeros|one, size)
		return
	}
	w.Bits(one, zeros+1)
	w.Bits(high^one, zeros)
	w.Bits(low, order)
}

// gamma writes a count from 1 up, in the code of order zero.
func (w *Writer) gamma(v uint64) { w.golomb(v-1, 0) }

func zigzag(v int64) uint64   { return uint64(v<<1 ^ v>>63) }
func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

// A Span is where some bits lie in a Writer.
type Span struct{ start, bits int }

// Bits returns its length.
func (s Span) Bits() int { return s.bits }

// Mark starts a span.
func (w *Writer) Mark() Span { return Span{start: w.Len()} }

// Since ends a span.
func (w *Writer) Since(s Span) Span { return Span{start: s.start, bits: w.Len() - s.start} }

// Copy writes a span of another writer.
func (w *Writer) Copy(from *Writer, s Span) {
	// Bits has stored the pending bits too, past the end of the whole bytes.
	r := Reader{data: from.bytes[:cap(from.bytes)], position: uint(s.start)}
	for left := uint(s.bits); left > 0; {
		n := min(left, maxBitsPerCall)
		w.Bits(r.peek()&(1<<n-1), n)
		r.position += n
		left -= n
	}
}

func (w *Writer) text(s string) {
	w.Uint(uint64(len(s)))
	for i := range len(s) {
		w.Bits(uint64(s[i]), 8)
	}
}

// A Reader unpacks what a Writer packed. After its first error it returns zeros.
type Reader struct {
	data     []byte
	position uint // in bits
	err      error
}

// NewReader reads from b.
func NewReader(b []byte) Reader { return Reader{data: b} }

// Err returns the first error met.
func (r *Reader) Err() error { return r.err }

// Finish returns the first error met, or an error if a whole byte is left unread.
func (r *Reader) Finish() error {
	if r.left() >= 8 {
		r.fail("%d bytes are left over", r.left()/8)
	}
	return r.err
}

func (r *Reader) left() uint { return uint(len(r.data))*8 - r.position }

func (r *Reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = malformed(format, args...)
	}
	r.position = uint(len(r.data)) * 8
}

// Bits reads n bits.
func (r *Reader) Bits(n uint) uint64 {
	if n > r.left() {
		r.fail("cut short")
		return 0
	}
	word := r.peek()
	r.position += n
	return word & (1<<n - 1)
}

// peek returns at least the next maxBitsPerCall bits, with zeros past the end.
func (r *Reader) peek() uint64 {
	var word uint64
	if rest := r.data[r.position/8:]; len(rest) >= 8 {
		word = binary.LittleEndian.Uint64(rest)
	} else {
		for i, b := range rest {
			word |= uint64(b) << (8 * i)
		}
	}
	return word >> (r.position & 7)
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) == 1 }

// Uint reads what [Writer.Uint] wrote.
func (r *Reader) Uint() uint64 {
	n := uint(r.Bits(4))
	if n == 15 {
		n = uint(r.Bits(6))
	}
	if n > 53 {
		r.fail("a number of %d bits", n)
	}
	if n == 0 || r.err != nil {
		return 0
	}
	return 1<<(n-1) | r.Bits(n-1)
}

// Int reads what [Writer.Int] wrote.
func (r *Reader) Int() int64 { return unzigzag(r.Uint()) }

func (r *Reader) golomb(order uint) uint64 {
	zeros := min(uint(bits.TrailingZeros64(r.peek())), r.left())
	if zeros > 0 && zeros+order > 52 {
		r.fail("a number of over 53 bits")
	}
	r.Bits(zeros + 1)
	if r.err != nil {
		return 0
	}
	high := 1<<zeros | r.Bits(zeros)
	return (high-1)<<order | r.Bits(order)
}

// maxGamma lets a gamma code count past MaxLen.
const maxGamma = 1<<21 - 1

func (r *Reader) gamma() uint64 {
	v := r.golomb(0) + 1
	if v > maxGamma {
		r.fail("a count of over 21 bits")
		return 1
	}
	return v
}

func (r *Reader) text() string {
	n := r.Uint()
	if n > uint64(r.left()/8) {
		r.fail("cut short")
		return ""
	}
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Bits(8))
	}
	return string(b)
}
