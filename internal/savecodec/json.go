package savecodec

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

// JSON shows the game's bytes of a zone or profile, with no need of the game's types:
//
//	{"version":1,"next_id":8,"kinds":{"crop":[{"id":7,"value":{…}}]},"shared":{"sky":{…}}}
//
// A save that knows who last controlled its entities also has "controllers". The history is not shown.
// Durations are nanoseconds. NaN and the infinities, which JSON lacks, are strings.
func JSON(data []byte) (json.RawMessage, error) {
	r := &reader{rest: data}
	version, nextID := r.header()
	var kinds, shared, controllers []byte
	for s := range r.sections {
		switch {
		case s.name == bookkeeping && s.isKind:
			controllers = r.jsonRows([]byte(`,"controllers":`), s)
		case s.name == bookkeeping:
			r.skip(s.shape)
		case s.isKind:
			kinds = r.jsonRows(append(quote(comma(kinds), s.name), ':'), s)
		default:
			shared = r.json(append(quote(comma(shared), s.name), ':'), s.shape)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	const format = `{"version":%d,"next_id":%d,"kinds":{%s},"shared":{%s}%s}`
	return fmt.Appendf(nil, format, version, nextID, kinds, shared, controllers), nil
}

func (r *reader) jsonRows(b []byte, s section) []byte {
	b = append(b, '[')
	for i := 0; i < s.rows && r.err == nil; i++ {
		b = fmt.Appendf(comma(b), `{"id":%d,"value":`, r.uvarint())
		b = append(r.json(b, s.shape), '}')
	}
	return append(b, ']')
}

func (r *reader) json(b []byte, s *shape) []byte {
	switch s.code {
	case codeBool:
		return strconv.AppendBool(b, r.bool())
	case codeFloat32:
		return appendFloat(b, r.float(s.code), 32)
	case codeFloat64:
		return appendFloat(b, r.float(s.code), 64)
	case codeString:
		return quote(b, string(r.lengthPrefixed()))
	case codeStruct:
		r.pad(s)
		b = append(b, '{')
		for _, f := range s.fields {
			b = r.json(append(quote(comma(b), f.name), ':'), f.shape)
		}
		return append(b, '}')
	case codeArray, codeSlice, codeMap:
		return r.jsonElements(b, s)
	default:
		if s.code.signed() || s.code == codeDuration {
			return strconv.AppendInt(b, int64(r.integer(s.code)), 10)
		}
		return strconv.AppendUint(b, r.integer(s.code), 10)
	}
}

func (r *reader) jsonElements(b []byte, s *shape) []byte {
	n, present := r.count(s)
	if !present {
		return append(b, "null"...)
	}
	brackets := "[]"
	if s.key != nil {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for ; n > 0 && r.err == nil; n-- {
		b = comma(b)
		switch {
		case s.key == nil:
		case s.key.code == codeString:
			b = append(r.json(b, s.key), ':')
		default:
			b = append(r.json(append(b, '"'), s.key), `":`...)
		}
		b = r.json(b, s.elem)
	}
	return append(b, brackets[1])
}

// comma separates the next element from the last, if there was one.
func comma(b []byte) []byte {
	if len(b) == 0 || b[len(b)-1] == '[' || b[len(b)-1] == '{' {
		return b
	}
	return append(b, ',')
}

func quote(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always encodes
	return append(b, quoted...)
}

func appendFloat(b []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return quote(b, fmt.Sprint(f))
	}
	return strconv.AppendFloat(b, f, 'g', -1, bits)
}
