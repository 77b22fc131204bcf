package persist

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

// ErrChangedType reports a saved field that the game's struct can no longer hold.
var ErrChangedType = errors.New("changed type")

// A plan reads values of a saved shape into a Go type. It is made once for each section.
type plan struct {
	from      *shape
	to        *node   // nil if the value is skipped
	offset    uintptr // in the struct that holds it
	key, elem *plan
	fields    []plan // in saved order
}

// A planner notes how well the plan that it made fits.
type planner struct {
	inexact bool     // a field is added, dropped or widened
	dropped []*shape // the saved fields that nothing takes
	misfit  *shape   // the saved type that made planning fail
}

func (pl *planner) plan(from *shape, to *node, path string) (p *plan, err error) {
	same := from.code == to.code && from.length == uint64(to.length)
	if !same && !widens(from, to) {
		pl.misfit = from
		return nil, fmt.Errorf("%w: %s was saved as %v and is now %v; change it back, or give a migration",
			ErrChangedType, path, from, to.typ)
	}
	pl.inexact = pl.inexact || !same
	p = &plan{from: from, to: to}
	if from.key != nil {
		if p.key, err = pl.plan(from.key, to.key, path+"[key]"); err != nil {
			return nil, err
		}
	}
	switch {
	case from.elem != nil:
		p.elem, err = pl.plan(from.elem, to.elem, path+"[]")
	case from.code == codeStruct:
		p.fields, err = pl.fields(from, to, path)
	}
	return p, err
}

// widens reports whether every value of one type is also a value of another.
func widens(from *shape, to *node) bool {
	f, t := from.code, to.code
	switch {
	case f.signed():
		return t.signed() && t.bits() > f.bits()
	case f.unsigned():
		return (t.signed() || t.unsigned()) && t.bits() > f.bits()
	case f == codeArray:
		return t == codeSlice || t == codeArray && uint64(to.length) > from.length
	}
	return f == codeFloat32 && t == codeFloat64
}

func (pl *planner) fields(from *shape, to *node, path string) ([]plan, error) {
	takers := match(from, to)
	plans, taken := make([]plan, len(from.fields)), 0
	for i, saved := range from.fields {
		f := takers[saved.name]
		if f == nil {
			plans[i] = plan{from: saved.shape}
			pl.dropped = append(pl.dropped, saved.shape)
			continue
		}
		p, err := pl.plan(saved.shape, f.node, path+"."+f.name)
		if err != nil {
			return nil, err
		}
		p.offset = f.offset
		plans[i] = *p
		taken++
	}
	pl.inexact = pl.inexact || taken != len(from.fields) || taken != len(to.fields)
	return plans, nil
}

// match says which field takes each saved one. A field takes its own name if that was saved. If not, the save
// predates the renaming, so it takes an old name, even from a newer field that now has that name.
func match(from *shape, to *node) map[string]*field {
	takers := make(map[string]*field, len(from.fields))
	for _, saved := range from.fields {
		takers[saved.name] = nil
	}
	var waiting []*field
	for i := range to.fields {
		f := &to.fields[i]
		if _, saved := takers[f.name]; saved {
			takers[f.name] = f
		} else {
			waiting = append(waiting, f)
		}
	}
	// No two fields give the same old name, so each is displaced at most once.
	for i := 0; i < len(waiting); i++ {
		for _, old := range waiting[i].was {
			if displaced, saved := takers[old]; saved {
				if takers[old] = waiting[i]; displaced != nil {
					waiting = append(waiting, displaced)
				}
				break
			}
		}
	}
	return takers
}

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
		*(*string)(dst) = string(r.run())
	case codeStruct:
		r.pad(p.from)
		for i := range p.fields {
			if f := &p.fields[i]; f.to == nil {
				r.skip(f.from)
			} else {
				f.read(r, unsafe.Add(dst, f.offset))
			}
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
		*(*[]struct{})(dst), dst = unsafe.Slice((*struct{})(first), n), first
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
	m, key, elem := reflect.MakeMapWithSize(p.to.typ, n), reflect.New(p.to.key.typ), reflect.New(p.to.elem.typ)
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
