package savecodec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// A Writer encodes one save at a time. It copies each value as it is given, so the result shares nothing with live
// state and may be handed to another goroutine. The zero Writer is ready for [Writer.Begin]; one that is used again
// knows how much room to take.
type Writer struct {
	buf      []byte
	lastSize int
	maps     map[*node]*mapScratch

	carried   *Carried
	histories []byte // of the sections so far
	sections  int

	// The open section.
	root    *node
	fields  carriedFields
	countAt int // where its count goes
}

// Begin starts a save of the game's own version, in which every entity's ID is below nextID. If the values were loaded
// from a save, carried is from that load; otherwise it is nil.
func (w *Writer) Begin(version, nextID uint64, carried *Carried) {
	w.buf = append(make([]byte, 0, w.lastSize+w.lastSize/8+256), layout)
	w.buf = binary.AppendUvarint(binary.AppendUvarint(w.buf, version), nextID)
	w.carried = cmp.Or(carried, &nothingCarried)
	w.histories = w.histories[:0]
	w.sections = 0
}

// Kind starts the entities of one kind. Each kind comes at most once.
func (w *Writer) Kind(name string, t *Type) {
	w.open(sectionKey{isKind: true, name: name}, t)
	w.countAt = len(w.buf)
	w.buf = append(w.buf, 0, 0, 0, 0)
}

// Entity adds an entity to the kind just started. The value must point to a struct of that kind's type.
func (w *Writer) Entity(id uint64, value unsafe.Pointer) {
	count := w.buf[w.countAt:]
	binary.LittleEndian.PutUint32(count, binary.LittleEndian.Uint32(count)+1)
	w.buf = w.row(binary.AppendUvarint(w.buf, id), id, value)
}

// Shared adds one shared state. The value must point to a struct of type t.
func (w *Writer) Shared(name string, t *Type, value unsafe.Pointer) {
	w.open(sectionKey{name: name}, t)
	w.buf = w.row(w.buf, 0, value)
}

// Controllers adds who last controlled each entity. It comes at most once.
func (w *Writer) Controllers(c *Controllers) { w.buf = append(w.buf, c.section()...) }

// End returns the game's bytes, which are the caller's to keep.
func (w *Writer) End() []byte {
	for _, s := range w.carried.sections {
		w.buf = append(w.buf, s.whole...)
		w.addHistory(s.sectionKey, s.history)
	}
	b := append(w.appendHistories(w.buf), sectionEnd)
	w.buf = nil
	w.lastSize = len(b)
	return b
}

func (w *Writer) open(key sectionKey, t *Type) {
	w.root = t.current.root
	fields, loaded := w.carried.fields[key]
	if !loaded {
		fields = carriedFields{shape: t.shape, history: t.history}
	}
	w.fields = fields
	w.buf = append(key.appendTo(w.buf), fields.shape...)
	w.addHistory(key, fields.history)
}

func (w *Writer) row(b []byte, id uint64, value unsafe.Pointer) []byte {
	if w.fields.layout == nil {
		return w.value(b, w.root, value)
	}
	return w.valueWithCarried(b, w.root, value, w.fields.layout, w.fields.rows[id])
}

