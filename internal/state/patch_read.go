package state

import "cmp"

// readBlob reads what writeBlob packed. If that is no value of the field, it fails the reader and returns base.
func (f *leaf) readBlob(r *Reader, base string) string {
	if f.patched {
		value := f.blob.readPatch(r, make([]byte, 0, len(base)+len(base)/64+64), cmp.Or(base, emptyCollection))
		return adopt(r, value, base)
	}
	packed := r.text()
	if f.blob.typ.Kind == String || packed == "" {
		if err := f.blob.checkString(packed); err != nil {
			r.fail("field %s %v", f.path, err)
			return base
		}
		return packed
	}
	payload := NewReader([]byte(packed))
	value := f.blob.readWhole(&payload, nil)
	if err := payload.Finish(); err != nil {
		r.fail("field %s %v", f.path, err)
	}
	return adopt(r, value, base)
}

// adopt returns what has just been read as a blob, or base if the reader has failed.
func adopt(r *Reader, value []byte, base string) string {
	switch {
	case r.err != nil:
		return base
	case len(value) == collectionHeader || len(value) < cap(value)/2:
		return blobOf(value)
	}
	return borrow(value)
}

// readWhole reads what writeWhole packed, and appends its blob to b. If the reader fails, what it appends is no blob.
func (s *shape) readWhole(r *Reader, b []byte) []byte {
	var err error
	switch s.typ.Kind {
	case String:
		text := r.text()
		err = s.checkString(text)
		b = appendString(b, text)
	case Struct:
		for _, part := range s.parts {
			b = append(b, make([]byte, part.gap)...)
			b = part.readWhole(r, b)
		}
		b = append(b, make([]byte, s.tail)...)
	case Array, Slice, Map:
		n := s.typ.Len
		if s.typ.Kind != Array {
			n = s.readLen(r)
		}
		start := len(b)
		b = s.readItems(r, s.begin(b), n)
		s.end(b[start:], n)
		s.checkKeys(r, b[start:])
	default:
		v := s.number.read(r, 0)
		err = s.checkNumber(v)
		b = s.appendNumber(b, v)
	}
	if err != nil {
		r.fail("field %s %v", s.typ.label(), err)
	}
	return b
}

func (s *shape) readItems(r *Reader, b []byte, n int) []byte {
	for ; n > 0 && r.err == nil; n-- {
		b = s.item.readWhole(r, b)
	}
	return b
}

// checkKeys refuses a map whose keys do not rise, since equal maps must have equal blobs.
func (s *shape) checkKeys(r *Reader, value []byte) {
	if s.typ.Kind != Map || r.err != nil {
		return
	}
	items, _ := s.open(borrow(value))
	for items != "" {
		var item string
		item, items = s.item.cut(items)
		if items != "" && s.compareKeys(item, items) >= 0 {
			r.fail("field %s has keys that do not rise", s.typ.label())
			return
		}
	}
}

// readPatch reads what writePatch packed, and appends the patched blob to b. It goes through base once, and only
// forwards, so the time and memory that it takes are those of base and of the bits read.
func (s *shape) readPatch(r *Reader, b []byte, base string) []byte {
	switch s.typ.Kind {
	case Struct:
		for _, part := range s.parts {
			var old string
			old, base = part.cut(base)
			b = append(b, make([]byte, part.gap)...)
			if r.Bool() {
				b = part.readPatch(r, b, old)
			} else {
				b = append(b, old...)
			}
		}
		return append(b, base...)
	case Array, Slice, Map:
		if r.Bool() {
			return s.readRuns(r, b, base)
		}
	}
	return s.readWhole(r, b)
}

func (s *shape) readRuns(r *Reader, b []byte, base string) []byte {
	start := len(b)
	b = s.begin(b)
	rest, left := s.open(base)
	total := left
	inserted := false
	for op := r.Bits(opBits); op != opEnd; op = r.Bits(opBits) {
		kept := r.Uint()
		n := int(r.gamma())
		switch {
		case kept > uint64(left) || op != opInsert && n > left-int(kept):
			r.fail("field %s has a patch that runs past its end", s.typ.label())
		case op == opInsert && uint(n) > r.left():
			r.fail("cut short")
		}
		if r.err != nil {
			return b
		}
		size := s.measureItems(rest, int(kept))
		b = append(b, rest[:size]...)
		rest = rest[size:]
		left -= int(kept)
		switch op {
		case opInsert:
			b = s.readItems(r, b, n)
			total += n
			inserted = true
		case opRemove:
			rest = rest[s.measureItems(rest, n):]
			left -= n
			total -= n
		case opEdit:
			b, rest = s.readEdits(r, b, rest, n)
			left -= n
		}
	}
	if total > s.typ.Len || s.typ.Kind == Array && total != s.typ.Len {
		r.fail("field %s has %d elements, and its bound is len=%d", s.typ.label(), total, s.typ.Len)
	}
	b = append(b, rest...)
	s.end(b[start:], total)
	if inserted {
		s.checkKeys(r, b[start:])
	}
	return b
}

// readEdits patches the first n of some elements, and returns the others.
func (s *shape) readEdits(r *Reader, b []byte, items string, n int) (patched []byte, rest string) {
	for ; n > 0 && r.err == nil; n-- {
		edited := s.item
		if s.typ.Kind == Map {
			var key string
			key, items = edited.parts[0].cut(items)
			b = append(b, key...)
			edited = edited.parts[1]
		}
		var old string
		old, items = edited.cut(items)
		b = edited.readPatch(r, b, old)
	}
	return b, items
}

// measureItems returns the size of the first n of some elements.
func (s *shape) measureItems(items string, n int) int {
	if s.item.size != variable {
		return n * s.item.size
	}
	size := 0
	for range n {
		size += s.item.measure(items[size:])
	}
	return size
}
