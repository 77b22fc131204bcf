package engine

import (
	"cmp"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
)

// baselines is what a session's client holds, or may come to hold.
type baselines struct {
	base      sent              // the newest that the client is known to hold; its frames are nil if there is none
	inFlight  order.Queue[sent] // newer ones, oldest first
	lapsed    sent              // the last one sent, while there is no other; it is no baseline, but says what was in sight
	spareRows []state.Selection
	crossings []crossing // since the baseline
	lastOld   state.ID   // the zone's newest entity when the client was last up to date
}

// A sent snapshot holds on to its frames.
type sent struct {
	id    clock.SnapshotID
	tick  clock.Tick
	at    clock.Instant
	sight state.Sight
	owned *state.Frame
}

// A crossing is an entity's passing into or out of the area of interest.
type crossing struct {
	entity   state.ID
	entered  bool
	snapshot clock.SnapshotID
}

// newestSent returns the last snapshot sent on this connection, or nil.
func (b *baselines) newestSent() *sent {
	if n := b.inFlight.Len(); n > 0 {
		return &b.inFlight.Items()[n-1]
	}
	if b.base.owned != nil {
		return &b.base
	}
	return nil
}

// lastSight returns what the client was last sent, on any connection.
func (b *baselines) lastSight() (sight state.Sight, ok bool) {
	last := cmp.Or(b.newestSent(), &b.lapsed)
	return last.sight, last.owned != nil
}

// hold copies what a session sees now, to be a baseline later.
func (s *session) hold(id clock.SnapshotID) sent {
	held := sent{id: id, tick: s.zone.tick, at: s.zone.now, owned: s.owned.Retain()}
	held.sight.Frame, s.lastOld = s.zone.frame.Retain(), s.zone.lastID
	if !s.limited {
		return held
	}
	if n := len(s.spareRows); n > 0 {
		held.sight.Rows, s.spareRows = s.spareRows[n-1], s.spareRows[:n-1]
	} else {
		held.sight.Rows = make(state.Selection, len(s.rows))
	}
	for kind, rows := range s.rows {
		held.sight.Rows[kind] = append(held.sight.Rows[kind][:0], rows...)
	}
	return held
}

func (b *baselines) release(old sent) {
	old.sight.Frame.Release()
	old.owned.Release()
	if old.sight.Rows != nil {
		b.spareRows = append(b.spareRows, old.sight.Rows)
	}
}

// remember adds a snapshot to those in flight, and gives up on ones that have waited too long for a receipt.
func (s *session) remember(id clock.SnapshotID) {
	for s.inFlight.Len() >= baselineWindow || s.inFlight.Len() > 0 && s.zone.now.Sub(s.inFlight.Items()[0].at) > baselineAge {
		s.release(s.inFlight.Pop())
	}
	s.inFlight.Push(s.hold(id))
	s.release(s.lapsed)
	s.lapsed = sent{}
}

// rebase makes the newest snapshot that the client has decoded the baseline.
func (s *session) rebase(at clock.Instant) {
	for s.inFlight.Len() > 0 && s.inFlight.Items()[0].id <= s.ledger.Decoded {
		next := s.inFlight.Pop()
		if next.id == s.ledger.Decoded {
			s.measure(at.Sub(next.at))
			next, s.base = s.base, next
		}
		s.release(next)
	}
	s.crossings = slices.DeleteFunc(s.crossings, func(c crossing) bool { return c.snapshot <= s.ledger.Decoded })
}

// cross notes what came into or went out of sight since the last snapshot. Of an entity's crossings only the newest
// counts.
func (s *session) cross(id clock.SnapshotID) {
	last, ok := s.lastSight()
	if !ok {
		return
	}
	older := len(s.crossings)
	s.sight().Crossings(last, s.lastOld, func(entity state.ID, entered bool) {
		c := crossing{entity: entity, entered: entered, snapshot: id}
		if i := slices.IndexFunc(s.crossings[:older], func(c crossing) bool { return c.entity == entity }); i >= 0 {
			s.crossings[i] = c
		} else if len(s.crossings) < maxCrossings {
			s.crossings = append(s.crossings, c)
		}
	})
}

// dropBaselines makes the next snapshot whole. The crossings stay, since the client's view goes on.
func (s *session) dropBaselines() {
	if last := s.newestSent(); last != nil {
		s.lapsed, *last = *last, s.lapsed
	}
	for s.inFlight.Len() > 0 {
		s.release(s.inFlight.Pop())
	}
	s.release(s.base)
	s.base = sent{}
	s.awaitingBootstrap, s.streamed, s.stillFrom, s.quietUntil = false, 0, 0, 0
}

// forgetSnapshots lets go of every frame of a session that will be sent no more.
func (s *session) forgetSnapshots() {
	s.dropBaselines()
	s.release(s.lapsed)
	s.lapsed, s.crossings = sent{}, nil
}
