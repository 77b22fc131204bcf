package state

import (
	"slices"
	"unsafe"
)

// MaxEntities is the most that one kind holds in one zone.
const MaxEntities = 1 << 20

// A Table holds the records of one kind, in rising order of ID.
type Table struct {
	Layout *Layout
	IDs    []ID
	nums   []float64
	blobs  []string
	// changedIn is, for each row of a captured table, the serial of the frame in which it last differed.
	// steppedIn is the same for the fields that are no floats.
	changedIn, steppedIn []uint64
	// held is set in a table that a client has decoded.
	held heldColumns
}

// Row returns a record, which shares the table's memory.
func (t *Table) Row(i int) Record {
	nums, blobs := t.Layout.nums, t.Layout.blobs
	return Record{Nums: t.nums[i*nums:][:nums], Blobs: t.blobs[i*blobs:][:blobs]}
}

// Load is Row for the busiest loops. The compiler copies a returned Record through memory, which stalls the processor.
func (t *Table) Load(dst *Record, i int) {
	nums, blobs := t.Layout.nums, t.Layout.blobs
	dst.Nums = t.nums[i*nums:][:nums]
	dst.Blobs = t.blobs[i*blobs:][:blobs]
}

// Find returns the record of an entity.
func (t *Table) Find(id ID) (Record, bool) {
	if i, ok := slices.BinarySearch(t.IDs, id); ok {
		return t.Row(i), true
	}
	return Record{}, false
}

// Seek advances *cursor to an entity and returns its record. Successive calls must ask for rising IDs.
func (t *Table) Seek(cursor *int, id ID) (Record, bool) {
	if *cursor < len(t.IDs) && t.IDs[*cursor] < id {
		*cursor++
	}
	// The next row is the usual answer. A longer way is searched, so that a few entities of a large table cost little.
	if *cursor < len(t.IDs) && t.IDs[*cursor] < id {
		skip, _ := slices.BinarySearch(t.IDs[*cursor:], id)
		*cursor += skip
	}
	if *cursor < len(t.IDs) && t.IDs[*cursor] == id {
		return t.Row(*cursor), true
	}
	return Record{}, false
}

// Position returns the axes of a row, which the layout must have.
func (t *Table) Position(row int) (x, y float64) {
	l := t.Layout
	return t.nums[row*l.nums+l.axes[0]], t.nums[row*l.nums+l.axes[1]]
}

// Positions are the axes of a table's rows, for a loop that reads many.
type Positions struct {
	xs, ys []float64
	stride int
}

// Positions returns those of a table that has axes and rows.
func (t *Table) Positions() Positions {
	return Positions{xs: t.nums[t.Layout.axes[0]:], ys: t.nums[t.Layout.axes[1]:], stride: t.Layout.nums}
}

// At returns a row's.
func (p *Positions) At(row int32) (x, y float64) {
	i := int(row) * p.stride
	return p.xs[i], p.ys[i]
}

// Changes returns the serials of the frames in which a row of a captured table last differed, and last differed in a field
// that is no float. They mean nothing in a frame whose own serial is zero.
func (t *Table) Changes(row int) (changedIn, steppedIn uint64) {
	return t.changedIn[row], t.steppedIn[row]
}

// Set makes t a copy of o.
func (t *Table) Set(o *Table) {
	t.clear()
	t.appendRows(o, 0, len(o.IDs))
}

func (t *Table) clear() {
	clear(t.blobs)
	t.IDs = t.IDs[:0]
	t.nums = t.nums[:0]
	t.blobs = t.blobs[:0]
	t.changedIn = t.changedIn[:0]
	t.steppedIn = t.steppedIn[:0]
	t.held = heldColumns{rows: t.held.rows[:0], velocities: t.held.velocities[:0], offsets: t.held.offsets[:0]}
}

// reserve gives an empty table room for some rows, so that filling it does not allocate again and again.
func (t *Table) reserve(rows int) {
	if rows > cap(t.IDs) {
		rows += rows / 16
		t.IDs = make([]ID, 0, rows)
		t.changedIn = make([]uint64, 0, rows)
		t.steppedIn = make([]uint64, 0, rows)
		t.nums = make([]float64, 0, rows*t.Layout.nums)
		t.blobs = make([]string, 0, rows*t.Layout.blobs)
	}
}

func (t *Table) append(id ID, r Record) Record {
	t.IDs = append(t.IDs, id)
	t.nums = append(t.nums, r.Nums...)
	t.blobs = append(t.blobs, r.Blobs...)
	return t.Row(len(t.IDs) - 1)
}

func (t *Table) appendRows(o *Table, from, to int) {
	t.IDs = append(t.IDs, o.IDs[from:to]...)
	t.nums = append(t.nums, o.nums[from*t.Layout.nums:to*t.Layout.nums]...)
	t.blobs = append(t.blobs, o.blobs[from*t.Layout.blobs:to*t.Layout.blobs]...)
}

// A Frame is the state of every entity at one tick, as a table for each kind. Once built it does not change. It is
// reference counted, and goes back to its pool when the last reference is released.
type Frame struct {
	Tables []Table
	serial uint64 // rises with each frame that the pool hands out
	// private says that the frame holds one viewer's part of the world, and is in no series. So its rows are compared
	// by value, and it goes back to no pool.
	private bool
	refs    int
	pool    *Pool
}

