package snapshot

import "math"

// floatsPerLine is how many fit in a line of the processor's cache.
const floatsPerLine = 8

// prefetch reads all of a table in order. It has left the cache since the session's last tick, and waiting for it one
// entry at a time would be a third of a tracker's cost. Go has no prefetch instruction, so the sum is kept in a field
// that nothing uses.
func (t *table) prefetch() {
	var sum uint64
	for i := range t.entries {
		e := &t.entries[i]
		sum += uint64(e.id) + uint64(e.expected.index) + uint64(e.held.index)
	}
	for i := 0; i < len(t.held.floats); i += floatsPerLine {
		sum += math.Float64bits(t.held.floats[i])
	}
	t.prefetched = sum
}
