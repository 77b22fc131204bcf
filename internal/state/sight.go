package state

import (
	"cmp"
	"slices"
)

// A Selection lists, for each kind, the rows of a frame that one viewer sees, in rising order. The nil Selection
// is every row.
type Selection [][]int32

// A Sight is the part of a frame that one viewer sees: its area of interest.
type Sight struct {
	Frame *Frame
	Rows  Selection
}

// Table returns one kind's part of the sight.
func (s Sight) Table(kind int) VisibleRows {
	t := &s.Frame.Tables[kind]
	if s.Rows == nil {
		return VisibleRows{Table: t, Visible: s.Frame.pool.everyRow(len(t.IDs))}
	}
	return VisibleRows{Table: t, Visible: s.Rows[kind]}
}

// VisibleRows is one kind's part of a Sight.
type VisibleRows struct {
	*Table
	Visible []int32
}

// Find returns the record of an entity that is in sight.
func (r VisibleRows) Find(id ID) (Record, bool) {
	i, ok := slices.BinarySearchFunc(r.Visible, id, func(row int32, id ID) int { return cmp.Compare(r.IDs[row], id) })
	if !ok {
		return Record{}, false
	}
	return r.Row(int(r.Visible[i])), true
}

// seek drops the rows that come before an entity, and reports whether the first that is left is that entity's.
func seek(visible []int32, ids []ID, id ID) (rest []int32, found bool) {
	for len(visible) > 0 && ids[visible[0]] < id {
		visible = visible[1:]
	}
	return visible, len(visible) > 0 && ids[visible[0]] == id
}

// eachChange calls f for each entity that is in only one of r and the earlier rows, by rising ID.
func (r VisibleRows) eachChange(earlier VisibleRows, f func(id ID, isNew bool)) {
	ids, oldIDs := r.IDs, earlier.IDs
	rows, oldRows := r.Visible, earlier.Visible
	i, j := 0, 0
	for i < len(rows) && j < len(oldRows) {
		id, oldID := ids[rows[i]], oldIDs[oldRows[j]]
		switch {
		case id == oldID:
			i++
			j++
		case id < oldID:
			f(id, true)
			i++
		default:
			f(oldID, false)
			j++
		}
	}
	for _, row := range rows[i:] {
		f(ids[row], true)
	}
	for _, row := range oldRows[j:] {
		f(oldIDs[row], false)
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
	byValue := s.Frame.private || earlier.Frame.private
	if s.Rows == nil && earlier.Rows == nil && !byValue {
		return s.Frame == earlier.Frame
	}
	for kind := range s.Frame.Tables {
		now, then := s.Table(kind), earlier.Table(kind)
		if len(now.Visible) != len(then.Visible) {
			return false
		}
		for i, row := range now.Visible {
			changed := now.changedIn[row] > earlier.Frame.serial
			if byValue {
				changed = !now.Row(int(row)).Equal(then.Row(int(then.Visible[i])))
			}
			if changed || now.IDs[row] != then.IDs[then.Visible[i]] {
				return false
			}
		}
	}
	return true
}

// Crossings calls f for each entity that entered or left the area of interest, as opposed to spawning or despawning. An
// entity with an ID above lastOld has spawned since the earlier sight.
func (s Sight) Crossings(earlier Sight, lastOld ID, f func(id ID, entered bool)) {
	// A private frame may be only the part of the world that was in sight.
	if s.Rows == nil && earlier.Rows == nil && !earlier.Frame.private {
		return
	}
	for kind := range s.Frame.Tables {
		now, then := s.Table(kind), earlier.Table(kind)
		now.eachChange(then, func(id ID, isNew bool) {
			crossed := id <= lastOld
			if !isNew {
				_, crossed = slices.BinarySearch(now.IDs, id)
			}
			if crossed {
				f(id, isNew)
			}
		})
	}
}

// Compact returns the sight in a private frame of its own, which the caller must release.
func (s Sight) Compact() Sight {
	f := s.Frame.pool.private()
	for kind := range f.Tables {
		from := s.Table(kind)
		f.Tables[kind].reserve(len(from.Visible))
		for _, row := range from.Visible {
			f.Tables[kind].append(from.IDs[row], from.Row(int(row)))
			f.Tables[kind].changedIn = append(f.Tables[kind].changedIn, 0)
			f.Tables[kind].steppedIn = append(f.Tables[kind].steppedIn, 0)
		}
	}
	return Sight{Frame: f}
}
