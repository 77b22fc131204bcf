package state

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// An imager copies a game's slices and maps into images. An image has the form of a blob, but is not yet rounded or
// checked.
type imager struct {
	image []byte
	// maps is reusable memory for each type of map. It is never iterated, so its order cannot matter.
	maps map[*shape]*mapWork
}

// take returns the image of the value at p, which lasts until the next call.
func (m *imager) take(s *shape, p unsafe.Pointer) ([]byte, error) {
	m.image = m.image[:0]
	err := m.add(s, p)
	return m.image, err
}

func (m *imager) add(s *shape, p unsafe.Pointer) error {
	if s.size != variable {
		m.image = append(m.image, memory(p, s.size)...)
		return nil
	}
	switch s.typ.Kind {
	case String:
		m.image = appendString(m.image, *(*string)(p))
	case Struct:
		for _, part := range s.parts {
			if err := m.add(part, unsafe.Add(p, part.typ.offset)); err != nil {
				return inField(part, err)
			}
		}
	case Array:
		return m.addItems(s, p, s.typ.Len)
	case Slice:
		slice := (*sliceHeader)(p)
		return m.addItems(s, slice.data, slice.len)
	case Map:
		return m.addMap(s, reflect.NewAt(s.typ.goType, p).Elem())
	}
	return nil
}

func (m *imager) addItems(s *shape, p unsafe.Pointer, n int) error {
	if err := s.checkLen(n); err != nil {
		return err
	}
	start := len(m.image)
	m.image = s.begin(m.image)
	if s.item.size != variable {
		m.image = append(m.image, memory(p, n*s.item.size)...)
	} else {
		stride := s.item.typ.goType.Size()
		for i := range uintptr(n) {
			if err := m.add(s.item, unsafe.Add(p, i*stride)); err != nil {
				return err
			}
		}
	}
	s.end(m.image[start:], n)
	return nil
}

// mapWork is the memory in which one type of map is put in order.
type mapWork struct {
	key, value   reflect.Value // copies of one element, which unlike those in the map are addressable
	unsorted     []byte
	items, spare []mapItem
}

// A mapItem is where one element lies in the unsorted bytes. Its rank orders integer keys, and strings by their starts.
type mapItem struct {
	rank       uint64
	start, end uint32
}

func (m *imager) addMap(s *shape, live reflect.Value) error {
	if err := s.checkLen(live.Len()); err != nil {
		return err
	}
	start := len(m.image)
	m.image = s.begin(m.image)
	first := len(m.image)
	work := m.workFor(s)
	work.items = work.items[:0]
	keyAt := work.key.Addr().UnsafePointer()
	valueAt := work.value.Addr().UnsafePointer()
	for it := live.MapRange(); it.Next(); {
		work.key.SetIterKey(it)
		work.value.SetIterValue(it)
		from := len(m.image)
		keyErr := m.add(s.item.parts[0], keyAt)
		valueErr := m.add(s.item.parts[1], valueAt)
		if keyErr != nil || valueErr != nil {
			return cmp.Or(keyErr, valueErr)
		}
		work.items = append(work.items, mapItem{rankOf(work.key), uint32(from - first), uint32(len(m.image) - first)})
	}
	work.unsorted = append(work.unsorted[:0], m.image[first:]...)
	work.sort(s)
	m.image = m.image[:first]
	for _, item := range work.items {
		m.image = append(m.image, work.unsorted[item.start:item.end]...)
	}
	s.end(m.image[start:], len(work.items))
	return nil
}

func (m *imager) workFor(s *shape) *mapWork {
	if m.maps == nil {
		m.maps = map[*shape]*mapWork{}
	}
	if m.maps[s] == nil {
		m.maps[s] = &mapWork{key: reflect.New(s.typ.Key.goType).Elem(), value: reflect.New(s.typ.Elem.goType).Elem()}
	}
	return m.maps[s]
}

