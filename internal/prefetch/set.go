package prefetch

import (
	"unsafe"
)

const (
	// maxSliceBytes is how much of a slice is listed. Further in, the processor has noticed the order by itself.
	maxSliceBytes = 1024
	// maxLines is 4 MiB. More would push the first ones out of the cache again.
	maxLines = 1 << 16
	// few is how many items at the end of a list a steady tick reaches.
	few = 4
)

// A Set lists memory that is reached through pointers. Finding its addresses is itself the waiting, but they hardly change from
// tick to tick, so one listing serves many loads. The zero Set is empty.
type Set struct {
	lines []uintptr
	// ends has where each part ends.
	ends []int
}

// Add lists the value at p, unless p is nil.
func Add[T any](s *Set, p *T) {
	if p != nil {
		s.add(linesOf(unsafe.Slice(p, 1)))
	}
}

// AddSlice lists the start of a slice, with its spare capacity.
func AddSlice[T any](s *Set, items []T) {
	start, end := linesOf(items[:cap(items)])
	s.add(start, min(end, start+maxSliceBytes))
}

// AddClosure lists the start of what a function value has captured. F must be a function's type.
func AddClosure[F any](s *Set, f F) { Add(s, *(**byte)(unsafe.Pointer(&f))) }

// LastFew returns the items that are worth listing, of a stack of spare ones or a queue of recent ones.
func LastFew[T any](items []T) []T { return items[max(len(items)-few, 0):] }

func (s *Set) add(start, end uintptr) {
	for address := start; address < end && len(s.lines) < maxLines; address += lineSize {
		s.lines = append(s.lines, address)
	}
}

// EndPart makes a part of all that has been added since the last. Parts are numbered from zero.
func (s *Set) EndPart() { s.ends = append(s.ends, len(s.lines)) }

// Clear empties the set.
func (s *Set) Clear() { *s = Set{lines: s.lines[:0], ends: s.ends[:0]} }

// Load starts to load all of the set, and does not wait for it.
func (s *Set) Load() { load(s.lines) }

// LoadPart is Load for one part. It does nothing if there is no such part.
func (s *Set) LoadPart(part int) { load(s.part(part)) }

func (s *Set) part(i int) []uintptr {
	switch {
	case i >= len(s.ends):
		return nil
	case i == 0:
		return s.lines[:s.ends[0]]
	}
	return s.lines[s.ends[i-1]:s.ends[i]]
}
