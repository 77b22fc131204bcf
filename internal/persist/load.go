package persist

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A Schema is what a game saves of a zone, by name.
type Schema struct{ Kinds, Shared map[string]*Type }

// A Zone is a loaded save. It shares nothing with the bytes that it came from.
type Zone struct {
	// Version is the game's own.
	Version uint64
	// NextID is above every entity's ID, and no ID comes twice.
	NextID uint64
	// Kinds has each kind's entities in the order in which they were saved.
	Kinds map[string][]Entity
	// Shared has a struct for each shared state of the schema. One that was not saved is zero.
	Shared map[string]unsafe.Pointer
	// Skipped describes the saved kinds and states that the schema lacks, for a log: the next save drops them.
	Skipped []string
}

// An Entity is one row of a kind. Its value points to a struct of that kind's type.
type Entity struct {
	ID    uint64
	Value unsafe.Pointer
}

// Load decodes what a [Writer] wrote into new structs.
func (schema Schema) Load(data []byte) (*Zone, error) {
	r, z := &reader{rest: data}, &Zone{Kinds: map[string][]Entity{}, Shared: map[string]unsafe.Pointer{}}
	for name, t := range schema.Shared {
		z.Shared[name] = reflect.New(t.root.typ).UnsafePointer()
	}
	z.Version, z.NextID = r.header()
	var ids []uint64
	for s := range r.sections {
		t := schema.Shared[s.name]
		if s.isKind {
			t = schema.Kinds[s.name]
		}
		if t == nil {
			z.Skipped = append(z.Skipped, s.String())
			r.skipRows(s)
			continue
		}
		read, err := t.rowReader(s.shape)
		switch {
		case err != nil:
			r.stop(err)
		case s.isKind:
			z.Kinds[s.name] = r.entities(s.rows, t.root, read)
			ids = slices.Grow(ids, s.rows)
			for _, e := range z.Kinds[s.name] {
				ids = append(ids, e.ID)
			}
		default:
			read(r, z.Shared[s.name])
		}
		if r.err != nil {
			return nil, fmt.Errorf("%v: %w", s, r.err)
		}
	}
	if r.checkIDs(ids, z.NextID); r.err != nil {
		return nil, r.err
	}
	return z, nil
}

func (r *reader) entities(count int, n *node, read rowReader) []Entity {
	values := reflect.MakeSlice(reflect.SliceOf(n.typ), count, count).UnsafePointer()
	entities := make([]Entity, count)
	for i := 0; i < count && r.err == nil; i++ {
		entities[i] = Entity{ID: r.uvarint(), Value: unsafe.Add(values, uintptr(i)*n.size)}
		read(r, entities[i].Value)
	}
	return entities
}

func (r *reader) skipRows(s section) {
	for i := 0; i < s.rows && r.err == nil; i++ {
		if s.isKind {
			r.uvarint()
		}
		r.skip(s.shape)
	}
}

func (r *reader) checkIDs(ids []uint64, next uint64) {
	slices.Sort(ids)
	for i, id := range ids {
		if id >= next || i > 0 && id == ids[i-1] {
			r.fail(fmt.Sprintf("entity %d comes twice, or is not below the next ID, %d", id, next))
			return
		}
	}
}

// A profile is saved as a zone with one shared state, of this name.
const profileName = "profile"

// SaveProfile returns the game's bytes of a profile. The value must point to a struct of type t.
func (t *Type) SaveProfile(version uint64, value unsafe.Pointer) []byte {
	var w Writer
	w.Begin(version, 0)
	w.Shared(profileName, t, value)
	return w.End()
}

// LoadProfile decodes what [Type.SaveProfile] wrote into a new struct of type t.
func (t *Type) LoadProfile(data []byte) (value unsafe.Pointer, version uint64, err error) {
	z, err := Schema{Shared: map[string]*Type{profileName: t}}.Load(data)
	if err != nil {
		return nil, 0, err
	}
	if z.NextID != 0 || len(z.Skipped) > 0 {
		return nil, 0, fmt.Errorf("%w: it is a zone, where a profile should be", ErrMalformed)
	}
	return z.Shared[profileName], z.Version, nil
}
