package state

import (
	"cmp"
	"reflect"
	"slices"
)

// A sorter holds copies of a map's entries, to put them in order without allocating.
type sorter struct {
	entries []entry
}

// An entry is a copy of one key and its element. Unlike those in a map, both are addressable.
type entry struct{ key, elem reflect.Value }

// writeMap writes the entries in key order, so that the bytes do not depend on Go's random order of iteration.
func (c *Codec) writeMap(w *Writer, m reflect.Value) error {
	if err := c.writeLen(w, m.Len()); err != nil || m.Len() == 0 {
		return err
	}
	if w.sorters == nil {
		w.sorters = map[*Codec]*sorter{}
	}
	if w.sorters[c] == nil {
		w.sorters[c] = new(sorter)
	}
	for _, e := range w.sorters[c].sort(m) {
		keyErr := c.key.write(w, e.key.Addr().UnsafePointer())
		elemErr := c.elem.write(w, e.elem.Addr().UnsafePointer())
		if err := cmp.Or(keyErr, elemErr); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) sort(m reflect.Value) []entry {
	for len(s.entries) < m.Len() {
		s.entries = append(s.entries, entry{reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()})
	}
	entries := s.entries[:m.Len()]
	for i, it := 0, m.MapRange(); it.Next(); i++ {
		entries[i].key.SetIterKey(it)
		entries[i].elem.SetIterValue(it)
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.key.CanInt():
			return cmp.Compare(a.key.Int(), b.key.Int())
		case a.key.CanUint():
			return cmp.Compare(a.key.Uint(), b.key.Uint())
		}
		return cmp.Compare(a.key.String(), b.key.String())
	})
	return entries
}
