package snapshot

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// This file gives a snapshot its entities: all of them in the bytes that many clients share if those fit, and otherwise
// the tracker's choice.

// trackAfterRewind is how much longer than the longest rewind a tracker stays after its last partial snapshot.
const trackAfterRewind = time.Second

// writeEntities gives a snapshot as much of a view as fits in some bytes, and notes it as in flight.
func (s *Stream) writeEntities(p *Packer, m *Moment, v *View, snapshot *wire.Snapshot, r room) *sentState {
	b := &s.baselines
	sent := b.retain(snapshot.SnapshotID, snapshot.Anchor.ServerTickID, m.Now, v)
	if s.tracker != nil && s.canShareAgain(p, m) {
		s.tracker = nil
	}
	s.outcome = outcome{}
	if s.tracker == nil {
		p.writeWhole(snapshot, sent, b.base)
		sent.whole = len(snapshot.Entities)+len(snapshot.Owned) <= r.whole
	}
	if sent.whole {
		p.countWhole()
	} else {
		s.writeChoice(p, v, snapshot, sent, r.chosen)
	}
	if b.base != nil {
		snapshot.BaselineAge = uint64(sent.id - b.base.id)
	}
	snapshot.Restart = s.restarts && b.base != nil && !sent.whole
	s.crossings.newestEntity = v.NewestEntity
	b.add(sent)
	return sent
}

func (s *Stream) writeChoice(p *Packer, v *View, snapshot *wire.Snapshot, sent *sentState, bytes int) {
	if s.tracker == nil {
		if !s.baselines.knowsAll() {
			s.restart()
		}
		s.tracker = newTracker(v, &p.options, &s.baselines)
		if s.restarts && s.baselines.base != nil {
			s.tracker.oweAllOf(s.baselines.last, s.crossings.newestEntity)
		}
		s.tracker.lastPartialAt = sent.at
	}
	lastOld := s.crossings.newestEntity
	if s.baselines.base == nil {
		lastOld = v.NewestEntity
	}
	c := choice{bitsLeft: 8 * bytes, parcels: &s.parcels}
	snapshot.Entities, snapshot.Owned, s.outcome = s.tracker.write(p, sent, v, lastOld, c)
	if !sent.whole {
		snapshot.InView = uint32(s.outcome.inView)
		snapshot.Deferred = uint32(s.outcome.deferred)
		p.stats.PartialSnapshots++
		p.stats.DeferredEntities += uint64(s.outcome.deferred)
		p.stats.DeferredTicks += s.outcome.waited
	}
}

// canShareAgain reports whether the frames alone say what the client holds, and what it may claim to have drawn.
func (s *Stream) canShareAgain(p *Packer, m *Moment) bool {
	base := s.baselines.base
	return base != nil && base.before != nil && base.before.id > s.tracker.lastPartial && base.isPlain() &&
		m.Now.Sub(s.tracker.lastPartialAt) > p.options.MaxRewind+trackAfterRewind
}

// restart gives up on the snapshots in flight. The next one takes the reliable channel, and has the client go on from
// the baseline, so it does not matter which of them the client has decoded.
func (s *Stream) restart() {
	if s.tracker != nil {
		s.tracker.oweInFlight()
	}
	for s.baselines.inFlight.Len() > 0 {
		s.settleOldest(false, 0)
		s.baselines.forgetOldest()
	}
	s.restarts = true
}

// forgetOverdue gives up on the snapshots that have waited too long for a receipt.
func (s *Stream) forgetOverdue(now clock.Instant) {
	for s.baselines.isOverdue(now) {
		if s.tracker != nil {
			s.restart()
		} else {
			s.baselines.forgetOldest()
		}
	}
}

func (s *Stream) settleOldest(decoded bool, keepFrom clock.Tick) {
	if s.tracker != nil {
		s.tracker.cover(decoded, keepFrom)
	}
}

// forgetState is for a client that holds nothing.
func (s *Stream) forgetState() {
	s.restart()
	s.tracker = nil
	s.parcels = parcels{}
	s.baselines.dropBase()
}

// Show sets dst to an entity as the client drew it at a tick, and reports whether that differs from the tick's frame
// because the entity was waiting.
func (s *Stream) Show(dst state.Record, kind int, id state.ID, tick clock.Tick) bool {
	return s.tracker != nil && s.tracker.tables[kind].show(dst, id, tick, &s.tracker.fade)
}

// WasPartial reports whether the snapshot of a tick that the client was lately shown left any entity waiting.
func (s *Stream) WasPartial(tick clock.Tick) bool {
	shown, ok := s.shown.find(tick)
	return ok && shown.partial
}

// A Reading says how much of its view a client is getting.
type Reading struct {
	// LinkRate is the estimate of what its link carries, in bytes a second, and SentRate what it is being sent.
	LinkRate, SentRate int
	// Deferred entities were left out of the last snapshot, and LongestWait is for how many ticks the oldest has been.
	Deferred    int
	LongestWait uint64
}

// Reading returns the stream's.
func (s *Stream) Reading() Reading {
	link := &s.allowance.link
	r := Reading{LinkRate: int(link.rate), Deferred: s.outcome.deferred}
	if r.Deferred > 0 && s.tracker != nil {
		r.LongestWait = s.tracker.longestWait(s.baselines.last.tick)
	}
	if length := link.before.length(); length > 0 {
		r.SentRate = int(float64(link.before.sent) / length.Seconds())
	}
	return r
}
