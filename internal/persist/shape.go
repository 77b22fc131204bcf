// Package persist turns a zone's structs, or a profile, into the game's bytes of a save, and back.
//
// The bytes describe their own types by field name, so a game can change its structs and a tool with no Go types
// can print them. Integrity is the job of the checksum in package save; this package promises only that no input
// makes it panic, or spend time or memory out of proportion to the input's size. docs/saves.md specifies the bytes.
package persist

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// layout is the first byte of the encoding.
const layout = 1

const (
	maxDepth = 32  // of types inside types
	maxName  = 255 // bytes in a field's name
)

// What a section holds.
const (
	sectionEnd = iota
	sectionKind
	sectionShared
)

// A code names a type in a save. The numbers are part of the format.
type code byte

const (
	codeBool code = iota + 1
	codeInt8
	codeInt16
	codeInt32
	codeInt64
	codeUint8
	codeUint16
	codeUint32
	codeUint64
	codeFloat32
	codeFloat64
	codeString
	// Times have codes of their own, so that a count of seconds never loads as one of nanoseconds.
	codeDuration
	codeWallMillis
	codeStruct
	codeArray
	codeSlice
	codeMap
)

var codeNames = [...]string{
	"", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
	"string", "time.Duration", "clock.WallMillis", "struct",
}

func (c code) signed() bool   { return c >= codeInt8 && c <= codeInt64 }
func (c code) unsigned() bool { return c >= codeUint8 && c <= codeUint64 }

func (c code) key() bool {
	return c.signed() || c.unsigned() || c == codeString || c == codeDuration || c == codeWallMillis
}

// bits is the width of an integer.
func (c code) bits() int {
	switch {
	case c.signed():
		return 8 << (c - codeInt8)
	case c.unsigned():
		return 8 << (c - codeUint8)
	}
	return 64
}

// A shape is a type as a save describes it.
type shape struct {
	code      code
	length    uint64 // of an array
	key, elem *shape
	fields    []savedField
	// least is the fewest bytes that a value takes. It is never 0, which is what bounds a count by the input's size.
	least int
}

type savedField struct {
	name  string
	shape *shape
}

func (s *shape) String() string {
	switch s.code {
	case codeArray:
		return fmt.Sprintf("[%d]%v", s.length, s.elem)
	case codeSlice:
		return fmt.Sprintf("[]%v", s.elem)
	case codeMap:
		return fmt.Sprintf("map[%v]%v", s.key, s.elem)
	default:
		return codeNames[s.code]
	}
}

func (s *shape) contains(inner *shape) bool {
	return s != nil && (s == inner || s.key.contains(inner) || s.elem.contains(inner) ||
		slices.ContainsFunc(s.fields, func(f savedField) bool { return f.shape.contains(inner) }))
}

func appendShape(b []byte, n *node) []byte {
	b = append(b, byte(n.code))
	switch n.code {
	case codeStruct:
		b = binary.AppendUvarint(b, uint64(len(n.fields)))
		for _, f := range n.fields {
			b = appendShape(appendString(b, f.name), f.node)
		}
	case codeArray:
		b = appendShape(binary.AppendUvarint(b, uint64(n.length)), n.elem)
	case codeSlice:
		b = appendShape(b, n.elem)
	case codeMap:
		b = appendShape(appendShape(b, n.key), n.elem)
	default:
	}
	return b
}

func (r *reader) shape(depth int) *shape {
	s := &shape{code: code(r.byte()), least: 1}
	if depth > maxDepth || s.code < codeBool || s.code > codeMap {
		r.fail("a type is unknown or too deep")
		return s
	}
	switch s.code {
	case codeStruct:
		r.fields(s, depth)
	case codeArray:
		s.length, s.elem = r.uvarint(), r.shape(depth+1)
	case codeSlice:
		s.elem = r.shape(depth + 1)
	case codeMap:
		if s.key, s.elem = r.shape(depth+1), r.shape(depth+1); !s.key.code.key() {
			r.fail("a map's key is not a string or an integer")
		}
	default:
	}
	return s
}

func (r *reader) fields(s *shape, depth int) {
	seen, least := map[string]bool{}, 0
	for n := r.uvarint(); n > 0 && r.err == nil; n-- {
		f := savedField{name: string(r.run()), shape: r.shape(depth + 1)}
		if seen[f.name] || len(f.name) > maxName {
			r.fail("a field's name is repeated or too long")
		}
		seen[f.name], least = true, least+f.shape.least
		s.fields = append(s.fields, f)
	}
	s.least = max(least, 1)
}
