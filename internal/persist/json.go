package persist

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
// Durations are nanoseconds. NaN and the infinities, which JSON lacks, are strings.
func JSON(data []byte) (json.RawMessage, error) {
	r := &reader{rest: data}
	version, nextID := r.header()
	var kinds, shared []byte
	for s := range r.sections {
		if !s.isKind {
			shared = r.json(append(quote(comma(shared), s.name), ':'), s.shape)
			continue
		}
		kinds = append(quote(comma(kinds), s.name), ":["...)
		for i := 0; i < s.rows && r.err == nil; i++ {
			kinds = fmt.Appendf(comma(kinds), `{"id":%d,"value":`, r.uvarint())
			kinds = append(r.json(kinds, s.shape), '}')
		}
		kinds = append(kinds, ']')
	}
	if r.err != nil {
		return nil, r.err
	}
	return fmt.Appendf(nil, `{"version":%d,"next_id":%d,"kinds":{%s},"shared":{%s}}`, version, nextID, kinds, shared), nil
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
		return quote(b, string(r.run()))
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
	for b = append(b, brackets[0]); n > 0 && r.err == nil; n-- {
		switch b = comma(b); {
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
