package state

import "slices"

// WriteDelta packs a sight against an earlier one. For each kind there is a bit that says whether it changed and, if
// so, two lists in rising order of ID: the entities removed, and those added or changed, each followed by its delta.
// A delta in which nothing changed has no bytes.
func WriteDelta(w *Writer, now, base Sight) { writeDelta(w, now, base, nil) }

func writeDelta(w *Writer, now, base Sight, cache *baselineCache) {
	start := *w
	changed := false
	for kind := range now.Frame.Tables {
		before := *w
		w.Bool(true)
		current, old := now.table(kind), base.table(kind)
		removed := writeRemoved(w, current, old)
		updated := writeUpdated(w, current, old, base.Frame.serial, now.Frame.private || base.Frame.private, kind, cache)
		if removed || updated {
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

// writeRemoved lists the entities that are in old and not in current, as gaps between their IDs, and ends the list with
// a zero. It reports whether there were any.
func writeRemoved(w *Writer, current, old visibleRows) bool {
	last := ID(0)
	old.eachMissing(current, func(id ID) {
		w.Uint(uint64(id - last))
		last = id
	})
	w.Uint(0)
	return last != 0
}

// A changed entity is identified by how many of the baseline's entities lie between it and the one listed before.
// That count stays small however sparse the IDs in a view are. Zero is the commonest, and has the code 1; a count of n
// has the code n+2.
const (
	codeNext = 1
	codeByID = 2 // the gap to a new entity's ID follows, or the zero that ends the list
)

// writeUpdated lists the entities of current that are new, or have changed after the frame whose serial is since. It
// reports whether there were any. The cache may be nil.
func writeUpdated(w *Writer, current, old visibleRows, since uint64, byValue bool, kind int, cache *baselineCache) bool {
	ids, changedIn := current.IDs, current.changedIn
	oldIDs := old.IDs
	rest := old.visible    // the baseline's rows that have not been passed yet
	last := ID(0)          // the entity listed last
	afterLast := len(rest) // how many of the baseline's come after last
	for _, row := range current.visible {
		id := ids[row]
		var existed bool
		rest, existed = seek(rest, oldIDs, id)
		if !existed {
			w.gamma(codeByID)
			w.Uint(uint64(id - last))
			current.Layout.WriteDelta(w, current.Row(int(row)), current.Layout.zero)
			last = id
			afterLast = len(rest)
			continue
		}
		oldRow := int(rest[0])
		passed := afterLast - len(rest)
		rest = rest[1:]
		if !byValue && changedIn[row] <= since || byValue && current.Row(int(row)).Equal(old.Row(oldRow)) {
			continue
		}
		last = id
		afterLast = len(rest)
		if passed == 0 {
			w.gamma(codeNext)
		} else {
			w.gamma(uint64(passed) + codeByID)
		}
		if cache == nil {
			current.Layout.WriteDelta(w, current.Row(int(row)), old.Row(oldRow))
		} else {
			cache.writeEntity(w, kind, current.Table, int(row), old.Table, oldRow)
		}
	}
	w.gamma(codeByID)
	w.Uint(0)
	return last != 0
}

// ReadDelta applies a delta to base, and returns the resulting frame. The caller must release it.
func ReadDelta(b []byte, base *Frame) (*Frame, error) {
	if len(b) == 0 {
		return base.Retain(), nil
	}
	f := base.pool.Get()
	r := NewReader(b)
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
	removed := nextID(&removals, 0)
	updated := nextUpdated(r, 0, base.IDs)
	from := 0 // the first row of the base that has not been merged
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

// nextUpdated reads the ID of the next entity that was added or changed, or noID at the end of the list. later has the
// baseline's entities that come after last.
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

// nextID reads the gap from last to the next ID. A gap of zero ends the list, and gives noID.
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
