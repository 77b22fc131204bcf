// Package savecodec turns a zone's structs, or a profile, into the game's bytes of a save, and back.
//
// The bytes describe their own types by field name, so a game can change its structs and a tool with no Go types
// can print them. What the game does not declare is carried from a load to the next save, or the load is refused.
//
// Three trees describe a struct. A node is the game's Go type, a shape is the type that a save holds, and a plan maps
// one onto the other. A load scans the save into sections, chooses for each row a stage (the current struct, or the
// old struct of a migration), and follows the route from there to the current struct.
//
// Integrity is the job of the checksum in package save; this package promises only that no input
// makes it panic, or spend time or memory out of proportion to the input's size. docs/saves.md specifies the bytes.
package savecodec

import (
	"encoding/binary"
	"fmt"
)

// layout is the first byte of the encoding.
const layout = 1

const (
	maxDepth = 32  // of types inside types
	maxName  = 255 // bytes in a field's name
)

// bookkeeping is a name that no game can declare. The shared state of that name holds the history of each section, and
// the kind holds the accounts that last controlled entities.
const bookkeeping = ""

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

func (c code) canBeKey() bool {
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
	index     map[string]int // of the fields
	// minSize is the fewest bytes that a value takes. It is never 0, which is what bounds a count by the input's size.
	minSize int
}

type savedField struct {
	name  string
	was   []string // its former names, from the section's history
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

// appendTo writes the shape as a save has it.
func (s *shape) appendTo(b []byte) []byte {
	b = append(b, byte(s.code))
	switch s.code {
	case codeStruct:
		b = binary.AppendUvarint(b, uint64(len(s.fields)))
		for _, f := range s.fields {
			b = f.shape.appendTo(appendString(b, f.name))
		}
	case codeArray:
		b = s.elem.appendTo(binary.AppendUvarint(b, s.length))
	case codeSlice:
		b = s.elem.appendTo(b)
	case codeMap:
		b = s.elem.appendTo(s.key.appendTo(b))
	default:
	}
	return b
}

// appendZero writes the zero value of the shape.
func (s *shape) appendZero(b []byte) []byte {
	switch {
	case s.code == codeFloat32:
		return binary.LittleEndian.AppendUint32(b, 0)
	case s.code == codeFloat64:
		return binary.LittleEndian.AppendUint64(b, 0)
	case s.code == codeArray:
		b = binary.AppendUvarint(b, s.length+1)
		for range s.length {
			b = s.elem.appendZero(b)
		}
		return b
	case len(s.fields) > 0:
		for _, f := range s.fields {
			b = f.shape.appendZero(b)
		}
		return b
	}
	return append(b, 0)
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
	s := &shape{code: code(r.byte()), minSize: 1}
	if depth > maxDepth || s.code < codeBool || s.code > codeMap {
		r.fail("a type is unknown or too deep")
		return s
	}
	switch s.code {
	case codeStruct:
		r.fields(s, depth)
	case codeArray:
		s.length = r.uvarint()
		s.elem = r.shape(depth + 1)
	case codeSlice:
		s.elem = r.shape(depth + 1)
	case codeMap:
		s.key = r.shape(depth + 1)
		s.elem = r.shape(depth + 1)
		if !s.key.code.canBeKey() {
			r.fail("a map's key is not a string or an integer")
		}
	default:
	}
	return s
}

func (r *reader) fields(s *shape, depth int) {
	s.index = map[string]int{}
	minSize := 0
	for n := r.uvarint(); n > 0 && r.err == nil; n-- {
		f := savedField{name: string(r.lengthPrefixed()), shape: r.shape(depth + 1)}
		if _, seen := s.index[f.name]; seen || len(f.name) > maxName {
			r.fail("a field's name is repeated or too long")
		}
		s.index[f.name] = len(s.fields)
		s.fields = append(s.fields, f)
		minSize += f.shape.minSize
	}
	s.minSize = max(minSize, 1)
}
