package snapshot

import (
	"cmp"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/prefetch"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A table is what one client has of one kind, in the form that every viewer gets or in the owner's.
type table struct {
	layout *state.Layout
	kind   int
	owned  bool
	// urgent says that its entities never wait: those of the world step, the shared states, and the player's own.
	// predicted says that a client replays inputs on them, so that even a large update must be on time.
	urgent, predicted bool

	// entries and the values of their held samples stay in their slots. byID lists those in use, by rising ID.
	entries         []entry
	held            values
	byID, spareByID []int32
	free            []int32
	logs            sampleLogs
	// owed has the slots whose samples were given up on by a restart. The client may have had them.
	owed []int32
	// wholeAt is the tick of the newest whole table that the client has decoded. No sample of its is older.
	wholeAt clock.Tick
	orders  *state.Orders

	// The rest is about the snapshot being written: the view, the serial of its frame, and the slots of those removed.
	rows    state.VisibleRows
	serial  uint64
	removed []int32
	// places counts the entries that the baseline has.
	places int32
	// listed has the indexes of the entries that it has. waiting counts those that it should have and does not, and those
	// have waited for so many ticks in all.
	listed  bitSet
	waiting int
	waited  uint64
	whole   bool
}

func newTable(layout *state.Layout, kind int) *table {
	return &table{layout: layout, kind: kind, held: newValues(layout), orders: state.NewOrders(layout)}
}

// follow brings the entries into line with a snapshot's view. Those that have left it are to be removed, for as long as
// the client may have them. An entity up to lastOld that is new to the view has entered it.
func (t *table) follow(sent *sentState, lastOld state.ID) {
	// Waiting for the entries one at a time would be a third of a tracker's cost.
	prefetch.Slice(t.entries)
	prefetch.Slice(t.held.floats)
	t.settle()
	t.rows = sent.rowsOf(t)
	t.serial = sent.frame(t).Serial()
	t.removed = t.removed[:0]
	t.places = 0
	t.waiting = 0
	t.waited = 0
	old := t.byID
	t.byID = t.spareByID[:0]
	t.spareByID = old
	ids := t.rows.IDs
	next := 0
	for _, row := range t.rows.Visible {
		id := ids[row]
		for ; next < len(old) && t.entries[old[next]].id < id; next++ {
			t.leave(old[next])
		}
		var slot int32
		if next < len(old) && t.entries[old[next]].id == id {
			slot = old[next]
			next++
		} else {
			slot = t.add(id, id <= lastOld)
		}
		e := &t.entries[slot]
		if e.row < 0 {
			e.entered = true
		}
		e.row = row
		t.keep(e, slot)
	}
	for _, slot := range old[next:] {
		t.leave(slot)
	}
	t.listed.reset(len(t.byID))
}

func (t *table) add(id state.ID, entered bool) (slot int32) {
	if n := len(t.free); n > 0 {
		slot = t.free[n-1]
		t.free = t.free[:n-1]
	} else {
		slot = int32(len(t.entries))
		t.entries = append(t.entries, entry{})
		t.held.grow()
	}
	t.entries[slot] = entry{id: id, entered: entered}
	return slot
}

// keep makes an entry the next by ID.
func (t *table) keep(e *entry, slot int32) {
	e.index = int32(len(t.byID))
	e.place = t.places
	t.byID = append(t.byID, slot)
	if e.held.exists {
		t.places++
	}
}

// leave is keep for an entity that is out of view.
func (t *table) leave(slot int32) {
	e := &t.entries[slot]
	e.row = -1
	e.waitingSince = 0
	e.isLarge = false
	e.dropParcel()
	switch {
	case e.held.exists || e.unsettled > 0:
		t.removed = append(t.removed, slot)
	case e.inFlight == 0:
		t.free = append(t.free, slot)
		return
	}
	t.keep(e, slot)
}

func (t *table) record(e *entry) state.Record { return t.rows.Row(int(e.row)) }

func (t *table) copyRecord(dst *state.Sample, e *entry) {
	var record state.Record
	t.rows.Load(&record, int(e.row))
	copy(dst.Nums, record.Nums)
	copy(dst.Blobs, record.Blobs)
}

// loadBase points dst at the sample that an update of a held entry is coded against.
func (t *table) loadBase(dst *state.Sample, slot int32) {
	t.held.load(dst, slot, &t.entries[slot].held)
	if dst.Tick < t.wholeAt {
		dst.Tick = t.wholeAt
		dst.Moving = false
	}
}

// hasChanged reports whether an entity differs from the sample that the client is expected to have of it.
func (t *table) hasChanged(slot int32) bool {
	e := &t.entries[slot]
	switch {
	case !e.expected.exists:
		return true
	case t.serial != 0 && e.expected.serial != 0:
		changedIn, _ := t.rows.Changes(int(e.row))
		return changedIn > e.expected.serial
	case e.inFlight > 0:
		return true
	}
	var held state.Sample
	t.held.load(&held, slot, &e.held)
	if !held.Equal(t.record(e)) {
		return true
	}
	e.expected.serial = t.serial
	return false
}

// isStale reports whether the client will draw an entity wrongly, unless it is sent.
func (t *table) isStale(slot int32) bool {
	e := &t.entries[slot]
	return e.expected.moving || e.parcel != nil || t.hasChanged(slot)
}

// log adds a sample to a snapshot's log, and points dst at the room for its values. Call send once they are set.
func (t *table) log(dst *state.Sample, log *sampleLog, slot int32) *sample {
	index := int32(len(log.samples))
	log.samples = append(log.samples, log.blank)
	s := &log.samples[index]
	s.index = index
	s.slot = slot
	log.values.grow()
	log.values.load(dst, index, &log.blank.sample)
	return &s.sample
}

// send notes that a sample is on its way.
func (t *table) send(slot int32, s *sample, values *state.Sample) {
	e := &t.entries[slot]
	s.moving = values.Moving
	if !s.exists || s.moving || t.isStale(slot) {
		e.changedIn = s.snapshot
	}
	t.expect(e, s, values)
	e.waitingSince = 0
	e.inFlight++
	if s.exists {
		e.unsettled++
	}
}

func (t *table) sendRemoval(log *sampleLog, slot int32) {
	var values state.Sample
	s := t.log(&values, log, slot)
	s.exists = false
	t.send(slot, s, &values)
}

func (t *table) expect(e *entry, s *sample, values *state.Sample) {
	e.expected = *s
	if s.exists && t.layout.HasAxes() {
		var vx, vy float64
		e.x, e.y, vx, vy = t.layout.Course(values)
		e.vx = float32(vx)
		e.vy = float32(vy)
		e.speed = float32(length(vx, vy))
	}
}

// settle takes in the receipts. That waits until the entries are needed, so that a tick fetches them from memory once.
func (t *table) settle() {
	for t.logs.covered.Len() > 0 {
		t.settleLog(t.logs.covered.Pop())
	}
}

func (t *table) settleLog(log *sampleLog) {
	for i := range log.samples {
		logged := &log.samples[i]
		e := &t.entries[logged.slot]
		e.inFlight--
		if logged.exists {
			e.unsettled--
		}
		if log.decoded {
			t.hold(log, logged)
		} else if e.expected.snapshot == log.snapshot {
			var held state.Sample
			t.held.load(&held, logged.slot, &e.held)
			t.expect(e, &e.held, &held)
		}
	}
	if !log.decoded {
		t.logs.recycle(log)
		return
	}
	if log.whole {
		t.wholeAt = log.tick
	}
	t.logs.keep(log)
}

func (t *table) hold(log *sampleLog, logged *loggedSample) {
	e := &t.entries[logged.slot]
	t.held.swap(logged.slot, &log.values, logged.index)
	logged.rightAt = max(e.held.tick, t.wholeAt)
	e.held, logged.sample = logged.sample, e.held
	if e.parcel != nil && e.parcel.namedIn != 0 && log.snapshot >= e.parcel.namedIn {
		e.dropParcel()
	}
}

// show sets dst to an entity as the client drew it at the tick of a partial snapshot, and reports whether it had it. The
// fade is scratch memory.
func (t *table) show(dst state.Record, id state.ID, tick clock.Tick, fade *state.Fade) bool {
	t.settle()
	i, found := slices.BinarySearchFunc(t.byID, id, func(slot int32, id state.ID) int { return cmp.Compare(t.entries[slot].id, id) })
	if !found {
		return false
	}
	var values, olderValues state.Sample
	s := &t.entries[t.byID[i]].held
	t.held.load(&values, t.byID[i], s)
	for s.tick > tick {
		older := t.logs.replacedBy(&values, s)
		if older == nil {
			return false
		}
		s = &older.sample
	}
	if !s.exists {
		return false
	}
	fade.Ticks = 0
	if !s.inWhole && tick < s.tick.Add(state.MaxFade) {
		if older := t.logs.replacedBy(&olderValues, s); older != nil {
			fade.Offset = slices.Grow(fade.Offset[:0], len(values.Nums))[:len(values.Nums)]
			t.layout.Join(fade, &olderValues, &values, older.rightAt)
		}
	}
	t.layout.Show(dst, &values, fade, tick)
	return true
}
