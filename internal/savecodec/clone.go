package savecodec

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Clone returns a copy of a declared struct that shares none of its saved slices and maps.
func Clone(t reflect.Type, value unsafe.Pointer) reflect.Value {
	return clone(reflect.NewAt(t, value).Elem())
}

func clone(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	unshare(out)
	return out
}

// unshare gives an addressable value slices and maps of its own.
func unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			// What is not saved may be anything, a cycle included.
			if !slices.Contains(strings.Split(field.Tag.Get("tactus"), ","), "transient") {
				// This reaches unexported fields too.
				unshare(reflect.NewAt(field.Type, value.Addr().UnsafePointer()).Elem())
			}
		}
	case reflect.Slice:
		if !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			unshareElements(v)
		}
	case reflect.Array:
		unshareElements(v)
	case reflect.Map:
		if !v.IsNil() {
			entries := reflect.MakeMapWithSize(v.Type(), v.Len())
			for key, value := range v.Seq2() {
				entries.SetMapIndex(key, clone(value))
			}
			v.Set(entries)
		}
	}
}

func unshareElements(v reflect.Value) {
	for i := range v.Len() {
		unshare(v.Index(i))
	}
}
