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
	t := &s.Frame.Tables[kind]
	if s.Rows == nil {
		return rows{Table: t, picked: s.Frame.pool.everyRow(len(t.IDs))}
	}
	return rows{Table: t, picked: s.Rows[kind]}
}

// rows is one kind's part of a Sight.
type rows struct {
	*Table
	picked []int32
}

// seek drops the rows that come before an entity, and reports whether the first that is left is that entity's.
func seek(picked []int32, ids []ID, id ID) (rest []int32, found bool) {
	for len(picked) > 0 && ids[picked[0]] < id {
		picked = picked[1:]
	}
	return picked, len(picked) > 0 && ids[picked[0]] == id
}

// eachMissing calls f for each of r's entities that others lacks.
func (r rows) eachMissing(others rows, f func(ID)) {
	ids, otherIDs, rest := r.IDs, others.IDs, others.picked
	for _, row := range r.picked {
		var found bool
		rest, found = seek(rest, otherIDs, ids[row])
		if found {
			rest = rest[1:]
		} else {
			f(ids[row])
		}
	}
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
		if len(now.picked) != len(then.picked) {
			return false
		}
		for i, row := range now.picked {
			if now.changed[row] > earlier.Frame.serial || now.IDs[row] != then.IDs[then.picked[i]] {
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
		now.eachMissing(then, func(id ID) {
			if id <= lastOld {
				f(id, true)
			}
		})
		then.eachMissing(now, func(id ID) {
			if _, lives := slices.BinarySearch(now.IDs, id); lives {
				f(id, false)
			}
		})
	}
}
