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
func (o *outline) appendShape(b []byte, n *node) []byte {
	switch {
	case o == nil:
		return appendShape(b, n)
	case o.shape != nil:
		return o.shape.appendTo(b)
	case n.code == codeMap:
		return o.elem.appendShape(appendShape(append(b, byte(codeMap)), n.key), n.elem)
	}
	o.added = slices.DeleteFunc(slices.Sorted(maps.Keys(o.fields)), func(name string) bool {
		return slices.ContainsFunc(n.fields, func(f field) bool { return f.name == name })
	})
	b = binary.AppendUvarint(append(b, byte(codeStruct)), uint64(len(n.fields)+len(o.added)))
	for _, f := range n.fields {
		b = o.fields[f.name].appendShape(appendString(b, f.name), f.node)
	}
	for _, name := range o.added {
		b = o.fields[name].appendShape(appendString(b, name), noStruct)
	}
	return b
}

// weave writes the value at p together with its leftover, which may be nil, in the type that appendShape wrote.
func (w *Writer) weave(b []byte, n *node, p unsafe.Pointer, o *outline, l *leftover) []byte {
	switch {
	case o == nil:
		return w.value(b, n, p)
	case o.shape != nil && l == nil:
		return o.shape.appendZero(b)
	case o.shape != nil:
		return append(b, l.value...)
	case n.code == codeMap:
		return w.weaveEntries(b, n, p, o.elem, l)
	}
	var parts map[string]*leftover
	if l != nil {
		parts = l.fields
	}
	for i := range n.fields {
		f := &n.fields[i]
		b = w.weave(b, f.node, unsafe.Add(p, f.offset), o.fields[f.name], parts[f.name])
	}
	for _, name := range o.added {
		b = w.weave(b, noStruct, nil, o.fields[name], parts[name])
	}
	return b
}

// weaveEntries forgets the leftovers of deleted entries, so that a later entry with the same key does not get them.
func (w *Writer) weaveEntries(b []byte, n *node, p unsafe.Pointer, o *outline, l *leftover) []byte {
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
		kept = with(kept, string(entry), part)
		entries = append(entries, w.weave(entry, n.elem, elem.UnsafePointer(), o, part))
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
