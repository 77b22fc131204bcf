package state

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
)

// Held is the samples that a client holds after the snapshot of a tick.
type Held struct {
	Frame *Frame
	Tick  clock.Tick
}

// heldColumns are what makes a decoded table's rows samples.
type heldColumns struct {
	// partial says that the rows have ticks of their own. In a whole table each has the snapshot's.
	partial   bool
	anyMoving bool
	rows      []heldRow
	// velocities has each row's, and offsets those of its fade. Only a partial table has fades.
	velocities, offsets []float64
}

type heldRow struct {
	tick      clock.Tick
	fadeTicks uint64
	moving    bool
}

// loadSample points dst at a row, in the table's own memory.
func (t *Table) loadSample(dst *Sample, row int, snapshotTick clock.Tick) {
	n := t.Layout.nums
	held := &t.held.rows[row]
	t.Load(&dst.Record, row)
	dst.Velocity = t.held.velocities[n*row:][:n]
	dst.Moving = held.moving
	dst.Tick = snapshotTick
	if t.held.partial {
		dst.Tick = held.tick
	}
}

// fade returns that of a partial table's row, in the table's own memory.
func (t *Table) fade(row int) Fade {
	n := t.Layout.nums
	return Fade{Offset: t.held.offsets[n*row:][:n], Ticks: t.held.rows[row].fadeTicks}
}

// setSample copies a sample into a row.
func (t *Table) setSample(row int, s *Sample) {
	t.Row(row).Set(s.Record)
	t.held.rows[row].tick = s.Tick
	t.held.rows[row].moving = s.Moving
	if s.Moving {
		t.held.anyMoving = true
		copy(t.held.velocities[t.Layout.nums*row:], s.Velocity)
	}
}

// growHeld gives the rows that were added last their columns, at rest and with no fade.
func (t *Table) growHeld() {
	h := &t.held
	old := len(h.rows)
	h.rows = slices.Grow(h.rows, len(t.IDs)-old)[:len(t.IDs)]
	clear(h.rows[old:])
	h.velocities = slices.Grow(h.velocities, len(t.nums)-len(h.velocities))[:len(t.nums)]
	if h.partial {
		h.offsets = slices.Grow(h.offsets, len(t.nums)-len(h.offsets))[:len(t.nums)]
	}
}

// appendSample adds a copy of a sample, with no fade.
func (t *Table) appendSample(id ID, s *Sample) {
	t.append(id, s.Record)
	t.growHeld()
	t.setSample(len(t.IDs)-1, s)
}

// carry adds a run of an old table's rows, which a snapshot has not listed. In a whole table that says that they are at
// rest. In a partial one they go on as they were.
func (t *Table) carry(old *Table, from, to int, oldTick clock.Tick) {
	first := len(t.IDs)
	t.appendRows(old, from, to)
	t.growHeld()
	if !t.held.partial {
		return
	}
	n := t.Layout.nums
	rows := t.held.rows[first:]
	copy(rows, old.held.rows[from:to])
	copy(t.held.velocities[n*first:], old.held.velocities[n*from:n*to])
	if old.held.partial {
		copy(t.held.offsets[n*first:], old.held.offsets[n*from:n*to])
		return
	}
	for i := range rows {
		rows[i].tick = oldTick
	}
}

// isSettled reports whether a snapshot that lists nothing would leave the frame just as it is.
func (f *Frame) isSettled() bool {
	return !slices.ContainsFunc(f.Tables, func(t Table) bool { return t.held.partial || t.held.anyMoving })
}

// Show returns the entities as they are drawn at the snapshot's tick. The caller must release the frame.
func (h Held) Show() *Frame {
	if !slices.ContainsFunc(h.Frame.Tables, func(t Table) bool { return t.held.partial }) {
		return h.Frame.Retain()
	}
	shown := h.Frame.pool.Get()
	for kind := range shown.Tables {
		from := &h.Frame.Tables[kind]
		table := &shown.Tables[kind]
		table.Set(from)
		for row := 0; from.held.partial && row < len(from.IDs); row++ {
			var s Sample
			from.loadSample(&s, row, h.Tick)
			fade := from.fade(row)
			from.Layout.Show(table.Row(row), &s, &fade, h.Tick)
		}
	}
	return shown
}

// Age returns for how many ticks an entity has been waiting for its next sample. That is zero for one at rest, since the
// server sends none for it.
func (h Held) Age(kind int, id ID) (ticks uint64, ok bool) {
	t := &h.Frame.Tables[kind]
	row, ok := slices.BinarySearch(t.IDs, id)
	if !ok || !t.held.partial || !t.held.rows[row].moving {
		return 0, ok
	}
	return uint64(h.Tick - t.held.rows[row].tick), true
}

// MeanAge returns the mean Age, in ticks, of the entities that wait.
func (h Held) MeanAge() float64 {
	var sum, count float64
	for kind := range h.Frame.Tables {
		held := &h.Frame.Tables[kind].held
		for i := 0; held.partial && i < len(held.rows); i++ {
			if row := held.rows[i]; row.moving && row.tick < h.Tick {
				sum += float64(h.Tick - row.tick)
				count++
			}
		}
	}
	return sum / max(count, 1)
}
