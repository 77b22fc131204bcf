package state

import (
	"reflect"
	"unsafe"
)

// Unshare gives the value at p its own copy of each slice and map that travels, however deep.
func (t *Type) Unshare(p unsafe.Pointer) {
	switch t.Kind {
	case Struct:
		for _, f := range t.Fields {
			f.Unshare(unsafe.Add(p, f.offset))
		}
	case Array:
		t.unshareElements(p, t.Len)
	case Slice:
		t.unshareSlice(reflect.NewAt(t.goType, p).Elem())
	case Map:
		t.unshareMap(reflect.NewAt(t.goType, p).Elem())
	}
}

func (t *Type) unshareElements(first unsafe.Pointer, n int) {
	for i := range uintptr(n) {
		t.Elem.Unshare(unsafe.Add(first, i*t.Elem.goType.Size()))
	}
}

func (t *Type) unshareSlice(field reflect.Value) {
	if field.IsNil() {
		return
	}
	own := reflect.MakeSlice(t.goType, field.Len(), field.Len())
	reflect.Copy(own, field)
	t.unshareElements(own.UnsafePointer(), own.Len())
	field.Set(own)
}

func (t *Type) unshareMap(field reflect.Value) {
	if field.IsNil() {
		return
	}
	own := reflect.MakeMapWithSize(t.goType, field.Len())
	element := reflect.New(t.goType.Elem())
	for key, value := range field.Seq2() {
		element.Elem().Set(value)
		t.Elem.Unshare(element.UnsafePointer())
		own.SetMapIndex(key, element.Elem())
	}
	field.Set(own)
}
