package state

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
)

// A Decoder applies deltas to frames of one set of layouts.
type Decoder struct {
	// Parcel returns the record that a parcel holds, if the client has that parcel and it is of this layout.
	Parcel func(number uint64, l *Layout) (Record, bool)
	// Entered lists the entities that the last delta has added, and that have not just spawned. KindBits has the size of
	// each kind's table in it.
	Entered  []ID
	KindBits []int

	orders  []*Orders // by kind
	samples []Sample  // scratch, by kind
	// removed and updates are the lists of the table being read.
	removed []ID
	updates Table
	// places has the row that each update takes in the new table.
	places []place
}

type place struct {
	row   int
	isNew bool
}

// NewDecoder returns one that has no parcels.
func NewDecoder(layouts []*Layout) *Decoder {
	d := &Decoder{KindBits: make([]int, len(layouts)), Parcel: func(uint64, *Layout) (Record, bool) { return Record{}, false }}
	for _, l := range layouts {
		d.orders = append(d.orders, NewOrders(l))
		d.samples = append(d.samples, l.NewSample())
	}
	return d
}

// Decode returns the samples after the delta of a tick, which is later than the baseline's. A partial table keeps what
// it does not list from carried. The caller must release the frame.
func (d *Decoder) Decode(b []byte, tick clock.Tick, base, carried Held) (*Frame, error) {
	d.Entered = d.Entered[:0]
	clear(d.KindBits)
	if len(b) == 0 && base.Frame.isSettled() {
		return base.Frame.Retain(), nil
	}
	f := base.Frame.pool.Get()
	r := NewReader(b)
	for kind := range f.Tables {
		table := &f.Tables[kind]
		d.removed = d.removed[:0]
		d.updates.Layout = table.Layout
		d.updates.clear()
		if len(b) > 0 && r.Bool() {
			start := r.position
			table.held.partial = d.readTable(&r, kind, tick, base)
			d.KindBits[kind] = int(r.position - start)
		}
		if table.held.partial {
			d.arrange(table, &carried.Frame.Tables[kind], carried.Tick)
		} else {
			d.arrange(table, &base.Frame.Tables[kind], tick)
		}
		d.apply(table, tick)
		if len(table.IDs) > MaxEntities {
			r.fail("more than %d entities of one kind", MaxEntities)
		}
	}
	if err := r.Finish(); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// readTable fills the decoder's lists.
func (d *Decoder) readTable(r *Reader, kind int, tick clock.Tick, base Held) (partial bool) {
	old := &base.Frame.Tables[kind]
	layout := old.Layout
	partial = r.Bool()
	gapOrder := uint(0)
	if partial {
		gapOrder = uint(r.Bits(gapOrderBits))
	}
	d.orders[kind].read(r, layout)
	for id := nextID(r, 0); id != 0; id = nextID(r, id) {
		d.removed = append(d.removed, id)
	}

	s := &d.samples[kind]
	s.Tick = tick
	var id ID
	next := 0 // the place in the baseline after id
	for r.err == nil && len(d.updates.IDs) <= MaxEntities {
		code := r.golomb(gapOrder)
		if code == codeByID {
			id = nextID(r, id)
			if id == 0 {
				break
			}
			d.readNew(r, s, layout, id, partial)
			next, _ = slices.BinarySearch(old.IDs, id+1)
			d.updates.appendSample(id, s)
			continue
		}
		passed := max(code, codeByID) - codeByID
		if passed >= uint64(len(old.IDs)-next) {
			r.fail("changes an entity past the end of the baseline")
			break
		}
		place := next + int(passed)
		id = old.IDs[place]
		next = place + 1
		rests := partial && r.Bool()
		var held Sample
		old.loadSample(&held, place, base.Tick)
		s.Set(held.Record)
		layout.readUpdate(r, s.Record, &held, tick, d.orders[kind])
		layout.Measure(s, held.Nums, held.Tick)
		s.Moving = s.Moving && !rests
		d.updates.appendSample(id, s)
	}
	return partial
}

func (d *Decoder) readNew(r *Reader, s *Sample, layout *Layout, id ID, partial bool) {
	if r.Bool() {
		d.Entered = append(d.Entered, id)
	}
	s.Moving = false
	var parcel uint64
	if partial {
		parcel = r.golomb(0)
	}
	if parcel == 0 {
		s.Set(layout.zero)
		layout.ReadDelta(r, s.Record)
		return
	}
	record, ok := d.Parcel(parcel, layout)
	if !ok {
		r.fail("entity %d is in parcel %d, which has not come", id, parcel)
	}
	s.Set(record)
}

// arrange fills a table with the rows of an old one that are not removed, and with a row for each new entity. The rows
// between two such changes are copied at once, which in a usual tick is all of them.
func (d *Decoder) arrange(table, old *Table, oldTick clock.Tick) {
	d.places = d.places[:0]
	removed := d.removed
	updated := d.updates.IDs
	from := 0 // the first old row that is not copied yet
	for row := 0; len(removed) > 0 || len(updated) > 0; {
		isUpdate := len(removed) == 0 || len(updated) > 0 && updated[0] <= removed[0]
		var id ID
		if isUpdate {
			id = updated[0]
			updated = updated[1:]
		} else {
			id = removed[0]
		}
		if len(removed) > 0 && removed[0] == id {
			removed = removed[1:]
		}
		for row < len(old.IDs) && old.IDs[row] < id {
			row++
		}
		isOld := row < len(old.IDs) && old.IDs[row] == id
		if isUpdate {
			d.places = append(d.places, place{row: len(table.IDs) + row - from, isNew: !isOld})
		}
		switch {
		case isUpdate && !isOld:
			table.carry(old, from, row, oldTick)
			table.append(id, table.Layout.zero)
			table.growHeld()
			from = row
		case !isUpdate && isOld:
			table.carry(old, from, row, oldTick)
			row++
			from = row
		}
	}
	table.carry(old, from, len(old.IDs), oldTick)
}

// apply writes the updates into the rows that arrange has found for them.
func (d *Decoder) apply(table *Table, tick clock.Tick) {
	var held, next Sample
	for i, p := range d.places {
		d.updates.loadSample(&next, i, tick)
		if table.held.partial && !p.isNew {
			table.loadSample(&held, p.row, tick)
			fade := table.fade(p.row)
			table.Layout.Join(&fade, &held, &next, held.Tick)
			table.held.rows[p.row].fadeTicks = fade.Ticks
		}
		table.setSample(p.row, &next)
	}
}

// nextID reads the gap from last to the next ID. A gap of zero ends the list, and gives zero.
func nextID(r *Reader, last ID) ID {
	id := last + ID(r.Uint())
	if id.IsProvisional() {
		r.fail("entity ID %d is too large", id)
	}
	if id == last || r.err != nil {
		return 0
	}
	return id
}
