package snapshot

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A table is what one client has of one kind, in the form that every viewer gets or in the owner's.
type table struct {
	layout *state.Layout
	kind   int
	owned  bool
	// urgent says that its entities never wait: those of the world step, the shared states, and the player's own.
	urgent bool

	entries []*entry // by rising ID
	// wholeAt is the tick of the newest whole table that the client has decoded. No sample of its is older.
	wholeAt clock.Tick
	orders  *state.Orders

	// The rest is about the snapshot being written.
	rows    state.VisibleRows
	removed []*entry
	// listed counts the entries that it has, and waiting those that it should have and does not.
	listed, waiting int
	whole           bool

	spareEntries []*entry
	spareSamples []*sample
	scratch      state.Sample
}

func newTable(layout *state.Layout, kind int, owned, urgent bool) *table {
	return &table{layout: layout, kind: kind, owned: owned, urgent: urgent, orders: state.NewOrders(layout), scratch: layout.NewSample()}
}

// follow brings the entries into line with a view. Those that have left it are to be removed, for as long as the client
// may have them. An entity up to lastOld that is new to the view has entered it.
func (t *table) follow(rows state.VisibleRows, lastOld state.ID) {
	t.rows = rows
	t.removed = t.removed[:0]
	t.listed = 0
	t.waiting = 0
	old := t.entries
	next := t.spareEntries[:0]
	for _, row := range rows.Visible {
		id := rows.IDs[row]
		for ; len(old) > 0 && old[0].id < id; old = old[1:] {
			next = t.leave(next, old[0])
		}
		var e *entry
		if len(old) > 0 && old[0].id == id {
			e = old[0]
			old = old[1:]
			e.entered = e.entered || e.row < 0
		} else {
			e = &entry{id: id, entered: id <= lastOld}
		}
		e.row = row
		next = append(next, e)
	}
	for _, e := range old {
		next = t.leave(next, e)
	}
	clear(t.entries)
	t.spareEntries = t.entries
	t.entries = next

	place := int32(0)
	for _, e := range next {
		e.isListed = false
		e.place = place
		if e.isHeld {
			place++
		}
	}
}

func (t *table) leave(entries []*entry, e *entry) []*entry {
	e.row = -1
	e.waitingSince = 0
	e.isLarge = false
	e.dropParcel()
	switch {
	case e.isHeld || e.unsettled > 0:
		t.removed = append(t.removed, e)
	case e.inFlight == 0:
		return entries
	}
	return append(entries, e)
}

func (t *table) record(e *entry) state.Record { return t.rows.Row(int(e.row)) }

// base returns the sample that an update of a held entry is coded against.
func (t *table) base(e *entry) state.Sample {
	base := e.held.Sample
	if base.Tick < t.wholeAt {
		base.Tick = t.wholeAt
		base.Moving = false
	}
	return base
}

// pack adds an entry's update to those of this snapshot, and returns its size with what will identify it.
func (t *table) pack(w *state.Writer, e *entry, tick clock.Tick) (bits int) {
	const knownBits, newBits = 7, 18
	span := w.Mark()
	if e.isHeld {
		base := t.base(e)
		t.layout.WriteUpdate(w, t.record(e), &base, tick, t.orders)
		bits = knownBits
	} else {
		t.layout.WriteDelta(w, t.record(e), t.layout.Zero())
		bits = newBits
	}
	e.update = w.Since(span)
	return bits + e.update.Bits()
}

func (t *table) list(e *entry) {
	e.isListed = true
	t.listed++
}

// write packs the table, with the updates that pack has made. An entity that has not changed since the frame of a serial
// is at rest. It notes each sample in sent.
func (t *table) write(w, updates *state.Writer, sent *sentState, restsSince uint64) {
	if t.whole {
		sent.contents.whole = append(sent.contents.whole, t)
	}
	if t.whole && t.listed == 0 && len(t.removed) == 0 {
		w.Bool(false)
		return
	}
	lists := state.TableWriter{Writer: w, Partial: !t.whole}
	if lists.Partial && t.listed > 0 {
		// The best order is about one under the length of the mean gap.
		lists.GapOrder = uint(min(max(0, bits.Len(uint(len(t.entries)/t.listed))-2), state.MaxGapOrder))
	}
	lists.Begin(t.layout, t.orders)
	for _, e := range t.removed {
		lists.Remove(e.id)
		t.sendRemoval(sent, e)
	}
	lists.BeginUpdates()
	for _, e := range t.entries {
		if e.isListed {
			t.writeEntry(&lists, updates, sent, e, restsSince)
		}
	}
	lists.End()
}

