package savecodec

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Carried is what a load found and the game does not hold: the data that it does not declare, and the history of each
// section. A [Writer] writes it back. It never outgrows the save that it came from, and is not safe for concurrent use.
type Carried struct {
	fields   map[sectionKey]carriedFields // by the game's name for the section
	sections []carriedSection
}

var nothingCarried Carried

// carriedFields is what goes with a section that the game declares.
type carriedFields struct {
	shape   []byte // of the game's struct with the carried fields
	history []byte
	layout  *carriedLayout       // nil if no field is carried
	rows    map[uint64]*leftover // by entity; a shared state's is at 0
}

// A carriedSection is one that the game does not declare.
type carriedSection struct {
	sectionKey
	whole, history []byte
}

// maxNamed bounds the names in a warning.
const maxNamed = 32

// String names the undeclared data, for a log. It is empty if there is none.
func (c *Carried) String() string {
	var names []string
	for _, s := range c.sections {
		names = append(names, s.String())
	}
	for key, f := range c.fields {
		for _, path := range f.layout.paths(nil, "") {
			names = append(names, fmt.Sprintf("field %s of %v", path, key))
		}
	}
	slices.Sort(names)
	if len(names) > maxNamed {
		names = append(names[:maxNamed], "and more")
	}
	return strings.Join(names, ", ")
}

// A leftover is the undeclared part of one value. Zeros are left out, since a field that a save lacks loads as zero.
type leftover struct {
	// A whole value, which is not a struct.
	shape *shape
	value []byte
	// Parts of a struct by name, or of a map by its keys' bytes.
	fields, entries map[string]*leftover
}

// collect reads a saved value a second time, and returns the parts that no stage has loaded or dropped, or nil. dst is
// where the value was loaded, or nil inside a map.
func (rt *route) collect(r *reader, p *plan, dst unsafe.Pointer) *leftover {
	switch {
	case !p.carries:
		r.skip(p.from)
		return nil
	case p.to == nil:
		return rt.collectWhole(r, p.from)
	case p.key != nil:
		return rt.collectEntries(r, p)
	}
	var fields map[string]*leftover
	for i := range p.fields {
		f := &p.fields[i]
		if f.fallback != nil {
			read := f.fallback.readIfZero(r, dst)
			if read {
				continue
			}
		}
		var inner unsafe.Pointer
		if dst != nil {
			inner = unsafe.Add(dst, f.offset)
		}
		fields = withPart(fields, f.name, rt.collect(r, f, inner))
	}
	if fields == nil {
		return nil
	}
	return &leftover{fields: fields}
}

// readIfZero reads a field of the struct at dst, unless that has a value already. It reports whether it read.
func (p *plan) readIfZero(r *reader, dst unsafe.Pointer) bool {
	dst = unsafe.Add(dst, p.offset)
	if !reflect.NewAt(p.to.typ, dst).Elem().IsZero() {
		return false
	}
	p.read(r, dst)
	return true
}

// collectWhole returns the leftover of a value of which the current struct declares no part, or nil.
func (rt *route) collectWhole(r *reader, s *shape) *leftover {
	if rt.consumed[s] || len(s.fields) == 0 {
		start := r.rest
		nonZero := r.skip(s)
		if !nonZero || rt.consumed[s] {
			return nil
		}
		return &leftover{shape: s, value: bytes.Clone(r.since(start))}
	}
	var fields map[string]*leftover
	for _, f := range s.fields {
		fields = withPart(fields, f.name, rt.collectWhole(r, f.shape))
	}
	if fields == nil {
		return nil
	}
	return &leftover{fields: fields}
}

func (rt *route) collectEntries(r *reader, p *plan) *leftover {
	var (
		entries map[string]*leftover
		w       Writer
	)
	key := reflect.New(p.to.key.typ).UnsafePointer()
	for n, _ := r.count(p.from); n > 0 && r.err == nil; n-- {
		// The key is encoded anew, since its type may have been widened.
		p.key.read(r, key)
		entries = withPart(entries, string(w.value(nil, p.to.key, key)), rt.collect(r, p.elem, nil))
	}
	if entries == nil {
		return nil
	}
	return &leftover{entries: entries}
}

// withPart adds a part to a map, which it makes if need be. A nil part is left out.
func withPart(parts map[string]*leftover, name string, part *leftover) map[string]*leftover {
	if part == nil {
		return parts
	}
	if parts == nil {
		parts = map[string]*leftover{}
	}
	parts[name] = part
	return parts
}

// A carriedLayout is the union of the types of a section's leftovers: a tree with every field that any row carries.
type carriedLayout struct {
	shape  *shape // of a whole value
	fields map[string]*carriedLayout
	elem   *carriedLayout // of a map
	// added has the fields that the game's struct lacks, in the order in which they are written.
	added []string
}

// add merges in the type of a leftover. It fails if rows that were saved under two names give one field two types.
func (cl *carriedLayout) add(l *leftover) error {
	if l.shape != nil && cl.shape == nil && cl.fields == nil {
		cl.shape = l.shape
	}
	if !sameShape(cl.shape, l.shape) {
		return errors.New("is saved as two types; name it as dropped, or give a migration")
	}
	for name, part := range l.fields {
		if cl.fields == nil {
			cl.fields = map[string]*carriedLayout{}
		}
		if cl.fields[name] == nil {
			cl.fields[name] = new(carriedLayout)
		}
		if err := cl.fields[name].add(part); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
	}
	for _, part := range l.entries {
		if cl.elem == nil {
			cl.elem = new(carriedLayout)
		}
		if err := cl.elem.add(part); err != nil {
			return err
		}
	}
	return nil
}

func sameShape(a, b *shape) bool {
	return a == b || a != nil && b != nil && bytes.Equal(a.appendTo(nil), b.appendTo(nil))
}

// paths adds the paths of the carried fields, and stops once there are too many to name.
func (cl *carriedLayout) paths(list []string, path string) []string {
	switch {
	case cl == nil || len(list) > maxNamed:
		return list
	case cl.shape != nil:
		return append(list, strings.TrimPrefix(path, "."))
	}
	for _, name := range slices.Sorted(maps.Keys(cl.fields)) {
		list = cl.fields[name].paths(list, path+"."+name)
	}
	return cl.elem.paths(list, path+"[]")
}
