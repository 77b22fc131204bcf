package state

import "slices"

// WriteDelta packs a sight against an earlier one. For each kind there is a bit that says whether it changed and, if
// so, two lists in rising order of ID: the entities removed, and those added or changed, each followed by its delta.
// A delta in which nothing changed has no bytes.
func WriteDelta(w *Writer, now, base Sight) { writeDelta(w, now, base, nil) }

func writeDelta(w *Writer, now, base Sight, shared *baseline) {
	start, changed := *w, false
	for kind := range now.Frame.Tables {
		before := *w
		w.Bool(true)
		is, was := now.table(kind), base.table(kind)
		removed := writeRemoved(w, is, was)
		if updated := writeUpdated(w, is, was, base.Frame.serial, kind, shared); removed || updated {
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

func writeRemoved(w *Writer, is, was rows) bool {
	last := ID(0)
	was.eachMissing(is, func(id ID) {
		w.Uint(uint64(id - last))
		last = id
	})
	w.Uint(0)
	return last != 0
}

// A changed entity is named by how many of the baseline's it passes over, which stays small however sparse the IDs
// of a view are. Passing none is the commonest case, and takes the code 1; passing n takes n+2.
const (
	codeNext = 1
	codeByID = 2 // the gap to a new entity's ID follows, or the zero that ends the list
)

func writeUpdated(w *Writer, is, was rows, since uint64, kind int, shared *baseline) bool {
	last, ids, changed, oldIDs, rest := ID(0), is.IDs, is.changed, was.IDs, was.picked
	afterLast := len(rest) // how many of the baseline's come after last
	for _, row := range is.picked {
		id := ids[row]
		var existed bool
		rest, existed = seek(rest, oldIDs, id)
		if !existed {
			w.gamma(codeByID)
			w.Uint(uint64(id - last))
			is.Layout.WriteDelta(w, is.Row(int(row)), is.Layout.zero)
			last, afterLast = id, len(rest)
			continue
		}
		oldRow, passed := int(rest[0]), afterLast-len(rest)
		rest = rest[1:]
		if changed[row] <= since {
			continue
		}
		last, afterLast = id, len(rest)
		if passed == 0 {
			w.gamma(codeNext)
		} else {
			w.gamma(uint64(passed) + codeByID)
		}
		if shared == nil {
			is.Layout.WriteDelta(w, is.Row(int(row)), was.Row(oldRow))
		} else {
			shared.writeEntity(w, kind, is.Table, int(row), was.Table, oldRow)
		}
	}
	w.gamma(codeByID)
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
	removed, updated, from := nextID(&removals, 0), nextUpdated(r, 0, base.IDs), 0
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
			updated = nextUpdated(r, id, base.IDs[from+1:])
		default:
			t.Layout.ReadDelta(r, t.append(id, t.Layout.zero))
			updated = nextUpdated(r, id, base.IDs[from:])
		}
		if existed {
			from++
		}
	}
}

// noID ends a list, and sorts after every ID.
const noID = ^ID(0)

// nextUpdated is given the baseline's entities that come after last.
func nextUpdated(r *Reader, last ID, later []ID) ID {
	code := r.gamma()
	if code == codeByID {
		return nextID(r, last)
	}
	passed := max(code, codeByID) - codeByID
	if passed >= uint64(len(later)) {
		r.fail("changes an entity past the end of the baseline")
	}
	if r.err != nil {
		return noID
	}
	return later[passed]
}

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