func (t *table) writeEntry(lists *state.TableWriter, updates *state.Writer, sent *sentState, e *entry, restsSince uint64) {
	s := t.newSample(sent)
	next := int(e.place)
	if e.isHeld {
		next++
	}
	if e.parcel != nil {
		lists.New(e.id, next, e.entered, e.parcel.number)
		e.parcel.namedIn = sent.id
		s.Set(e.parcel.record)
		t.send(sent, e, s)
		return
	}
	s.Set(t.record(e))
	s.serial = sent.frame(t).Serial()
	if e.isHeld {
		changedIn, _ := t.rows.Changes(int(e.row))
		rests := lists.Partial && s.serial != 0 && changedIn <= restsSince
		lists.Known(e.id, int(e.place), rests)
		base := t.base(e)
		t.layout.Measure(&s.Sample, base.Record, base.Tick)
		s.Moving = s.Moving && !rests
	} else {
		lists.New(e.id, next, e.entered, 0)
	}
	lists.Copy(updates, e.update)
	t.send(sent, e, s)
}

func (t *table) newSample(sent *sentState) *sample {
	var s *sample
	if n := len(t.spareSamples); n > 0 {
		s = t.spareSamples[n-1]
		t.spareSamples = t.spareSamples[:n-1]
	} else {
		s = &sample{Sample: t.layout.NewSample()}
	}
	*s = sample{Sample: state.Sample{Record: s.Record, Velocity: s.Velocity, Tick: sent.tick}, snapshot: sent.id, inWhole: t.whole}
	return s
}

func (t *table) recycle(s *sample) {
	clear(s.Blobs)
	s.older = nil
	t.spareSamples = append(t.spareSamples, s)
}

// send notes that a snapshot has a sample of an entry.
func (t *table) send(sent *sentState, e *entry, s *sample) {
	if s.removal || s.Moving || !e.isSent || e.moving || !s.Equal(e.sent.Record) {
		e.changedIn = sent.id
	}
	e.expect(t.layout, s)
	e.waitingSince = 0
	e.inFlight++
	if !s.removal {
		e.unsettled++
	}
	sent.contents.samples = append(sent.contents.samples, sentSample{table: t, entry: e, sample: s})
}

func (t *table) sendRemoval(sent *sentState, e *entry) {
	s := t.newSample(sent)
	s.removal = true
	t.send(sent, e, s)
}

// settle takes in whether the client has decoded a sample. It keeps those that it held from a tick on.
func (t *table) settle(e *entry, s *sample, decoded bool, keepFrom clock.Tick) {
	e.inFlight--
	if !s.removal {
		e.unsettled--
	}
	if !decoded {
		if e.sent == s {
			e.expect(t.layout, e.held)
		}
		t.recycle(s)
		return
	}
	if e.isHeld {
		s.rightAt = t.base(e).Tick
	}
	s.older = e.held
	e.held = s
	e.isHeld = !s.removal
	if e.parcel != nil && e.parcel.namedIn != 0 && s.snapshot >= e.parcel.namedIn {
		e.dropParcel()
	}
	e.kept++
	if e.kept >= e.trimAt {
		t.trim(e, keepFrom)
	}
}

// trim keeps the samples that the client held from a tick on, and the one before them, which the oldest faded from.
func (t *table) trim(e *entry, keepFrom clock.Tick) {
	last := e.held
	e.kept = 1
	for last.older != nil && last.Tick > keepFrom {
		last = last.older
		e.kept++
	}
	if last.older != nil {
		last = last.older
		e.kept++
	}
	for s := last.older; s != nil; {
		older := s.older
		t.recycle(s)
		s = older
	}
	last.older = nil
	// Trimming walks all that it keeps, so it waits for half as many again.
	e.trimAt = e.kept + e.kept/2 + 1
}

// show sets dst to an entity as the client drew it at the tick of a partial snapshot, and reports whether it had it.
func (t *table) show(dst state.Record, id state.ID, tick clock.Tick) bool {
	i, found := slices.BinarySearchFunc(t.entries, id, func(e *entry, id state.ID) int { return cmp.Compare(e.id, id) })
	if !found {
		return false
	}
	s := t.entries[i].heldAt(tick)
	if s == nil {
		return false
	}
	fade := state.Fade{Offset: t.scratch.Velocity}
	if !s.inWhole && s.older != nil && !s.older.removal {
		t.layout.Join(&fade, &s.older.Sample, &s.Sample, s.rightAt)
	}
	t.layout.Show(dst, &s.Sample, &fade, tick)
	return true
}
