package savecodec

import (
	"fmt"
	"reflect"
	"unsafe"
)

// read fills the zero value at dst.
func (p *plan) read(r *reader, dst unsafe.Pointer) {
	switch p.to.code {
	case codeBool:
		*(*bool)(dst) = r.bool()
	case codeFloat32:
		*(*uint32)(dst) = uint32(r.fixed(4))
	case codeFloat64:
		*(*float64)(dst) = r.float(p.from.code)
	case codeString:
		*(*string)(dst) = string(r.lengthPrefixed())
	case codeStruct:
		r.pad(p.from)
		for i := range p.fields {
			p.fields[i].readField(r, dst)
		}
	case codeArray, codeSlice:
		p.readList(r, dst)
	case codeMap:
		p.readMap(r, dst)
	default:
		p.readInteger(r, dst)
	}
}

func (p *plan) readInteger(r *reader, dst unsafe.Pointer) {
	v := r.integer(p.from.code)
	switch p.to.size {
	case 1:
		*(*uint8)(dst) = uint8(v)
	case 2:
		*(*uint16)(dst) = uint16(v)
	case 4:
		if p.to.code == codeInt64 && int64(v) != int64(int32(v)) || p.to.code == codeUint64 && v>>32 != 0 {
			r.stop(fmt.Errorf("%w: a saved %v is too large for this 32-bit machine", ErrChangedType, p.to.typ))
		}
		*(*uint32)(dst) = uint32(v)
	default:
		*(*uint64)(dst) = v
	}
}

func (p *plan) readList(r *reader, dst unsafe.Pointer) {
	n, present := r.count(p.from)
	if !present || r.err != nil {
		return
	}
	if p.to.code == codeSlice {
		first := reflect.MakeSlice(p.to.typ, n, n).UnsafePointer()
		// Every slice has the same header, whatever its elements.
		*(*[]struct{})(dst) = unsafe.Slice((*struct{})(first), n)
		dst = first
	}
	if p.to.elem.code == codeUint8 {
		copy(unsafe.Slice((*byte)(dst), n), r.take(uint64(n)))
		return
	}
	for i := 0; i < n && r.err == nil; i++ {
		p.elem.read(r, unsafe.Add(dst, uintptr(i)*p.to.elem.size))
	}
}

func (p *plan) readMap(r *reader, dst unsafe.Pointer) {
	n, present := r.count(p.from)
	if !present {
		return
	}
	m := reflect.MakeMapWithSize(p.to.typ, n)
	key, elem := reflect.New(p.to.key.typ), reflect.New(p.to.elem.typ)
	for i := 0; i < n && r.err == nil; i++ {
		elem.Elem().SetZero()
		p.key.read(r, key.UnsafePointer())
		p.elem.read(r, elem.UnsafePointer())
		m.SetMapIndex(key.Elem(), elem.Elem())
	}
	if m.Len() != n {
		r.fail("a map has a key twice")
	}
	*(*unsafe.Pointer)(dst) = m.UnsafePointer()
}

// readField reads a field of the struct at dst.
func (p *plan) readField(r *reader, dst unsafe.Pointer) {
	switch {
	case p.to == nil:
		nonZero := r.skip(p.from)
		if nonZero && p.refusal != nil {
			r.stop(p.refusal)
		}
	case p.refusal != nil:
		p.merge(r, unsafe.Add(dst, p.offset))
	default:
		p.read(r, unsafe.Add(dst, p.offset))
	}
}

// merge reads into a value that a migration may have set. If the two disagree, to choose one would lose the other.
func (p *plan) merge(r *reader, dst unsafe.Pointer) {
	migrated, saved := reflect.NewAt(p.to.typ, dst).Elem(), reflect.New(p.to.typ).Elem()
	p.read(r, saved.Addr().UnsafePointer())
	switch {
	case saved.IsZero():
	case empty(migrated):
		migrated.Set(saved)
	case !empty(saved) && !reflect.DeepEqual(migrated.Interface(), saved.Interface()):
		r.stop(p.refusal)
	}
}

func empty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}
