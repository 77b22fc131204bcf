package snapshot

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// An entry is one entity as one client has it. Each tick reads every entry of every session, so entries lie side by side
// and point to nothing that a usual tick needs.
type entry struct {
	id state.ID
	// row is its row in the frame being sent, or -1. place is its place in the baseline, or else that of the next entity.
	row, place int32
	// waitingSince is the first tick in which it was worth sending, or zero.
	waitingSince clock.Tick

	// expected is the sample that the client will have if the snapshots in flight arrive, and x to speed are its course.
	expected      sample
	x, y          float64
	vx, vy, speed float32
	// index is its place among the table's entries by ID.
	index int32
	// held is the sample that the client is known to have. Its values are in the table.
	held sample

	// changedIn is the newest snapshot whose sample differed from the one before. Until the client holds that or a later
	// one, a whole table must list the entity.
	changedIn clock.SnapshotID
	// inFlight counts its samples that no receipt has covered, and unsettled those of them that are no removals.
	inFlight, unsettled int16

	// entered says that it was in the world before it came into view.
	entered bool
	// isLarge says that its last update was too large for a snapshot, and waits for room among the parcels.
	isLarge bool
	// update is where it lies among those packed for the snapshot being written.
	update state.Span
	parcel *parcel
}

// A sample describes one that was sent to the client. The zero value is none, and so is that of a removal.
type sample struct {
	tick clock.Tick
	// serial is that of the frame which it was taken from, or zero if that is not known.
	serial uint64
	// snapshot and index are its place in the logs.
	snapshot clock.SnapshotID
	index    int32

	exists, moving bool
	// inWhole says that it came in a whole table, and so with no fade.
	inWhole bool
}

// needsRepeat reports whether the client would be wrong to take the entity from its baseline.
func (e *entry) needsRepeat() bool { return !e.held.exists || e.held.snapshot < e.changedIn }

// waited returns for how many ticks it has been worth sending, counting this one.
func (e *entry) waited(tick clock.Tick) uint64 {
	if e.waitingSince == 0 {
		return 0
	}
	return uint64(tick + 1 - e.waitingSince)
}

// values holds the records and velocities of samples of one layout.
type values struct {
	nums, blobs int // of each
	floats      []float64
	texts       []string
}

func newValues(l *state.Layout) values {
	return values{nums: len(l.Zero().Nums), blobs: len(l.Zero().Blobs)}
}

// grow makes room for one more.
func (v *values) grow() {
	v.floats = slices.Grow(v.floats, 2*v.nums)[:len(v.floats)+2*v.nums]
	v.texts = slices.Grow(v.texts, v.blobs)[:len(v.texts)+v.blobs]
}

func (v *values) reset() {
	clear(v.texts)
	v.floats = v.floats[:0]
	v.texts = v.texts[:0]
}

// load points dst at the values of a place, which a sample describes.
func (v *values) load(dst *state.Sample, place int32, s *sample) {
	floats := v.floats[2*v.nums*int(place):]
	dst.Nums = floats[:v.nums]
	dst.Velocity = floats[v.nums : 2*v.nums]
	dst.Blobs = v.texts[v.blobs*int(place):][:v.blobs]
	dst.Tick = s.tick
	dst.Moving = s.moving
}

// swap exchanges the values of a place with those of a place in another.
func (v *values) swap(place int32, other *values, otherPlace int32) {
	swapAll(v.floats[2*v.nums*int(place):][:2*v.nums], other.floats[2*v.nums*int(otherPlace):])
	swapAll(v.texts[v.blobs*int(place):][:v.blobs], other.texts[v.blobs*int(otherPlace):])
}

func swapAll[T any](a, b []T) {
	for i := range a {
		a[i], b[i] = b[i], a[i]
	}
}
