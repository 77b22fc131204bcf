package savecodec

import (
	"bytes"
	"encoding/binary"
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// noStruct stands for a struct that is carried whole, of which the game declares no field.
var noStruct = &node{code: codeStruct}

// appendShape writes the type of n with the carried fields after its own, and settles their order.
func (cl *carriedLayout) appendShape(b []byte, n *node) []byte {
	switch {
	case cl == nil:
		return appendShape(b, n)
	case cl.shape != nil:
		return cl.shape.appendTo(b)
	case n.code == codeMap:
		return cl.elem.appendShape(appendShape(append(b, byte(codeMap)), n.key), n.elem)
	}
	cl.added = slices.DeleteFunc(slices.Sorted(maps.Keys(cl.fields)), func(name string) bool {
		return slices.ContainsFunc(n.fields, func(f field) bool { return f.name == name })
	})
	b = binary.AppendUvarint(append(b, byte(codeStruct)), uint64(len(n.fields)+len(cl.added)))
	for _, f := range n.fields {
		b = cl.fields[f.name].appendShape(appendString(b, f.name), f.node)
	}
	for _, name := range cl.added {
		b = cl.fields[name].appendShape(appendString(b, name), noStruct)
	}
	return b
}

// valueWithCarried writes the value at p together with its leftover, which may be nil, in the type that appendShape
// wrote.
func (w *Writer) valueWithCarried(b []byte, n *node, p unsafe.Pointer, cl *carriedLayout, l *leftover) []byte {
	switch {
	case cl == nil:
		return w.value(b, n, p)
	case cl.shape != nil && l == nil:
		return cl.shape.appendZero(b)
	case cl.shape != nil:
		return append(b, l.value...)
	case n.code == codeMap:
		return w.entriesWithCarried(b, n, p, cl.elem, l)
	}
	var parts map[string]*leftover
	if l != nil {
		parts = l.fields
	}
	for i := range n.fields {
		f := &n.fields[i]
		b = w.valueWithCarried(b, f.node, unsafe.Add(p, f.offset), cl.fields[f.name], parts[f.name])
	}
	for _, name := range cl.added {
		b = w.valueWithCarried(b, noStruct, nil, cl.fields[name], parts[name])
	}
	return b
}

// entriesWithCarried writes a map with its entries' leftovers. It forgets those of deleted entries, so that a later
// entry with the same key does not get them.
func (w *Writer) entriesWithCarried(b []byte, n *node, p unsafe.Pointer, cl *carriedLayout, l *leftover) []byte {
	if l == nil {
		l = new(leftover)
	}
	m := reflect.NewAt(n.typ, p).Elem()
	key, elem := reflect.New(n.key.typ), reflect.New(n.elem.typ)
	var (
		entries [][]byte
		kept    map[string]*leftover
	)
	for iter := m.MapRange(); iter.Next(); {
		key.Elem().SetIterKey(iter)
		elem.Elem().SetIterValue(iter)
		entry := w.value(nil, n.key, key.UnsafePointer())
		part := l.entries[string(entry)]
		kept = withPart(kept, string(entry), part)
		entries = append(entries, w.valueWithCarried(entry, n.elem, elem.UnsafePointer(), cl, part))
	}
	l.entries = kept
	if m.IsNil() {
		return append(b, 0)
	}
	slices.SortFunc(entries, bytes.Compare)
	b = binary.AppendUvarint(b, uint64(len(entries))+1)
	for _, entry := range entries {
		b = append(b, entry...)
	}
	return b
}
