package snapshot

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A tracker follows, entity by entity, what one client holds. A stream has one only while the client cannot be sent
// all of its view, since without one every client of a baseline can be sent the same bytes.
//
// It knows which snapshots the client has decoded, and works out the same samples from them. So it can code each update
// against that entity's own last sample, send it only once, and tell how wrongly the client is drawing the rest.
type tracker struct {
	tables []*table // those of the viewed kinds, and then of the owned
	ranker ranker
	fade   state.Fade // scratch
	// lastSerial is that of the frame of the last snapshot.
	lastSerial uint64
	// lastPartial is the newest snapshot that was not whole, and lastPartialAt its time.
	lastPartial   clock.SnapshotID
	lastPartialAt clock.Instant
}

// rowsOf returns a snapshot's view of a table's entities.
func (s *sentState) rowsOf(t *table) state.VisibleRows {
	if t.owned {
		return state.Sight{Frame: s.owned}.Table(t.kind)
	}
	return s.sight.Table(t.kind)
}

func (s *sentState) frame(t *table) *state.Frame {
	if t.owned {
		return s.owned
	}
	return s.sight.Frame
}

// newTracker starts from the baseline and the snapshots in flight, which were all whole.
func newTracker(v *View, o *Options, b *baselines) *tracker {
	tr := new(tracker)
	for kind := range v.Sight.Frame.Tables {
		t := newTable(v.Sight.Frame.Tables[kind].Layout, kind)
		t.predicted = o.Member[kind]
		t.urgent = o.Member[kind] || o.Shared[kind]
		tr.tables = append(tr.tables, t)
	}
	for kind := range v.Owned.Tables {
		t := newTable(v.Owned.Tables[kind].Layout, kind)
		t.owned = true
		t.predicted = true
		t.urgent = true
		tr.tables = append(tr.tables, t)
	}
	if b.base != nil {
		tr.absorb(b.base)
		tr.cover(true, 0)
	}
	for _, sent := range b.inFlight.Items() {
		tr.absorb(sent)
	}
	return tr
}

func (tr *tracker) absorb(sent *sentState) {
	for _, t := range tr.tables {
		t.absorb(sent)
	}
	tr.lastSerial = sent.sight.Frame.Serial()
}

// cover notes whether the client has decoded the oldest snapshot in flight.
func (tr *tracker) cover(decoded bool, keepFrom clock.Tick) {
	for _, t := range tr.tables {
		t.logs.cover(decoded, keepFrom)
	}
}

// oweInFlight notes every entity that a snapshot in flight has a sample of.
func (tr *tracker) oweInFlight() {
	for _, t := range tr.tables {
		t.settle()
		for _, slot := range t.byID {
			if t.entries[slot].inFlight > 0 {
				t.owed = append(t.owed, slot)
			}
		}
	}
}

// oweAllOf notes every entity of a whole snapshot that was given up on before there was a tracker.
func (tr *tracker) oweAllOf(sent *sentState, lastOld state.ID) {
	for _, t := range tr.tables {
		t.follow(sent, lastOld)
		t.owed = slices.Clone(t.byID)
	}
}

// An outcome is what a snapshot has left out.
type outcome struct {
	// inView counts the viewed entities and then the owned, and deferred the viewed ones that wait.
	inView, deferred int
	// waited is for how many ticks those have, in all.
	waited uint64
}

// write chooses what a snapshot has room for, and packs it. It sets whether the snapshot is whole. The entities
// after lastOld have just spawned.
func (tr *tracker) write(p *Packer, sent *sentState, v *View, lastOld state.ID, c choice) (viewed, owned []byte, left outcome) {
	for _, t := range tr.tables {
		t.follow(sent, lastOld)
		t.orders.Adapt()
	}
	c.updates = &p.updates
	c.kindBits = p.kindBits
	c.tick = sent.tick
	c.choose(tr, v)

	sent.whole = true
	p.viewedBits.Reset()
	p.ownedBits.Reset()
	for _, t := range tr.tables {
		w := &p.viewedBits
		restsSince := tr.lastSerial
		if t.owned {
			w = &p.ownedBits
			restsSince = 0
		}
		before := w.Len()
		t.write(w, &p.updates, sent, restsSince)
		p.kindBits[t.kind] += uint64(w.Len() - before - 1)
		sent.whole = sent.whole && t.whole
		left.inView += len(t.rows.Visible)
		if !t.owned {
			left.deferred += t.waiting
			left.waited += t.waited
		}
		t.rows = state.VisibleRows{}
		t.owed = nil
	}
	tr.lastSerial = sent.sight.Frame.Serial()
	if !sent.whole {
		tr.lastPartial = sent.id
		tr.lastPartialAt = sent.at
	}
	return p.viewedBits.Bytes(), p.ownedBits.Bytes(), left
}

// longestWait returns for how many ticks the entity that has been deferred longest had waited by a tick.
func (tr *tracker) longestWait(tick clock.Tick) (ticks uint64) {
	for _, t := range tr.tables {
		for i := 0; !t.owned && i < len(t.byID); i++ {
			ticks = max(ticks, t.entries[t.byID[i]].waited(tick))
		}
	}
	return ticks
}
