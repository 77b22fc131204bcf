package savecodec

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A history is what a save records about a section besides its type: renamings and migrations. With it, a game can tell
// a save of an earlier release from one of a later release. It is nil for a save that has none.
type history struct {
	// Was has the section's former names, and Renamed those of its fields, by paths such as "Bag.Count".
	Was     []string
	Renamed map[string][]string
	// Struct is the fingerprint of the struct that wrote the section.
	Struct uint64
	// Past has the IDs of the migrations that must not run on the section again. Each maps to an entity ID, and covers
	// only the entities below that. The rest were spawned by a release without the migration: an earlier one, or one
	// that has retired it.
	Past map[uint64]uint64
	// Carried has the paths of the fields that the writer carried and did not declare. Each maps to an entity ID, and
	// only the entities below that have a value in the field.
	Carried map[string]uint64
	// Dropped has the paths of the fields that the writer named as dropped.
	Dropped []string
	// Returned says that the game came back to the writer's struct after a migration from it.
	Returned bool
}

// everyEntity is above every entity's ID.
const everyEntity = math.MaxUint64

// histories is the shared state named [bookkeeping]. A [Writer] puts it together from encoded parts, so the order of
// these fields matters.
type histories struct {
	Sections []struct {
		Kind    bool
		Name    string
		History history
	}
}

var (
	historyRoot    = mustDescribe[history]()
	historiesRoot  = mustDescribe[histories]()
	historiesShape = appendShape(nil, historiesRoot)
)

func mustDescribe[T any]() *node {
	root, err := describeRoot(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	return root
}

func (t *Type) newHistory() *history {
	h := &history{
		Was: t.was, Renamed: map[string][]string{}, Struct: t.current.fingerprint,
		Past: map[uint64]uint64{}, Carried: map[string]uint64{}, Returned: t.current.id != t.current.fingerprint,
	}
	h.addFormerNames(t.current.root, "")
	for _, m := range t.migrations {
		h.Past[m.id] = everyEntity
	}
	return h
}

// addFormerNames notes the fields that a type has renamed or dropped.
func (h *history) addFormerNames(n *node, prefix string) {
	for n.elem != nil {
		n = n.elem
	}
	for _, name := range n.dropped {
		h.Dropped = append(h.Dropped, prefix+name)
	}
	for _, f := range n.fields {
		if len(f.was) > 0 {
			h.Renamed[prefix+f.name] = f.was
		}
		h.addFormerNames(f.node, prefix+f.name+".")
	}
}

// historyAfter returns the history to write for sections that have been loaded into t. It keeps the migrations that
// t does not know, which may be a later release's.
func (t *Type) historyAfter(loaded []*savedSection, leftovers map[uint64]*leftover, nextID uint64) *history {
	h := t.newHistory()
	for id, l := range leftovers {
		h.addCarried(id, l, t.current.root, "")
	}
	for _, s := range loaded {
		if s.history == nil {
			continue
		}
		h.Returned = h.Returned || s.history.Returned && s.history.Struct == h.Struct
		// A game that has migrated the save is the later release. It may have gone back to a struct that it once
		// migrated from. That old migration is then forgotten, so that a future one from the same struct will run.
		for id, below := range s.history.Past {
			if !s.migrated || id != t.current.id {
				// The row of a shared state has the ID 0, and a profile's next ID is 0 too.
				h.Past[id] = max(h.Past[id], min(below, max(nextID, 1)))
			}
		}
	}
	return h
}

// addCarried notes the carried fields of one row. n is the game's type of the value that l is left over from.
func (h *history) addCarried(id uint64, l *leftover, n *node, prefix string) {
	for _, entry := range l.entries {
		h.addCarried(id, entry, n.elem, prefix)
	}
	for name, part := range l.fields {
		i := slices.IndexFunc(n.fields, func(f field) bool { return f.name == name })
		if i >= 0 {
			h.addCarried(id, part, n.fields[i].node, prefix+name+".")
		} else {
			h.Carried[prefix+name] = max(h.Carried[prefix+name], id+1)
		}
	}
}

// isPast reports whether a row has been through a migration or a later one, or was made by a game that had it.
func (h *history) isPast(m *stage, id uint64) bool {
	return h != nil && !m.isCurrent() && (id < h.Past[m.id] || h.isPast(m.next, id))
}

// mayMistake reports whether a migration may be a new one from a struct that the game has returned to. If the chain has
// lost the way there and back, it has the same ID as the first migration from that struct, which the row is past.
func (h *history) mayMistake(m *stage, id uint64) bool {
	return h.wasWrittenBy(m) && h.Returned && m.id == m.fingerprint && id < h.Past[m.id] && id >= h.Past[m.next.id]
}

// wasWrittenBy reports whether a migration's old struct wrote the section.
func (h *history) wasWrittenBy(m *stage) bool {
	return h != nil && !m.isCurrent() && h.Struct == m.fingerprint
}

// annotate gives the fields of a saved struct their former names.
func (h *history) annotate(root *shape) {
	for path, was := range h.Renamed {
		if f := root.fieldAt(path); f != nil {
			f.was = was
		}
	}
}

func (s *shape) fieldAt(path string) *savedField {
	for s.elem != nil {
		s = s.elem
	}
	name, inner, isNested := strings.Cut(path, ".")
	i, ok := s.index[name]
	switch {
	case !ok:
		return nil
	case isNested:
		return s.fields[i].shape.fieldAt(inner)
	}
	return &s.fields[i]
}

// encode returns nil for a nil history.
func (h *history) encode() []byte {
	if h == nil {
		return nil
	}
	return new(Writer).value(nil, historyRoot, unsafe.Pointer(h))
}

func (w *Writer) addHistory(key sectionKey, encoded []byte) {
	if encoded == nil {
		return
	}
	var isKind byte
	if key.isKind {
		isKind = 1
	}
	w.histories = append(appendString(append(w.histories, isKind), key.name), encoded...)
	w.sections++
}

func (w *Writer) appendHistories(b []byte) []byte {
	b = append(sectionKey{name: bookkeeping}.appendTo(b), historiesShape...)
	return append(binary.AppendUvarint(b, uint64(w.sections)+1), w.histories...)
}

func readHistories(s *savedSection) (map[sectionKey]*history, error) {
	p, err := planBookkeeping(s, historiesRoot)
	if err != nil {
		return nil, err
	}
	var all histories
	r := &reader{rest: s.body}
	p.read(r, unsafe.Pointer(&all))
	bySection := map[sectionKey]*history{}
	for _, entry := range all.Sections {
		bySection[sectionKey{isKind: entry.Kind, name: entry.Name}] = &entry.History
	}
	return bySection, r.err
}

func planBookkeeping(s *savedSection, root *node) (*plan, error) {
	pl := planner{stage: &stage{root: root}, consumed: map[*shape]bool{}}
	p, err := pl.run(s.shape)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrMalformed, err)
	}
	return p, nil
}