func (k sectionKey) appendTo(b []byte) []byte {
	if k.isKind {
		return appendString(append(b, sectionKind), k.name)
	}
	return appendString(append(b, sectionShared), k.name)
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func (w *Writer) value(b []byte, n *node, p unsafe.Pointer) []byte {
	switch n.code {
	case codeBool, codeInt8, codeUint8:
		return append(b, *(*byte)(p))
	case codeInt16:
		return binary.AppendVarint(b, int64(*(*int16)(p)))
	case codeInt32:
		return binary.AppendVarint(b, int64(*(*int32)(p)))
	case codeInt64, codeDuration:
		if n.size == 4 {
			return binary.AppendVarint(b, int64(*(*int32)(p)))
		}
		return binary.AppendVarint(b, *(*int64)(p))
	case codeUint16:
		return binary.AppendUvarint(b, uint64(*(*uint16)(p)))
	case codeUint32:
		return binary.AppendUvarint(b, uint64(*(*uint32)(p)))
	case codeUint64, codeWallMillis:
		if n.size == 4 {
			return binary.AppendUvarint(b, uint64(*(*uint32)(p)))
		}
		return binary.AppendUvarint(b, *(*uint64)(p))
	case codeFloat32:
		return binary.LittleEndian.AppendUint32(b, *(*uint32)(p))
	case codeFloat64:
		return binary.LittleEndian.AppendUint64(b, *(*uint64)(p))
	case codeString:
		return appendString(b, *(*string)(p))
	case codeArray:
		return w.list(b, n.elem, p, n.length)
	case codeSlice:
		// Every slice has the same header, whatever its elements.
		s := *(*[]struct{})(p)
		if s == nil {
			return append(b, 0)
		}
		return w.list(b, n.elem, unsafe.Pointer(unsafe.SliceData(s)), len(s))
	case codeMap:
		return w.entries(b, n, p)
	default:
		if len(n.fields) == 0 {
			return append(b, 0)
		}
		for i := range n.fields {
			f := &n.fields[i]
			b = w.value(b, f.node, unsafe.Add(p, f.offset))
		}
		return b
	}
}

func (w *Writer) list(b []byte, elem *node, first unsafe.Pointer, count int) []byte {
	b = binary.AppendUvarint(b, uint64(count)+1)
	if elem.code == codeBool || elem.code == codeInt8 || elem.code == codeUint8 {
		return append(b, unsafe.Slice((*byte)(first), count)...)
	}
	for i := range uintptr(count) {
		b = w.value(b, elem, unsafe.Add(first, i*elem.size))
	}
	return b
}

// mapScratch is the room to walk and sort maps of one type. No type contains itself, so one of each is enough.
type mapScratch struct {
	whole, key, elem reflect.Value // pointers
	iter             reflect.MapIter
	encoded          []byte
	spans            [][2]int
}

// entries writes a map in the order of its keys' bytes. It sorts whole entries, which comes to the same, since no
// encoded key is a prefix of another.
func (w *Writer) entries(b []byte, n *node, p unsafe.Pointer) []byte {
	if *(*unsafe.Pointer)(p) == nil {
		return append(b, 0)
	}
	s := w.scratch(n)
	key, elem := s.key.Elem(), s.elem.Elem()
	s.encoded = s.encoded[:0]
	s.spans = s.spans[:0]
	// A map is one pointer, and copying it is cheaper than asking reflect for a value at p.
	*(*unsafe.Pointer)(s.whole.UnsafePointer()) = *(*unsafe.Pointer)(p)
	for s.iter.Reset(s.whole.Elem()); s.iter.Next(); {
		key.SetIterKey(&s.iter)
		elem.SetIterValue(&s.iter)
		start := len(s.encoded)
		s.encoded = w.value(w.value(s.encoded, n.key, s.key.UnsafePointer()), n.elem, s.elem.UnsafePointer())
		s.spans = append(s.spans, [2]int{start, len(s.encoded)})
	}
	slices.SortFunc(s.spans, func(x, y [2]int) int { return bytes.Compare(s.encoded[x[0]:x[1]], s.encoded[y[0]:y[1]]) })
	b = binary.AppendUvarint(b, uint64(len(s.spans))+1)
	for _, span := range s.spans {
		b = append(b, s.encoded[span[0]:span[1]]...)
	}
	return b
}

func (w *Writer) scratch(n *node) *mapScratch {
	if w.maps == nil {
		w.maps = map[*node]*mapScratch{}
	}
	s := w.maps[n]
	if s == nil {
		s = &mapScratch{whole: reflect.New(n.typ), key: reflect.New(n.key.typ), elem: reflect.New(n.elem.typ)}
		w.maps[n] = s
	}
	return s
}
