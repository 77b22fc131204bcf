package prefetch

import (
	"math"
	"slices"
	"testing"
	"unsafe"
)

func (s *Set) has(p *byte) bool {
	return slices.ContainsFunc(s.lines, func(listed uintptr) bool { return listed/lineSize == uintptr(unsafe.Pointer(p))/lineSize })
}

// onTheHeap keeps memory off the stack, which may move.
var onTheHeap = make([]byte, 4*maxSliceBytes)

func TestASetHasEachLineOfASliceOnceWhereverThatStarts(t *testing.T) {
	for start := range lineSize {
		for size := 1; size < 3*lineSize; size++ {
			var set Set
			part := onTheHeap[start : start+size : start+size]
			AddSlice(&set, part[:0])
			first := uintptr(unsafe.Pointer(&part[0])) / lineSize
			last := uintptr(unsafe.Pointer(&part[size-1])) / lineSize
			if len(set.lines) != int(last-first+1) || !set.has(&part[0]) || !set.has(&part[size-1]) {
				t.Fatalf("%d bytes from %d are listed as %x", size, start, set.lines)
			}
		}
	}
}

func TestASetHasAllOfAValueButOnlyTheStartOfALongSlice(t *testing.T) {
	end := &onTheHeap[len(onTheHeap)-1]
	var set Set
	AddSlice(&set, onTheHeap)
	if !set.has(&onTheHeap[maxSliceBytes-lineSize]) || set.has(end) {
		t.Errorf("the slice is listed as %d lines", len(set.lines))
	}
	Add(&set, (*[4 * maxSliceBytes]byte)(onTheHeap))
	if !set.has(end) {
		t.Error("the value's end is missing")
	}
}

var closures []func() int

func TestClosuresOfOneFunctionAreListedApart(t *testing.T) {
	var set Set
	for i := range lineSize {
		closures = append(closures, func() int { return i })
		AddClosure(&set, closures[len(closures)-1])
	}
	if len(set.lines) != lineSize || slices.Min(set.lines) == slices.Max(set.lines) {
		t.Errorf("listed %x", set.lines)
	}
}

func TestAPartHasWhatWasAddedSinceTheLast(t *testing.T) {
	var set Set
	for range 2 {
		set.Clear()
		for i := range 3 {
			Add(&set, &onTheHeap[i*lineSize])
			set.EndPart()
		}
	}
	for i := range 3 {
		if part := (Set{lines: set.part(i)}); len(part.lines) != 1 || !part.has(&onTheHeap[i*lineSize]) {
			t.Errorf("part %d is %x", i, part.lines)
		}
	}
	if beyond := set.part(3); beyond != nil {
		t.Errorf("a part that is not there is %x", beyond)
	}
}

func TestNothingIsListedForNoMemory(t *testing.T) {
	var set Set
	Add[int](&set, nil)
	AddSlice[int](&set, nil)
	AddSlice(&set, make([]struct{}, 9))
	AddClosure[func()](&set, nil)
	if len(set.lines) > 0 {
		t.Errorf("listed %x", set.lines)
	}
}

func TestASetStopsGrowingAndLoadsAnyAddressWithoutAFaultOrAnAllocation(t *testing.T) {
	set := Set{lines: []uintptr{0, 1, math.MaxUint}}
	for range maxLines {
		AddSlice(&set, onTheHeap)
	}
	if len(set.lines) != maxLines {
		t.Errorf("it has %d lines", len(set.lines))
	}
	allocations := testing.AllocsPerRun(3, func() {
		set.Load()
		Slice(onTheHeap)
		set.Clear()
		AddSlice(&set, onTheHeap)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
