package snapshot

import (
	"math/bits"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// knownBits and newBits are about what it takes to name an entity that the client holds, and one that it does not.
const (
	knownBits = 6
	newBits   = 18
)

// pack adds an entry's update to those of this snapshot, and returns its size with what will name it.
func (t *table) pack(w *state.Writer, slot int32, tick clock.Tick) (bits int) {
	e := &t.entries[slot]
	var record state.Record
	t.rows.Load(&record, int(e.row))
	span := w.Mark()
	if e.held.exists {
		var base state.Sample
		t.loadBase(&base, slot)
		t.layout.WriteUpdate(w, &record, &base, tick, t.orders)
		bits = knownBits
	} else {
		t.layout.WriteDelta(w, record, t.layout.Zero())
		bits = newBits
	}
	e.update = w.Since(span)
	return bits + e.update.Bits()
}

// wait counts an entry as left out, until it is taken. It returns for how many ticks it will then have waited.
func (t *table) wait(e *entry, tick clock.Tick) uint64 {
	if e.waitingSince == 0 {
		e.waitingSince = max(tick, 1)
	}
	ticks := e.waited(tick)
	t.waiting++
	t.waited += ticks
	return ticks
}

// listWaiting lists an entry that was counted as left out.
func (t *table) listWaiting(e *entry, tick clock.Tick) {
	t.waiting--
	t.waited -= e.waited(tick)
	t.list(e)
}

func (t *table) list(e *entry) { t.listed.add(e.index) }

func (t *table) isListed(e *entry) bool { return t.listed.has(e.index) }

// write packs the table, with the updates that pack has made, and logs its samples. An entity that has not changed since
// the frame of a serial is at rest.
func (t *table) write(w, updates *state.Writer, sent *sentState, restsSince uint64) {
	log := t.logs.begin(t.layout, sent, t.serial, t.whole)
	if t.whole && t.listed.count == 0 && len(t.removed) == 0 {
		w.Bool(false)
		return
	}
	lists := state.TableWriter{Writer: w, Partial: !t.whole}
	if lists.Partial && t.listed.count > 0 {
		// The best order is about one under the length of the mean gap.
		lists.GapOrder = uint(min(max(0, bits.Len(uint(len(t.byID)/t.listed.count))-2), state.MaxGapOrder))
	}
	lists.Begin(t.layout, t.orders)
	for _, slot := range t.removed {
		lists.Remove(t.entries[slot].id)
		t.sendRemoval(log, slot)
	}
	lists.BeginUpdates()
	for index := range t.listed.all() {
		t.writeEntry(&lists, updates, log, t.byID[index], restsSince)
	}
	lists.End()
}

func (t *table) writeEntry(lists *state.TableWriter, updates *state.Writer, log *sampleLog, slot int32, restsSince uint64) {
	e := &t.entries[slot]
	var values state.Sample
	s := t.log(&values, log, slot)
	switch {
	case e.parcel != nil:
		next := int(e.place)
		if e.held.exists {
			next++
		}
		lists.New(e.id, next, e.entered, e.parcel.number)
		e.parcel.namedIn = log.snapshot
		values.Set(e.parcel.record)
		s.serial = 0
	case e.held.exists:
		changedIn, _ := t.rows.Changes(int(e.row))
		rests := lists.Partial && t.serial != 0 && changedIn <= restsSince
		lists.Known(e.id, int(e.place), rests)
		lists.Copy(updates, e.update)
		t.copyRecord(&values, e)
		if !rests {
			var base state.Sample
			t.loadBase(&base, slot)
			t.layout.Measure(&values, base.Nums, base.Tick)
		}
	default:
		lists.New(e.id, int(e.place), e.entered, 0)
		lists.Copy(updates, e.update)
		t.copyRecord(&values, e)
	}
	t.send(slot, s, &values)
}

// absorb logs the samples of a whole snapshot that was sent without the tracker.
func (t *table) absorb(sent *sentState) {
	t.follow(sent, 0)
	log := t.logs.begin(t.layout, sent, t.serial, true)
	for _, slot := range t.removed {
		t.sendRemoval(log, slot)
	}
	for _, slot := range t.byID {
		e := &t.entries[slot]
		if e.row < 0 || !e.needsRepeat() && !t.isStale(slot) {
			continue
		}
		var values state.Sample
		s := t.log(&values, log, slot)
		t.copyRecord(&values, e)
		if sent.before != nil {
			if before, ok := sent.before.rowsOf(t).Find(e.id); ok {
				t.layout.Measure(&values, before.Nums, sent.before.tick)
			}
		}
		t.send(slot, s, &values)
	}
	t.rows = state.VisibleRows{}
}
