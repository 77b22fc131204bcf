// Package prefetch has the processor load memory before it is needed.
//
// A zone sleeps for most of a tick, and wakes to find that its memory has left the cache. Following its pointers then means
// one wait after another, which in a small room takes several times as long as the work. The waits overlap if the loads are
// started together.
//
// Nothing here reads the memory, or keeps it alive. So it is no data race, and an address that is out of date only wastes a load.
// It does nothing on processors other than amd64 and arm64.
package prefetch

import "unsafe"

// lineSize is the unit of the cache.
const lineSize = 64

// Slice starts to load some items, and does not wait for them.
func Slice[T any](items []T) {
	start, end := linesOf(items)
	for address := start; address < end; address += lineSize {
		load([]uintptr{address})
	}
}

// linesOf returns where the line of the first item starts, and where the last item ends.
func linesOf[T any](items []T) (start, end uintptr) {
	first := unsafe.SliceData(items)
	size := uintptr(len(items)) * unsafe.Sizeof(*first)
	if size == 0 {
		return 0, 0
	}
	address := uintptr(unsafe.Pointer(first))
	return address &^ (lineSize - 1), address + size
}
