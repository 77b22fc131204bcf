package savecodec

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"
)

// A Schema is what a game saves of a zone, by name.
type Schema struct {
	// Version is the game's own. A save of a higher one is refused.
	Version       uint64
	Kinds, Shared map[string]*Type
	// Dropped names the kinds and shared states whose saved data the game gives up.
	Dropped []string
}

// A Zone is a loaded save. It shares nothing with the bytes that it came from.
type Zone struct {
	// Version is that of the game that saved it.
	Version uint64
	// NextID is above every entity's ID, carried ones included, and no ID comes twice.
	NextID uint64
	// Kinds has each kind's entities, by rising ID.
	Kinds map[string][]Entity
	// Shared has a struct for each shared state of the schema. One that was not saved is zero.
	Shared map[string]unsafe.Pointer
	// Carried and Controllers go into each later save of the zone.
	Carried     *Carried
	Controllers Controllers
}

// An Entity is one row of a kind. Its value points to a struct of that kind's type.
type Entity struct {
	ID    uint64
	Value unsafe.Pointer
}

// Load decodes what a [Writer] wrote into new structs.
func (schema Schema) Load(data []byte) (*Zone, error) {
	save, err := scan(data)
	if err != nil {
		return nil, err
	}
	return schema.load(save)
}

func (schema Schema) load(save *scanned) (*Zone, error) {
	if save.version > schema.Version {
		return nil, fmt.Errorf("it has save version %d, and this server's game only %d", save.version, schema.Version)
	}
	z := &Zone{
		Version: save.version, NextID: save.nextID, Kinds: map[string][]Entity{}, Shared: map[string]unsafe.Pointer{},
		Carried: &Carried{fields: map[sectionKey]carriedFields{}},
	}
	l := loader{Zone: z, dropped: schema.Dropped, kept: map[string][]*savedSection{}}
	if err := l.loadAll(save.sections, schema.Kinds, true); err != nil {
		return nil, err
	}
	if err := l.loadAll(save.sections, schema.Shared, false); err != nil {
		return nil, err
	}
	if err := z.Controllers.load(save.controllers, l.kept); err != nil {
		return nil, err
	}
	return z, nil
}

// A loader fills a zone from the sections of a save.
type loader struct {
	*Zone
	dropped []string
	kept    map[string][]*savedSection // the sections of entities, by the name that they will be saved under
}

// loadAll loads or carries every kind, or every shared state.
func (l *loader) loadAll(sections []*savedSection, types map[string]*Type, isKind bool) error {
	sections = slices.DeleteFunc(slices.Clone(sections), func(s *savedSection) bool { return s.isKind != isKind })
	names := slices.Sorted(maps.Keys(types))
	matches, err := l.matchSections(sections, names, types)
	if err != nil {
		return err
	}
	// Each declaration gets its best match first, and then its fallbacks.
	sources := make([][]*savedSection, len(names))
	for i, s := range sections {
		switch m := matches[i]; {
		case m.reason == byName || m.reason == byLaterName:
			sources[m.declaration] = slices.Insert(sources[m.declaration], 0, s)
		case m.reason == asFallback && !slices.Contains(l.dropped, s.name):
			sources[m.declaration] = append(sources[m.declaration], s)
		default:
			l.carry(s)
		}
	}
	for i, name := range names {
		key := sectionKey{isKind: isKind, name: name}
		if isKind {
			err = l.loadKind(key, types[name], sources[i])
		} else {
			err = l.loadShared(key, types[name], sources[i])
		}
		if err != nil {
			return fmt.Errorf("%v: %w", key, err)
		}
	}
	return nil
}

func (l *loader) matchSections(sections []*savedSection, names []string, types map[string]*Type) ([]match, error) {
	saved, declared := make([]nameHistory, len(sections)), make([]nameHistory, len(names))
	for i, s := range sections {
		saved[i].name = s.name
		if s.history != nil && !slices.Contains(l.dropped, s.name) {
			saved[i].was = s.history.Was
		}
	}
	for i, name := range names {
		declared[i] = nameHistory{name: name, was: types[name].was}
	}
	matches, err := matchNames(saved, declared)
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrAmbiguous, err)
	}
	return matches, nil
}

