package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
)

var (
	errCutShort = errors.New("is cut short or overlong")
	errTag      = errors.New("has an invalid number or wire type")
	errRange    = errors.New("does not fit in 32 bits")
	errUTF8     = errors.New("is not valid UTF-8")
)

// A reader walks the fields of one message. The first error stops it, and leaves tag at the field to blame.
type reader struct {
	rest []byte
	err  error

	tag      uint64
	number   uint64 // the value of a varint or fixed32 field
	data     []byte // the value of a length-delimited field
	unpacked bool   // number came under a tag of its own, and nextPacked has not handed it out yet
}

// next reads one whole field, so a field that the caller does not know is skipped.
func (r *reader) next() bool {
	if r.err != nil || len(r.rest) == 0 {
		return false
	}
	tag, n := protowire.ConsumeVarint(r.rest)
	r.tag = tag
	r.data = nil
	r.unpacked = false
	if n < 0 {
		return r.fail(errCutShort)
	}
	if tag>>3 == 0 || tag > math.MaxUint32 {
		return r.fail(errTag)
	}
	b := r.rest[n:]
	switch protowire.Type(tag & 7) {
	case protowire.VarintType:
		r.number, n = protowire.ConsumeVarint(b)
		r.unpacked = true
	case protowire.BytesType:
		r.data, n = protowire.ConsumeBytes(b)
	case protowire.Fixed32Type:
		var v uint32
		v, n = protowire.ConsumeFixed32(b)
		r.number = uint64(v)
	case protowire.Fixed64Type:
		_, n = protowire.ConsumeFixed64(b)
	default:
		return r.fail(errTag)
	}
	if n < 0 {
		return r.fail(errCutShort)
	}
	r.rest = b[n:]
	return true
}

// nextPacked moves to the next value of a repeated number, whether it came packed or under a tag of its own.
func (r *reader) nextPacked() bool {
	if r.unpacked {
		r.unpacked = false
		return true
	}
	if r.err != nil || len(r.data) == 0 {
		return false
	}
	var n int
	r.number, n = protowire.ConsumeVarint(r.data)
	if n < 0 {
		return r.fail(errCutShort)
	}
	r.data = r.data[n:]
	return true
}

// room reports whether a list may take one more value. If not, the reader fails.
func (r *reader) room(have, most int) bool {
	if have >= most {
		return r.fail(fmt.Errorf("has more than %d values", most))
	}
	return true
}

func (r *reader) fail(err error) bool {
	r.err = err
	return false
}

// blame names the innermost field that was at fault. names is indexed by field number.
func (r *reader) blame(message string, names []string) error {
	if errors.Is(r.err, ErrMalformed) {
		return r.err
	}
	number := r.tag >> 3
	if number < uint64(len(names)) && names[number] != "" {
		return fmt.Errorf("%w: %s.%s %w", ErrMalformed, message, names[number], r.err)
	}
	return fmt.Errorf("%w: field %d of %s %w", ErrMalformed, number, message, r.err)
}

// Protobuf would cut a number down to 32 bits. That would make a counter wrap, so it is refused instead.
func (r *reader) uint32() uint32 {
	if r.number > math.MaxUint32 {
		r.err = errRange
	}
	return uint32(r.number)
}

func (r *reader) int32() int32 {
	if int64(int32(r.number)) != int64(r.number) {
		r.err = errRange
	}
	return int32(r.number)
}

func (r *reader) bool() bool      { return r.number != 0 }
func (r *reader) uint64() uint64  { return r.number }
func (r *reader) int64() int64    { return int64(r.number) }
func (r *reader) sint32() int32   { return int32(protowire.DecodeZigZag(uint64(r.uint32()))) }
func (r *reader) sint64() int64   { return protowire.DecodeZigZag(r.number) }
func (r *reader) fixed32() uint32 { return uint32(r.number) }

// The capacity is clipped, so that appending to a field cannot overwrite the rest of the packet.
func (r *reader) bytes() []byte { return slices.Clip(r.data) }

func (r *reader) string() string {
	if !utf8.Valid(r.data) {
		r.err = errUTF8
		return ""
	}
	return string(r.data)
}

// extend lengthens list by one, and leaves what an earlier use put there so that its own lists are reused.
func extend[T any](list []T) []T { return slices.Grow(list, 1)[:len(list)+1] }
