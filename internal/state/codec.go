package state

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"
)

// A Codec packs whole values of one type: an event or a message.
type Codec struct {
	typ       *Type
	number    number
	fields    []*Codec
	key, elem *Codec
	// enforceRange is set for what clients send, where a number outside its declared range is an error.
	enforceRange bool
}

// NewCodec returns the codec of a payload.
func NewCodec(t *Type) *Codec { return newCodec(t, declared, true) }

func newCodec(t *Type, p precision, enforceRange bool) *Codec {
	c := &Codec{typ: t, enforceRange: enforceRange}
	switch t.Kind {
	case Bool, Int, Float:
		c.number = numberOf(t, p)
	case Struct:
		for _, f := range t.Fields {
			c.fields = append(c.fields, newCodec(f, p, enforceRange))
		}
	case Map:
		c.key = newCodec(t.Key, p, enforceRange)
		c.elem = newCodec(t.Elem, p, enforceRange)
	case Array, Slice:
		c.elem = newCodec(t.Elem, p, enforceRange)
	}
	return c
}

// Marshal packs the value at p. An error names the field.
func (c *Codec) Marshal(p unsafe.Pointer) ([]byte, error) {
	var w Writer
	if err := c.write(&w, p); err != nil {
		return nil, err
	}
	return w.Bytes(), nil
}

// Unmarshal unpacks b over the zero value at p. With a nil p it only checks b.
func (c *Codec) Unmarshal(b []byte, p unsafe.Pointer) error {
	r := NewReader(b)
	c.read(&r, p)
	return r.Finish()
}

// sliceHeader is the memory layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func (c *Codec) write(w *Writer, p unsafe.Pointer) error {
	switch c.typ.Kind {
	case String:
		s := *(*string)(p)
		w.text(s)
		return c.checkString(s)
	case Struct:
		for _, f := range c.fields {
			if err := f.write(w, unsafe.Add(p, f.typ.offset)); err != nil {
				return fmt.Errorf("field %s %w", f.typ.label(), err)
			}
		}
		return nil
	case Array:
		return c.writeElements(w, p, c.typ.Len)
	case Slice:
		s := (*sliceHeader)(p)
		if err := c.writeLen(w, s.len); err != nil {
			return err
		}
		return c.writeElements(w, s.data, s.len)
	case Map:
		return c.writeMap(w, reflect.NewAt(c.typ.goType, p).Elem())
	}
	v, err := c.number.round(c.number.load(p))
	c.number.write(w, v, 0)
	return cmp.Or(err, c.checkNumber(v))
}

func (c *Codec) checkLen(n int) error {
	if n > c.typ.Len {
		return fmt.Errorf("has %d elements, and its bound is len=%d", n, c.typ.Len)
	}
	return nil
}

func (c *Codec) writeLen(w *Writer, n int) error {
	if err := c.checkLen(n); err != nil {
		return err
	}
	w.Uint(uint64(n))
	return nil
}

func (c *Codec) writeElements(w *Writer, p unsafe.Pointer, n int) error {
	size := c.elem.typ.goType.Size()
	for i := range uintptr(n) {
		if err := c.elem.write(w, unsafe.Add(p, i*size)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Codec) checkString(s string) error {
	if len(s) > c.typ.Len {
		return fmt.Errorf("has %d bytes, and its bound is len=%d", len(s), c.typ.Len)
	}
	if !utf8.ValidString(s) {
		return errors.New("is not valid UTF-8")
	}
	return nil
}

func (c *Codec) checkNumber(v float64) error {
	if !isFinite(v) {
		return errNotFinite
	}
	if c.enforceRange && c.number.clamp(v) != v {
		return fmt.Errorf("is %g, outside its range of %g to %g", v, c.number.low, c.number.high)
	}
	return nil
}

// read unpacks one value to p. With a nil p it only checks the value.
func (c *Codec) read(r *Reader, p unsafe.Pointer) {
	var err error
	switch c.typ.Kind {
	case String:
		s := r.text()
		err = c.checkString(s)
		if p != nil {
			*(*string)(p) = s
		}
	case Struct:
		for _, f := range c.fields {
			f.read(r, offset(p, f.typ.offset))
		}
	case Array:
		c.readElements(r, p, c.typ.Len)
	case Slice:
		n := c.readLen(r)
		if p != nil && n > 0 {
			s := reflect.MakeSlice(c.typ.goType, n, n)
			reflect.NewAt(c.typ.goType, p).Elem().Set(s)
			p = s.UnsafePointer()
		}
		c.readElements(r, p, n)
	case Map:
		c.readMap(r, p)
	default:
		v := c.number.read(r, 0)
		err = c.checkNumber(v)
		if p != nil {
			c.number.store(p, v)
		}
	}
	if err != nil {
		r.fail("field %s %v", c.typ.label(), err)
	}
}

func (c *Codec) readLen(r *Reader) int {
	// Every element takes at least a bit, so a short input cannot ask for much memory.
	n := r.Uint()
	if n > uint64(c.typ.Len) || n > uint64(r.left()) {
		r.fail("field %s has %d elements, and its bound is len=%d", c.typ.label(), n, c.typ.Len)
		return 0
	}
	return int(n)
}

func (c *Codec) readElements(r *Reader, p unsafe.Pointer, n int) {
	var size uintptr
	if p != nil {
		size = c.elem.typ.goType.Size()
	}
	for i := uintptr(0); i < uintptr(n) && r.err == nil; i++ {
		c.elem.read(r, offset(p, i*size))
	}
}

func (c *Codec) readMap(r *Reader, p unsafe.Pointer) {
	n := c.readLen(r)
	if p == nil {
		for ; n > 0 && r.err == nil; n-- {
			c.key.read(r, nil)
			c.elem.read(r, nil)
		}
		return
	}
	// Even an empty map is made, so that a step function can write to it on the client as on the server.
	m := reflect.MakeMap(c.typ.goType)
	reflect.NewAt(c.typ.goType, p).Elem().Set(m)
	for ; n > 0 && r.err == nil; n-- {
		key, elem := reflect.New(c.key.typ.goType), reflect.New(c.elem.typ.goType)
		c.key.read(r, key.UnsafePointer())
		c.elem.read(r, elem.UnsafePointer())
		m.SetMapIndex(key.Elem(), elem.Elem())
	}
}

// offset is unsafe.Add, except that a nil pointer stays nil.
func offset(p unsafe.Pointer, by uintptr) unsafe.Pointer {
	if p == nil {
		return nil
	}
	return unsafe.Add(p, by)
}