// Retain adds a reference and returns f. It does nothing to a nil frame.
func (f *Frame) Retain() *Frame {
	if f != nil {
		f.refs++
	}
	return f
}

// Len returns the number of rows in all the tables.
func (f *Frame) Len() (n int) {
	for i := range f.Tables {
		n += len(f.Tables[i].IDs)
	}
	return n
}

// Serial rises with each frame of a series. It is zero for a private frame.
func (f *Frame) Serial() uint64 { return f.serial }

// Empty returns the frame with no entities that f's pool has.
func (f *Frame) Empty() *Frame { return f.pool.empty }

// Release drops a reference. It does nothing to a nil frame.
func (f *Frame) Release() {
	if f == nil {
		return
	}
	f.refs--
	if f.refs == 0 && !f.private && len(f.pool.free) < f.pool.maxFree {
		f.pool.free = append(f.pool.free, f)
	}
}

// A Pool recycles the frames of one set of layouts, so that a steady tick allocates none.
type Pool struct {
	layouts []*Layout
	free    []*Frame
	maxFree int
	serial  uint64
	empty   *Frame
	rows    []int32 // 0, 1, 2 and so on
}

// NewPool returns a pool that keeps at most maxFree unused frames.
func NewPool(layouts []*Layout, maxFree int) *Pool {
	p := &Pool{layouts: layouts, maxFree: maxFree}
	p.empty = p.Get()
	return p
}

// Empty returns the frame with no entities, which is older than any other. The pool holds it for ever.
func (p *Pool) Empty() *Frame { return p.empty }

// Get returns an empty frame with one reference.
func (p *Pool) Get() *Frame {
	var f *Frame
	if n := len(p.free); n > 0 {
		f = p.free[n-1]
		p.free = p.free[:n-1]
	} else {
		f = &Frame{Tables: make([]Table, len(p.layouts)), pool: p}
	}
	for i := range f.Tables {
		f.Tables[i].Layout = p.layouts[i]
		f.Tables[i].clear()
	}
	f.serial = p.serial
	f.refs = 1
	p.serial++
	return f
}

// private returns an empty frame that is only as large as what is put in it.
func (p *Pool) private() *Frame {
	f := &Frame{Tables: make([]Table, len(p.layouts)), pool: p, private: true, refs: 1}
	for i := range f.Tables {
		f.Tables[i].Layout = p.layouts[i]
	}
	return f
}

// everyRow returns the row numbers from 0 to n-1, in memory that all callers share.
func (p *Pool) everyRow(n int) []int32 {
	for len(p.rows) < n {
		p.rows = append(p.rows, int32(len(p.rows)))
	}
	return p.rows[:n]
}

// A Builder captures live entities into a frame, noting which differ from the frame before.
type Builder struct {
	frame, last  *Frame
	kind, cursor int
	differs      bool
	scratch      Writer
}

// Begin starts the frame that follows last.
func (b *Builder) Begin(last *Frame) {
	b.frame = last.pool.Get()
	b.last = last
	b.kind = 0
	b.cursor = 0
	b.differs = false
	b.scratch.blobWork().copies.nextFrame()
	for i := range last.Tables {
		b.frame.Tables[i].reserve(len(last.Tables[i].IDs))
	}
}

// BeginPrivate starts a frame of only some entities, for one viewer between two ticks. Last is the newest frame of the
// series, which supplies any field that cannot travel.
func (b *Builder) BeginPrivate(last *Frame) {
	b.frame = last.pool.private()
	b.last = last
	b.kind = 0
	b.cursor = 0
	b.differs = true
}

// Add captures the struct at p. Calls come in rising order of kind, and of ID within a kind. An error names a field
// that kept its last value; the entity is added all the same.
func (b *Builder) Add(kind int, id ID, p unsafe.Pointer, marks ...uint64) error {
	if kind != b.kind {
		b.kind = kind
		b.cursor = 0
	}
	t, before := &b.frame.Tables[kind], &b.last.Tables[kind]
	last, existed := before.Seek(&b.cursor, id)
	if !existed {
		last = t.Layout.zero
	}
	row := t.append(id, t.Layout.zero)
	err := t.Layout.Capture(row, p, last, &b.scratch)
	for i, mark := range marks {
		t.Layout.SetMark(row, i, mark)
	}
	changedIn := b.frame.serial
	steppedIn := b.frame.serial
	switch {
	case existed && row.Equal(last):
		changedIn, steppedIn = before.Changes(b.cursor)
	case existed && !t.Layout.differsInDiscrete(&row, &last):
		steppedIn = before.steppedIn[b.cursor]
		b.differs = true
	default:
		b.differs = true
	}
	t.changedIn = append(t.changedIn, changedIn)
	t.steppedIn = append(t.steppedIn, steppedIn)
	return err
}

// End returns the frame, which the caller must release. If nothing differs it is the last frame itself, so equal
// pointers mean an unchanged world.
func (b *Builder) End() *Frame {
	for i := range b.frame.Tables {
		b.differs = b.differs || len(b.frame.Tables[i].IDs) != len(b.last.Tables[i].IDs)
	}
	if b.differs {
		return b.frame
	}
	b.frame.Release()
	return b.last.Retain()
}
