package state

// A delta has, for each kind, a bit that says whether its table follows. A table has two lists in rising order of ID:
// the entities removed, and those added or changed. A delta in which no table follows has no bytes.
//
// A table is whole or partial. In a whole one, an entity that is not listed is as the baseline has it. In a partial one
// it waits, and the client keeps the newest sample that it has. Either way, what is listed is coded against the baseline.

// A listed entity is identified by how many of the baseline's entities lie between it and the one listed before. That
// count stays small however sparse the IDs in a view are. Zero is the commonest, and has the code 0; a count of n has
// the code n+1.
const (
	codeNext = 0
	codeByID = 1 // the gap to an entity's ID follows, or the zero that ends the list
)

const (
	gapOrderBits = 4
	// MaxGapOrder bounds [TableWriter.GapOrder].
	MaxGapOrder = 1<<gapOrderBits - 1
)

// A TableWriter packs the lists of one table. Call Begin, any number of Remove, BeginUpdates, any number of Known and
// New, and End. After Known or New, the caller writes the entity's record.
type TableWriter struct {
	*Writer
	Partial bool
	// GapOrder is the order of the code that identifies an entity. Only a partial table may have one above zero.
	GapOrder uint

	last ID
	// next is the place in the baseline after the entity listed last.
	next int
}

// Begin writes that the table follows, and how it is coded.
func (t *TableWriter) Begin(l *Layout, orders *Orders) {
	t.Bool(true)
	t.Bool(t.Partial)
	if t.Partial {
		t.Bits(uint64(t.GapOrder), gapOrderBits)
	}
	orders.write(t.Writer, l)
}

// Remove lists an entity that the client is to drop, if it has it.
func (t *TableWriter) Remove(id ID) {
	t.Uint(uint64(id - t.last))
	t.last = id
}

// BeginUpdates ends the list of those removed.
func (t *TableWriter) BeginUpdates() {
	t.Uint(0)
	t.last = 0
}

// Known lists an entity that has a place in the baseline. With rests, which a whole table ignores, its sample has no
// velocity. Its record follows as [Layout.WriteUpdate] packs it.
func (t *TableWriter) Known(id ID, place int, rests bool) {
	if place == t.next {
		t.golomb(codeNext, t.GapOrder)
	} else {
		t.golomb(uint64(place-t.next)+codeByID, t.GapOrder)
	}
	if t.Partial {
		t.Bool(rests)
	}
	t.last = id
	t.next = place + 1
}

// New lists an entity without reference to the baseline, in which next is the first place with a higher ID. Entered says
// that it has not just spawned. With a parcel of zero its record follows, as a delta against zeros. Otherwise it is in
// the parcel of that number, which only a partial table may name.
func (t *TableWriter) New(id ID, next int, entered bool, parcel uint64) {
	t.golomb(codeByID, t.GapOrder)
	t.Uint(uint64(id - t.last))
	t.Bool(entered)
	if t.Partial {
		t.golomb(parcel, 0)
	}
	t.last = id
	t.next = next
}

// End ends the table.
func (t *TableWriter) End() {
	t.golomb(codeByID, t.GapOrder)
	t.Uint(0)
}
