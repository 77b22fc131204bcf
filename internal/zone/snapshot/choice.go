package snapshot

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// removalBits is about what it takes to name an entity that is removed.
	removalBits = 8
	// maxInlineEdit is the size in bytes of the largest edit that is worth holding up the snapshots for.
	maxInlineEdit = 16 << 10
)

// A choice decides which entities go into one snapshot.
type choice struct {
	// bitsLeft is the room that is left. The urgent entities go whether or not they fit.
	bitsLeft int
	parcels  *parcels

	updates  *state.Writer
	kindBits []uint64
	tick     clock.Tick
	// largeBits is the size of an update past which it goes in a parcel.
	largeBits int
}

func (c *choice) choose(tr *tracker, v *View) {
	c.updates.Reset()
	c.largeBits = max(8*wire.MaxDatagram, c.bitsLeft)
	tr.ranker.begin(v)
	for i, t := range tr.tables {
		c.bitsLeft -= removalBits * len(t.removed)
		t.whole = true
		if t.urgent {
			c.takeUrgent(t)
		} else {
			tr.ranker.rank(t, i, c.tick)
			c.takeOwed(t)
		}
	}
	// Those that the client lacks have half of the room, so that neither loading nor play can hold up the other.
	missing, held := tr.ranker.sorted()
	reserved := max(c.bitsLeft, 0) / 2
	c.bitsLeft -= reserved
	missing = c.takeFirst(tr, missing, true)
	c.bitsLeft += reserved
	c.takeFirst(tr, held, true)
	c.takeFirst(tr, missing, false)
	for _, t := range tr.tables {
		t.whole = t.whole && t.waiting == 0 && (t.urgent || c.repeat(t))
	}
}

// takeFirst takes candidates until the room is used, and returns the rest. If it must take one, it does so whatever the
// room, since one that is larger than that would otherwise never go.
func (c *choice) takeFirst(tr *tracker, candidates []candidate, must bool) (rest []candidate) {
	for i, next := range candidates {
		if c.bitsLeft <= 0 && !must {
			return candidates[i:]
		}
		t := tr.tables[next.table]
		if !c.take(t, next.slot, must) {
			// Smaller ones may still fit, but packing them all to find out would cost more than it gains.
			return candidates[i:]
		}
		must = must && !t.isListed(&t.entries[next.slot])
	}
	return nil
}

func (c *choice) takeUrgent(t *table) {
	for _, slot := range t.byID {
		if e := &t.entries[slot]; e.row >= 0 && (t.isStale(slot) || e.needsRepeat()) {
			t.wait(e, c.tick)
			c.take(t, slot, true)
		}
	}
}

// takeOwed keeps a restart from taking the client back to older values, or losing it an entity.
func (c *choice) takeOwed(t *table) {
	for _, slot := range t.owed {
		if e := &t.entries[slot]; e.row >= 0 && t.isStale(slot) {
			c.take(t, slot, true)
		}
	}
}

// take lists an entry if it fits, or if it must. It reports false for want of room.
func (c *choice) take(t *table, slot int32, must bool) bool {
	e := &t.entries[slot]
	if t.isListed(e) {
		return true
	}
	if e.parcel != nil || e.isLarge {
		c.takeLarge(t, e)
		return true
	}
	bits := t.pack(c.updates, slot, c.tick)
	isLarge := bits > c.largeBits
	switch {
	case isLarge && !staysInline(t, e, bits):
		e.isLarge = true
		c.takeLarge(t, e)
	case must || isLarge || bits <= c.bitsLeft:
		c.bitsLeft -= bits
		t.listWaiting(e, c.tick)
	default:
		return false
	}
	return true
}

// takeLarge gives an entry a parcel once there is room for one, and lists it once that has arrived.
func (c *choice) takeLarge(t *table, e *entry) {
	if e.isLarge && c.parcels.hasRoom() {
		e.isLarge = false
		e.parcel = c.parcels.add(t, t.record(e))
		c.kindBits[t.kind] += 8 * uint64(len(e.parcel.packed))
	}
	if e.parcel != nil && c.parcels.hasArrived(e.parcel) && e.unsettled == 0 {
		// The entity may have changed since, so the table is not whole.
		t.whole = false
		t.listWaiting(e, c.tick)
	}
}

// staysInline reports whether a large update is better in the snapshot than in a parcel, which has the whole record.
func staysInline(t *table, e *entry, bits int) bool {
	whole := 0
	for _, blob := range t.record(e).Blobs {
		whole += len(blob)
	}
	return e.held.exists && (t.predicted || bits/8 <= min(maxInlineEdit, whole/2))
}

// repeat lists the entries whose last change is still in flight, which makes the table whole. If they do not all fit, it
// lists none.
func (c *choice) repeat(t *table) (fits bool) {
	isDue := func(e *entry) bool { return e.row >= 0 && !t.isListed(e) && e.needsRepeat() }
	room := c.bitsLeft
	for _, slot := range t.byID {
		if e := &t.entries[slot]; isDue(e) {
			if room <= 0 || e.parcel != nil {
				return false
			}
			room -= t.pack(c.updates, slot, c.tick)
			if room < 0 {
				return false
			}
		}
	}
	c.bitsLeft = room
	for _, slot := range t.byID {
		if e := &t.entries[slot]; isDue(e) {
			t.list(e)
		}
	}
	return true
}
