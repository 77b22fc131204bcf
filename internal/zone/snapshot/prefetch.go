package snapshot

// A session's tables have left the processor's cache by its next tick, and waiting for them one entry at a time was most
// of a tracker's cost. A loop that does nothing but read has many lines on their way at once. Go has no prefetch
// instruction, so these keep what they read in a field that nothing uses.

const (
	// floatsPerLine is how many fit in a line of the cache.
	floatsPerLine = 8
	prefetchBatch = 64
)

// prefetchEntries reads each line of every entry.
func (t *table) prefetchEntries() {
	var sum uint64
	for i := range t.entries {
		sum += t.entries[i].touch()
	}
	t.prefetched += float64(sum)
}

// prefetchLog reads the entries that a log has samples of, and their held values.
func (t *table) prefetchLog(log *sampleLog) {
	var sum uint64
	for i := range log.samples {
		slot := log.samples[i].slot
		sum += t.entries[slot].touch()
		t.prefetchHeld(slot)
	}
	t.prefetched += float64(sum)
}

func (t *table) prefetchHeld(slot int32) {
	n := 2 * t.held.nums
	floats := t.held.floats[n*int(slot):][:n]
	sum := floats[n-1]
	for i := 0; i < n; i += floatsPerLine {
		sum += floats[i]
	}
	t.prefetched += sum
}

func (e *entry) touch() uint64 {
	return uint64(e.id) + uint64(e.expected.index) + uint64(e.held.index) + uint64(e.inFlight)
}

// prefetchCandidates reads the held values of the next batch.
func (tr *tracker) prefetchCandidates(next []candidate) {
	for _, c := range next[:min(len(next), prefetchBatch)] {
		tr.tables[c.table].prefetchHeld(c.slot)
	}
}
