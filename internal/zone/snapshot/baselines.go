package snapshot

import (
	"cmp"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// baselineAge bounds, with [protocol.BaselineWindow], the snapshots that wait for a receipt to become the baseline.
	baselineAge = 2 * time.Second
	// maxCrossings bounds the entities that a snapshot names as having entered or left. The rest read as spawned or
	// despawned.
	maxCrossings = 4096
)

// baselines is the state that a client holds, or may come to hold.
type baselines struct {
	base     sentState              // the newest that the client is known to hold
	inFlight order.Queue[sentState] // newer ones, oldest first
	// lapsed is the last one sent, while there is no other. It is no baseline, but says what the client has in view.
	lapsed    sentState
	spareRows []state.Selection

	crossings []crossing // since the baseline
	// newestEntity was the zone's when the client was last up to date. A newer one has spawned, and not entered.
	newestEntity state.ID
}

// A sentState is the state of one snapshot, whose frames it retains. The zero value is none.
type sentState struct {
	id    clock.SnapshotID
	tick  clock.Tick
	at    clock.Instant
	sight state.Sight
	owned *state.Frame
}

func (s *sentState) exists() bool { return s.owned != nil }

func (s *sentState) release() {
	s.sight.Frame.Release()
	s.owned.Release()
}

// A crossing is an entity's passing into or out of the area of interest.
type crossing struct {
	entity   state.ID
	entered  bool
	snapshot clock.SnapshotID
}

// acknowledged returns the baseline, or nil.
func (b *baselines) acknowledged() *sentState {
	if b.base.exists() {
		return &b.base
	}
	return nil
}

// newestSent returns the last snapshot sent on this connection, or nil.
func (b *baselines) newestSent() *sentState {
	if n := b.inFlight.Len(); n > 0 {
		return &b.inFlight.Items()[n-1]
	}
	return b.acknowledged()
}

func (b *baselines) lastSight() (sight state.Sight, ok bool) {
	last := cmp.Or(b.newestSent(), &b.lapsed)
	return last.sight, last.exists()
}

// retain copies a view, to be a baseline later.
func (b *baselines) retain(id clock.SnapshotID, m *Moment, v View) sentState {
	b.newestEntity = v.NewestEntity
	kept := sentState{id: id, tick: m.Tick, at: m.Now, owned: v.Owned.Retain()}
	kept.sight.Frame = v.Sight.Frame.Retain()
	if v.Sight.Rows == nil {
		return kept
	}
	if n := len(b.spareRows); n > 0 {
		kept.sight.Rows = b.spareRows[n-1]
		b.spareRows = b.spareRows[:n-1]
	} else {
		kept.sight.Rows = make(state.Selection, len(v.Sight.Rows))
	}
	for kind, rows := range v.Sight.Rows {
		kept.sight.Rows[kind] = append(kept.sight.Rows[kind][:0], rows...)
	}
	return kept
}

func (b *baselines) recycle(old sentState) {
	old.release()
	if old.sight.Rows != nil {
		b.spareRows = append(b.spareRows, old.sight.Rows)
	}
}

// start makes the bootstrap the baseline. It needs no receipt for that, since it takes the reliable channel.
func (b *baselines) start(m *Moment, v View) { b.base = b.retain(0, m, v) }

// add notes a snapshot that is in flight, and gives up on those that have waited too long for a receipt.
func (b *baselines) add(id clock.SnapshotID, m *Moment, v View) {
	for b.inFlight.Len() >= protocol.BaselineWindow || b.inFlight.Len() > 0 && m.Now.Sub(b.inFlight.Items()[0].at) > baselineAge {
		b.recycle(b.inFlight.Pop())
	}
	b.inFlight.Push(b.retain(id, m, v))
	b.recycle(b.lapsed)
	b.lapsed = sentState{}
}

// acknowledge makes the newest snapshot that the client has decoded the baseline, and returns when it was sent. It is
// not ok if that snapshot is no longer in flight.
func (b *baselines) acknowledge(decoded clock.SnapshotID) (sentAt clock.Instant, ok bool) {
	for b.inFlight.Len() > 0 && b.inFlight.Items()[0].id < decoded {
		b.recycle(b.inFlight.Pop())
	}
	b.crossings = slices.DeleteFunc(b.crossings, func(c crossing) bool { return c.snapshot <= decoded })
	if b.inFlight.Len() == 0 || b.inFlight.Items()[0].id != decoded {
		return 0, false
	}
	b.recycle(b.base)
	b.base = b.inFlight.Pop()
	return b.base.at, true
}

// noteCrossings notes what came into or went out of sight since the last snapshot. Of an entity's crossings only the
// newest counts.
func (b *baselines) noteCrossings(id clock.SnapshotID, v View) {
	last, ok := b.lastSight()
	if !ok {
		return
	}
	older := len(b.crossings)
	v.Sight.Crossings(last, b.newestEntity, func(entity state.ID, entered bool) {
		c := crossing{entity: entity, entered: entered, snapshot: id}
		i := slices.IndexFunc(b.crossings[:older], func(c crossing) bool { return c.entity == entity })
		if i >= 0 {
			b.crossings[i] = c
		} else if len(b.crossings) < maxCrossings {
			b.crossings = append(b.crossings, c)
		}
	})
}

func writeCrossings(snapshot *wire.Snapshot, crossings []crossing) {
	for _, c := range crossings {
		if c.entered {
			snapshot.Entered = append(snapshot.Entered, uint64(c.entity))
		} else {
			snapshot.Left = append(snapshot.Left, uint64(c.entity))
		}
	}
}

// drop leaves no baseline. The crossings and the last sight stay, since the client's view goes on.
func (b *baselines) drop() {
	if last := b.newestSent(); last != nil {
		b.lapsed, *last = *last, b.lapsed
	}
	for b.inFlight.Len() > 0 {
		b.recycle(b.inFlight.Pop())
	}
	b.recycle(b.base)
	b.base = sentState{}
}

// forget lets go of what drop has left.
func (b *baselines) forget() {
	b.recycle(b.lapsed)
	b.lapsed = sentState{}
	b.crossings = nil
}
