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
	// values has each row's velocity, and then the offset of its fade.
	values []float64
}

type heldRow struct {
	tick      clock.Tick
	fadeTicks uint64
	moving    bool
}

// sample returns a row, in the table's own memory.
func (t *Table) sample(row int, snapshotTick clock.Tick) (Sample, Fade) {
	n := t.Layout.nums
	held := t.held.rows[row]
	values := t.held.values[2*n*row:]
	s := Sample{Record: t.Row(row), Tick: held.tick, Velocity: values[:n], Moving: held.moving}
	if !t.held.partial {
		s.Tick = snapshotTick
	}
	return s, Fade{Offset: values[n : 2*n], Ticks: held.fadeTicks}
}

// appendSample adds a copy of a sample, with no fade, and returns the room for one.
func (t *Table) appendSample(id ID, s *Sample) Fade {
	n := t.Layout.nums
	t.append(id, s.Record)
	t.held.rows = append(t.held.rows, heldRow{tick: s.Tick, moving: s.Moving})
	t.held.anyMoving = t.held.anyMoving || s.Moving
	start := len(t.held.values)
	t.held.values = slices.Grow(t.held.values, 2*n)[:start+2*n]
	if s.Moving {
		copy(t.held.values[start:], s.Velocity)
	}
	return Fade{Offset: t.held.values[start+n:]}
}

// setFade completes the row that was added last.
func (t *Table) setFade(ticks uint64) { t.held.rows[len(t.held.rows)-1].fadeTicks = ticks }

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
			s, fade := from.sample(row, h.Tick)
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
