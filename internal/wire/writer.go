package wire

import (
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// begin opens a length-delimited field, with one byte set aside for its length.
func begin(b []byte, field protowire.Number) []byte {
	return append(appendTag(b, field, protowire.BytesType), 0)
}

// end closes the field whose content is b[start:], and moves the content if its length needs more than one byte.
func end(b []byte, start int) []byte {
	size := uint64(len(b) - start)
	if extra := protowire.SizeVarint(size) - 1; extra > 0 {
		var padding [9]byte
		b = append(b, padding[:extra]...)
		copy(b[start+extra:], b[start:])
	}
	protowire.AppendVarint(b[:start-1], size) // writes in place, over the bytes that were set aside
	return b
}

func appendTag(b []byte, field protowire.Number, t protowire.Type) []byte {
	return protowire.AppendTag(b, field, t)
}

func appendBool(b []byte, v bool) []byte      { return appendUint64(b, protowire.EncodeBool(v)) }
func appendUint32(b []byte, v uint32) []byte  { return appendUint64(b, uint64(v)) }
func appendUint64(b []byte, v uint64) []byte  { return protowire.AppendVarint(b, v) }
func appendInt32(b []byte, v int32) []byte    { return appendUint64(b, uint64(v)) }
func appendInt64(b []byte, v int64) []byte    { return appendUint64(b, uint64(v)) }
func appendSint32(b []byte, v int32) []byte   { return appendSint64(b, int64(v)) }
func appendSint64(b []byte, v int64) []byte   { return appendUint64(b, protowire.EncodeZigZag(v)) }
func appendFixed32(b []byte, v uint32) []byte { return protowire.AppendFixed32(b, v) }
func appendBytes(b, v []byte) []byte          { return protowire.AppendBytes(b, v) }

// A peer refuses invalid UTF-8, so a game's error text with a stray byte in it would otherwise end the connection.
func appendString(b []byte, v string) []byte {
	return protowire.AppendString(b, strings.ToValidUTF8(v, "\uFFFD"))
}