// carry keeps a section that the game does not declare, unless it is empty or the game has dropped it.
func (l *loader) carry(s *savedSection) {
	if !s.nonZero || slices.Contains(l.dropped, s.name) {
		return
	}
	l.Carried.sections = append(l.Carried.sections, s.carry())
	if s.isKind {
		l.kept[s.name] = []*savedSection{s}
	}
}

// loadKind joins the entities that were saved under any of a kind's names.
func (l *loader) loadKind(key sectionKey, t *Type, sources []*savedSection) error {
	var entities []Entity
	leftovers := map[uint64]*leftover{}
	for _, s := range sources {
		rows, err := t.readRows(s, leftovers)
		if err != nil {
			return err
		}
		entities = append(rows, entities...) // in this order, a kind with one name is not copied
	}
	slices.SortFunc(entities, func(a, b Entity) int { return cmp.Compare(a.ID, b.ID) })
	l.Kinds[key.name] = entities
	l.kept[key.name] = sources
	return l.carryFields(key, t, sources, leftovers)
}

// loadShared loads the first state that is not zero, of those saved under any of a shared state's names.
func (l *loader) loadShared(key sectionKey, t *Type, sources []*savedSection) error {
	if len(sources) == 0 {
		l.Shared[key.name] = reflect.New(t.current.root.typ).UnsafePointer()
		return nil
	}
	chosen := sources[max(0, slices.IndexFunc(sources, func(s *savedSection) bool { return s.nonZero }))]
	for _, s := range sources {
		if s != chosen {
			l.carry(s)
		}
	}
	leftovers := map[uint64]*leftover{}
	rows, err := t.readRows(chosen, leftovers)
	if err != nil {
		return err
	}
	l.Shared[key.name] = rows[0].Value
	return l.carryFields(key, t, []*savedSection{chosen}, leftovers)
}

func (l *loader) carryFields(key sectionKey, t *Type, sources []*savedSection, leftovers map[uint64]*leftover) error {
	fields := carriedFields{history: t.historyAfter(sources, leftovers, l.NextID).encode()}
	if len(leftovers) > 0 {
		fields.layout = new(carriedLayout)
		fields.rows = leftovers
	}
	for _, row := range leftovers {
		if err := fields.layout.add(row); err != nil {
			return fmt.Errorf("%w: %v", ErrCannotCarry, err)
		}
	}
	fields.shape = fields.layout.appendShape(nil, t.current.root)
	l.Carried.fields[key] = fields
	return nil
}

// readRows decodes a section, and adds its rows' undeclared data to leftovers. A shared state has one row, with the ID
// 0.
func (t *Type) readRows(s *savedSection, leftovers map[uint64]*leftover) ([]Entity, error) {
	root := t.current.root
	r := &reader{rest: s.body}
	values := reflect.MakeSlice(reflect.SliceOf(root.typ), s.rows, s.rows).UnsafePointer()
	rows := make([]Entity, s.rows)
	routes := newRouter(t, s)
	for i := 0; i < s.rows && r.err == nil; i++ {
		row := &rows[i]
		row.Value = unsafe.Add(values, uintptr(i)*root.size)
		if s.isKind {
			row.ID = r.uvarint()
		}
		rt, err := routes.routeOf(row.ID)
		if err != nil {
			return nil, err
		}
		s.migrated = s.migrated || !rt.first.isCurrent()
		start := r.rest
		left := rt.read(r, row.Value)
		rival := rt.disagreeingRival(start, root, row.Value)
		if rival != nil && r.err == nil {
			return nil, eitherSideError(s, rival.first)
		}
		if left != nil {
			leftovers[row.ID] = left
		}
	}
	return rows, r.err
}