func rankOf(key reflect.Value) uint64 {
	switch {
	case key.CanInt():
		// This makes every key that can travel positive, and leaves the high bytes of small ones alike.
		return uint64(key.Int() + 0x80_8080_8080_8080)
	case key.CanUint():
		return key.Uint()
	}
	var start [8]byte
	copy(start[:], key.String())
	var rank uint64
	for _, b := range start {
		rank = rank<<8 | uint64(b)
	}
	return rank
}

// minRadixSort is the count of elements from which a radix sort beats comparing them.
const minRadixSort = 48

func (w *mapWork) sort(s *shape) {
	byKey := func(a, b mapItem) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return s.compareKeys(borrow(w.unsorted[a.start:]), borrow(w.unsorted[b.start:]))
	}
	if len(w.items) < minRadixSort {
		slices.SortFunc(w.items, byKey)
		return
	}
	w.sortByRank()
	for rest := w.items; len(rest) > 0; {
		tied := 1
		for tied < len(rest) && rest[tied].rank == rest[0].rank {
			tied++
		}
		if tied > 1 {
			slices.SortFunc(rest[:tied], byKey)
		}
		rest = rest[tied:]
	}
}

// sortByRank is a radix sort, which passes over the bytes that all ranks share.
func (w *mapWork) sortByRank() {
	var differing uint64
	for _, item := range w.items {
		differing |= item.rank ^ w.items[0].rank
	}
	w.spare = slices.Grow(w.spare[:0], len(w.items))[:len(w.items)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var next [256]int32
		for _, item := range w.items {
			next[byte(item.rank>>shift)]++
		}
		var total int32
		for digit, count := range next {
			next[digit] = total
			total += count
		}
		for _, item := range w.items {
			digit := byte(item.rank >> shift)
			w.spare[next[digit]] = item
			next[digit]++
		}
		w.items, w.spare = w.spare, w.items
	}
}

// load sets the zero value at p from its blob.
func (s *shape) load(p unsafe.Pointer, value string) {
	if s.size != variable {
		// Any pointer in there belongs to a field that does not travel, and stays nil.
		copy(memory(p, s.size), value)
		return
	}
	switch s.typ.Kind {
	case String:
		// A copy, so that a string which the game keeps does not pin the whole blob.
		*(*string)(p) = strings.Clone(value[stringHeader:])
	case Struct:
		for _, part := range s.parts {
			var field string
			field, value = part.cut(value)
			part.load(unsafe.Add(p, part.typ.offset), field)
		}
	case Array:
		s.loadItems(p, value)
	case Slice:
		if items, n := s.open(value); n > 0 {
			slice := reflect.MakeSlice(s.typ.goType, n, n)
			reflect.NewAt(s.typ.goType, p).Elem().Set(slice)
			s.loadItems(slice.UnsafePointer(), items)
		}
	case Map:
		s.loadMap(p, value)
	}
}

func (s *shape) loadItems(p unsafe.Pointer, items string) {
	if s.item.size != variable {
		copy(memory(p, len(items)), items)
		return
	}
	stride := s.item.typ.goType.Size()
	for at := uintptr(0); items != ""; at += stride {
		var item string
		item, items = s.item.cut(items)
		s.item.load(unsafe.Add(p, at), item)
	}
}

// loadMap makes even an empty map, so that a step function can write to it on the client as on the server.
func (s *shape) loadMap(p unsafe.Pointer, value string) {
	items, n := s.open(value)
	m := reflect.MakeMapWithSize(s.typ.goType, n)
	reflect.NewAt(s.typ.goType, p).Elem().Set(m)
	if n == 0 {
		return
	}
	pair := [2]reflect.Value{reflect.New(s.typ.Key.goType).Elem(), reflect.New(s.typ.Elem.goType).Elem()}
	for range n {
		for i, part := range s.item.parts {
			var field string
			field, items = part.cut(items)
			pair[i].SetZero()
			part.load(pair[i].Addr().UnsafePointer(), field)
		}
		m.SetMapIndex(pair[0], pair[1])
	}
}
