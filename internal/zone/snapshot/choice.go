package snapshot

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// removalBits is about what it takes to name an entity that is removed.
const removalBits = 8

// A choice decides which entities go into one snapshot.
type choice struct {
	// room is how many bits are left. The urgent entities go whether or not they fit.
	room int
	// lastOld is the newest entity that has not just spawned.
	lastOld state.ID
	parcels *parcels

	updates  *state.Writer
	kindBits []uint64
	tick     clock.Tick
	// largeBits is the size of an update past which it goes in a parcel.
	largeBits int
}

func (c *choice) choose(tr *tracker, sent *sentState, v *View) {
	c.updates.Reset()
	c.largeBits = max(8*wire.MaxDatagram, c.room)
	tr.ranker.begin(v)
	for _, t := range tr.tables {
		c.room -= removalBits * len(t.removed)
		serial := sent.frame(t).Serial()
		if t.urgent {
			c.takeUrgent(t, serial)
		} else {
			tr.ranker.rank(t, serial, c.tick)
		}
	}
	// The most urgent goes in any case, or one that is larger than the room would never.
	isFirst := true
	for _, candidate := range tr.ranker.sorted() {
		if c.room > 0 || isFirst {
			c.take(candidate.table, candidate.entry, isFirst)
			isFirst = isFirst && !candidate.entry.isListed
		} else {
			candidate.table.waiting++
		}
	}
	for _, t := range tr.tables {
		if !t.urgent {
			t.whole = t.whole && t.waiting == 0 && c.repeat(t)
		}
	}
}

func (c *choice) takeUrgent(t *table, serial uint64) {
	t.whole = true
	for _, e := range t.entries {
		if e.row >= 0 && (t.isStale(e, serial) || e.needsRepeat()) {
			c.take(t, e, true)
		}
	}
	t.whole = t.whole && t.waiting == 0
}

// take lists an entry if it fits, or if it must. One that is large is sent in a parcel, and listed once that has arrived.
func (c *choice) take(t *table, e *entry, must bool) {
	if e.parcel == nil && !e.isLarge {
		bits := t.pack(c.updates, e, c.tick)
		e.isLarge = bits > c.largeBits
		switch {
		case e.isLarge:
		case must || bits <= c.room:
			c.room -= bits
			t.list(e)
			return
		default:
			// Smaller ones may still fit, but packing them all to find out would cost more than it gains.
			c.room = min(c.room, 0)
		}
	}
	if e.isLarge && c.parcels.hasRoom() {
		e.isLarge = false
		e.parcel = c.parcels.add(t, t.record(e))
		c.kindBits[t.kind] += 8 * uint64(len(e.parcel.unsent))
	}
	if e.parcel != nil && c.parcels.hasArrived(e.parcel) && e.unsettled == 0 {
		// The entity may have changed since, so the table is not whole.
		t.whole = false
		t.list(e)
		return
	}
	t.waiting++
}

// repeat lists the entries whose last change is still in flight, which makes the table whole. If they do not all fit, it
// lists none.
func (c *choice) repeat(t *table) (fits bool) {
	room := c.room
	for _, e := range t.entries {
		if e.row >= 0 && !e.isListed && e.needsRepeat() {
			if room <= 0 || e.parcel != nil {
				return false
			}
			room -= t.pack(c.updates, e, c.tick)
		}
	}
	if room < 0 && room != c.room {
		return false
	}
	c.room = room
	for _, e := range t.entries {
		if e.row >= 0 && !e.isListed && e.needsRepeat() {
			t.list(e)
		}
	}
	return true
}

// isStale reports whether the client will draw an entry of the frame with a serial wrongly, unless it is sent.
func (t *table) isStale(e *entry, serial uint64) bool {
	if !e.isSent || e.moving || e.parcel != nil {
		return true
	}
	if serial != 0 && e.serial != 0 {
		changedIn, _ := t.rows.Changes(int(e.row))
		return changedIn > e.serial
	}
	if !e.sent.Equal(t.record(e)) {
		return true
	}
	e.serial = serial
	return false
}
