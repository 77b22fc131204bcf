package savecodec

import (
	"reflect"
	"unsafe"
)

// Clone returns a copy of a value that shares none of its saved slices and maps. What is not saved may be anything, a
// cycle included, so it is copied only as an assignment would.
func (t *Type) Clone(value unsafe.Pointer) reflect.Value {
	root := t.current.root
	return root.clone(reflect.NewAt(root.typ, value).Elem())
}

func (n *node) clone(v reflect.Value) reflect.Value {
	out := reflect.New(n.typ)
	out.Elem().Set(v)
	n.unshare(out.UnsafePointer())
	return out.Elem()
}

// unshare gives a value slices and maps of its own.
func (n *node) unshare(value unsafe.Pointer) {
	switch n.code {
	case codeStruct:
		for _, f := range n.fields {
			f.node.unshare(unsafe.Add(value, f.offset))
		}
	case codeArray:
		n.elem.unshareEach(value, n.length)
	case codeSlice:
		slice := reflect.NewAt(n.typ, value).Elem()
		if !slice.IsNil() {
			slice.Set(reflect.AppendSlice(reflect.MakeSlice(n.typ, 0, slice.Len()), slice))
			n.elem.unshareEach(slice.UnsafePointer(), slice.Len())
		}
	case codeMap:
		entries := reflect.NewAt(n.typ, value).Elem()
		if !entries.IsNil() {
			copied := reflect.MakeMapWithSize(n.typ, entries.Len())
			for key, element := range entries.Seq2() {
				copied.SetMapIndex(key, n.elem.clone(element))
			}
			entries.Set(copied)
		}
	default:
	}
}

func (n *node) unshareEach(first unsafe.Pointer, count int) {
	for i := range uintptr(count) {
		n.unshare(unsafe.Add(first, i*n.size))
	}
}
