package savecodec

import (
	"reflect"
	"slices"
	"unsafe"
)

// A Checkpoint puts values back as they were. It refills their own slices and maps, and does not replace those with
// copies, since the game may hold one of them, or a pointer into one. The zero value has nothing to put back.
type Checkpoint struct{ parts []checkpointPart }

// A checkpointPart is a struct, slice or map of the game's, with a shallow copy of what it held.
type checkpointPart struct{ live, before reflect.Value }

// Add notes a struct of type t as it is now. A field that is not saved may be anything, a cycle included, so it is
// noted only as an assignment would copy it.
func (c *Checkpoint) Add(t *Type, value unsafe.Pointer) {
	root := t.current.root
	live := reflect.NewAt(root.typ, value).Elem()
	c.parts = append(c.parts, checkpointPart{live: live, before: shallowCopy(live)})
	c.addInside(root, value)
}

// Restore goes backwards, so that what was noted twice ends as it was the first time.
func (c *Checkpoint) Restore() {
	for _, p := range slices.Backward(c.parts) {
		switch p.live.Kind() {
		case reflect.Slice:
			reflect.Copy(p.live, p.before)
		case reflect.Map:
			p.live.Clear()
			for key, element := range p.before.Seq2() {
				p.live.SetMapIndex(key, element)
			}
		default:
			p.live.Set(p.before)
		}
	}
}

// addInside notes the slices and maps in a value.
func (c *Checkpoint) addInside(n *node, value unsafe.Pointer) {
	switch n.code {
	case codeStruct:
		for _, f := range n.fields {
			c.addInside(f.node, unsafe.Add(value, f.offset))
		}
	case codeArray:
		c.addInsideEach(n.elem, value, n.length)
	case codeSlice:
		c.addSlice(n, shallowCopy(reflect.NewAt(n.typ, value).Elem()))
	case codeMap:
		c.addMap(n, shallowCopy(reflect.NewAt(n.typ, value).Elem()))
	default:
	}
}

func (c *Checkpoint) addInsideEach(n *node, first unsafe.Pointer, count int) {
	for i := range uintptr(count) {
		c.addInside(n, unsafe.Add(first, i*n.size))
	}
}

func (c *Checkpoint) addSlice(n *node, live reflect.Value) {
	if live.Len() == 0 {
		return
	}
	before := reflect.AppendSlice(reflect.Zero(n.typ), live)
	c.parts = append(c.parts, checkpointPart{live: live, before: before})
	c.addInsideEach(n.elem, live.UnsafePointer(), live.Len())
}

func (c *Checkpoint) addMap(n *node, live reflect.Value) {
	if live.IsNil() {
		return
	}
	before := reflect.MakeMapWithSize(n.typ, live.Len())
	c.parts = append(c.parts, checkpointPart{live: live, before: before})
	for key, element := range live.Seq2() {
		before.SetMapIndex(key, element)
		c.addInside(n.elem, shallowCopy(element).Addr().UnsafePointer())
	}
}

func shallowCopy(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	return out
}
