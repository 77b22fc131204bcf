package state

import "slices"

const (
	// spareRows bounds the rows that the unused frames of a trimmed pool have room for, once there are over minSpares.
	spareRows = 1 << 16
	// minSpares are enough for a steady tick, which frees one frame and takes one.
	minSpares = 2
)

// TrimPool has f's pool let go of the unused frames that a world of f's size has no need of: all but a few of a large
// world's, and those that are left from a far larger one.
func (f *Frame) TrimPool() {
	rows := f.Len()
	kept, keptRows := 0, 0
	f.pool.free = slices.DeleteFunc(f.pool.free, func(spare *Frame) bool {
		room := spare.room()
		oversized := room > spareRows && room > 4*rows
		if oversized || kept >= minSpares && keptRows+room > spareRows {
			return true
		}
		kept++
		keptRows += room
		return false
	})
}

// room returns how many rows the frame has memory for.
func (f *Frame) room() (rows int) {
	for i := range f.Tables {
		rows += cap(f.Tables[i].IDs)
	}
	return rows
}
