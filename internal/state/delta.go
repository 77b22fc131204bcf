package state

import "slices"

// A Selection lists, for each kind, the rows of a frame that one viewer sees, in rising order. The nil Selection
// is every row.
type Selection [][]int32

// A Sight is the part of a frame that one viewer sees.
type Sight struct {
	Frame *Frame
	Rows  Selection
}

func (s Sight) table(kind int) rows {
	if s.Rows == nil {
		return rows{Table: &s.Frame.Tables[kind], n: len(s.Frame.Tables[kind].IDs)}
	}
	return rows{Table: &s.Frame.Tables[kind], picked: s.Rows[kind], n: len(s.Rows[kind])}
}

// rows is one kind's part of a Sight.
type rows struct {
	*Table
	picked []int32 // nil for all
	n      int
}

func (r *rows) row(i int) int {
	if r.picked == nil {
		return i
	}
	return int(r.picked[i])
}

func (r *rows) id(i int) ID { return r.IDs[r.row(i)] }

// seek advances *cursor to an entity, and reports whether it is there.
func (r *rows) seek(cursor *int, id ID) bool {
	for *cursor < r.n && r.id(*cursor) < id {
		*cursor++
	}
	return *cursor < r.n && r.id(*cursor) == id
}

// Sees reports whether an entity is in sight.
func (s Sight) Sees(kind int, id ID) bool {
	row, ok := slices.BinarySearch(s.Frame.Tables[kind].IDs, id)
	if ok && s.Rows != nil {
		_, ok = slices.BinarySearch(s.Rows[kind], int32(row))
	}
	return ok
}

// Same reports whether s shows exactly what an earlier sight did.
func (s Sight) Same(earlier Sight) bool {
	if s.Rows == nil && earlier.Rows == nil {
		return s.Frame == earlier.Frame
	}
	for kind := range s.Frame.Tables {
		now, then := s.table(kind), earlier.table(kind)
		if now.n != then.n {
			return false
		}
		for i := range now.n {
			if now.changed[now.row(i)] > earlier.Frame.serial || now.id(i) != then.id(i) {
				return false
			}
		}
	}
	return true
}

// Crossings calls f for each entity that came into or went out of sight while alive. One with an ID above lastOld
// has only just spawned.
func (s Sight) Crossings(earlier Sight, lastOld ID, f func(id ID, entered bool)) {
	if s.Rows == nil && earlier.Rows == nil {
		return
	}
	for kind := range s.Frame.Tables {
		now, then := s.table(kind), earlier.table(kind)
		for i, j := 0, 0; i < now.n || j < then.n; {
			switch {
			case i < now.n && j < then.n && now.id(i) == then.id(j):
				i, j = i+1, j+1
			case j == then.n || i < now.n && now.id(i) < then.id(j):
				if now.id(i) <= lastOld {
					f(now.id(i), true)
				}
				i++
			default:
				if _, lives := slices.BinarySearch(now.IDs, then.id(j)); lives {
					f(then.id(j), false)
				}
				j++
			}
		}
	}
}

// WriteDelta packs a sight against an earlier one. For each kind there is a bit that says whether it changed and, if
// so, two lists of rising IDs, as gaps and each ended by a zero: the entities removed, and those added or changed,
// each followed by its delta. A delta in which nothing changed has no bytes.
func WriteDelta(w *Writer, now, base Sight) { writeDelta(w, now, base, nil) }

func writeDelta(w *Writer, now, base Sight, shared *baseline) {
	start, changed := *w, false
	for kind := range now.Frame.Tables {
		before := *w
		w.Bool(true)
		is, was := now.table(kind), base.table(kind)
		removed := writeRemoved(w, &is, &was)
		if updated := writeUpdated(w, &is, &was, base.Frame.serial, kind, shared); removed || updated {
			changed = true
		} else {
			*w = before
			w.Bool(false)
		}
	}
	if !changed {
		*w = start
	}
}

func writeRemoved(w *Writer, is, was *rows) bool {
	last, cursor := ID(0), 0
	for i := range was.n {
		if id := was.id(i); !is.seek(&cursor, id) {
			w.Uint(uint64(id - last))
			last = id
		}
	}
	w.Uint(0)
	return last != 0
}

func writeUpdated(w *Writer, is, was *rows, since uint64, kind int, shared *baseline) bool {
	last, cursor := ID(0), 0
	for i := range is.n {
		row := is.row(i)
		id := is.IDs[row]
		existed := was.seek(&cursor, id)
		if existed && is.changed[row] <= since {
			continue
		}
		w.Uint(uint64(id - last))
		last = id
		switch {
		case !existed:
			is.Layout.WriteDelta(w, is.Row(row), is.Layout.zero)
		case shared == nil:
			is.Layout.WriteDelta(w, is.Row(row), was.Row(was.row(cursor)))
		default:
			shared.writeEntity(w, kind, is.Table, row, was.Table, was.row(cursor))
		}
	}
	w.Uint(0)
	return last != 0
}

// ReadDelta returns the frame that a delta makes of base, with one holder.
func ReadDelta(b []byte, base *Frame) (*Frame, error) {
	if len(b) == 0 {
		return base.Retain(), nil
	}
	f, r := base.pool.Get(), NewReader(b)
	for kind := range f.Tables {
		if r.Bool() {
			f.Tables[kind].readDelta(&r, &base.Tables[kind])
		} else {
			f.Tables[kind].Set(&base.Tables[kind])
		}
	}
	if err := r.Finish(); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

func (t *Table) readDelta(r *Reader, base *Table) {
	// The two lists are merged with the base in one pass, so the first gets a reader of its own.
	removals := *r
	for id := nextID(r, 0); id != noID; {
		id = nextID(r, id)
	}
	removed, updated, from := nextID(&removals, 0), nextID(r, 0), 0
	for r.err == nil {
		id := min(removed, updated)
		skip, existed := slices.BinarySearch(base.IDs[from:], id)
		t.appendRows(base, from, from+skip)
		from += skip
		switch {
		case id == noID:
			return
		case id == removed && (!existed || id == updated):
			r.fail("removes entity %d, which the baseline lacks or the delta keeps", id)
		case id == removed:
			removed = nextID(&removals, id)
		case len(t.IDs) >= MaxEntities:
			r.fail("more than %d entities of one kind", MaxEntities)
		case existed:
			t.Layout.ReadDelta(r, t.append(id, base.Row(from)))
			updated = nextID(r, id)
		default:
			t.Layout.ReadDelta(r, t.append(id, t.Layout.zero))
			updated = nextID(r, id)
		}
		if existed {
			from++
		}
	}
}

// noID ends a list, and sorts after every ID.
const noID = ^ID(0)

func nextID(r *Reader, last ID) ID {
	id := last + ID(r.Uint())
	if id > MaxSteps {
		r.fail("entity ID %d is too large", id)
	}
	if id == last || r.err != nil {
		return noID
	}
	return id
}
