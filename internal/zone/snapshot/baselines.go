package snapshot

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

// baselineAge bounds, with [protocol.BaselineWindow], the snapshots that wait for a receipt to become the baseline.
const baselineAge = 2 * time.Second

// baselines is the state that a client holds, or may come to hold.
type baselines struct {
	base     *sentState              // the newest that the client is known to hold, or nil
	inFlight order.Queue[*sentState] // newer ones, oldest first
	// last is the newest sent on any connection, or nil. It says what the client has in view.
	last *sentState
	// forgotten is the newest snapshot that was given up on before any receipt had covered it.
	forgotten clock.SnapshotID

	spare []*sentState
}

// A sentState is the view of one snapshot, whose frames it retains.
type sentState struct {
	id    clock.SnapshotID
	tick  clock.Tick // as the client knows it, so zero for the bootstrap
	at    clock.Instant
	bytes int
	sight state.Sight
	owned *state.Frame
	// whole says that it gave the client all of that view.
	whole bool
	// before is what it was coded against, or nil. That is let go of once this can be the baseline no more.
	before *sentState

	holders int
	rows    state.Selection // memory for sight
}

// isPlain reports whether the client's samples, once it holds this snapshot, follow from the frames alone.
func (s *sentState) isPlain() bool { return s.whole && (s.before == nil || s.before.whole) }

// asBaselines returns a plain snapshot for the encoders of the viewed and the owned entities.
func (s *sentState) asBaselines() (viewed, owned state.Baseline) {
	viewed = state.Baseline{Sight: s.sight, Tick: s.tick}
	owned = state.Baseline{Sight: state.Sight{Frame: s.owned}, Tick: s.tick}
	if s.before != nil {
		viewed.Before = s.before.sight
		viewed.BeforeTick = s.before.tick
		owned.Before = state.Sight{Frame: s.before.owned}
		owned.BeforeTick = s.before.tick
	}
	return viewed, owned
}

// compact lets go of the world's frame, if the view is only a part of that.
func (s *sentState) compact() {
	if s == nil || s.sight.Rows == nil {
		return
	}
	world := s.sight.Frame
	s.sight = s.sight.Compact()
	world.Release()
}

func hold(s *sentState) *sentState {
	if s != nil {
		s.holders++
	}
	return s
}

func (b *baselines) release(s *sentState) {
	if s == nil {
		return
	}
	s.holders--
	if s.holders > 0 {
		return
	}
	b.releaseBefore(s)
	s.sight.Frame.Release()
	s.owned.Release()
	*s = sentState{rows: s.rows}
	b.spare = append(b.spare, s)
}

func (b *baselines) releaseBefore(s *sentState) {
	b.release(s.before)
	s.before = nil
}

// retain copies a view, which is about to be coded against the baseline.
func (b *baselines) retain(id clock.SnapshotID, tick clock.Tick, now clock.Instant, v *View) *sentState {
	var s *sentState
	if n := len(b.spare); n > 0 {
		s = b.spare[n-1]
		b.spare = b.spare[:n-1]
	} else {
		s = new(sentState)
	}
	*s = sentState{id: id, tick: tick, at: now, owned: v.Owned.Retain(), holders: 1, rows: s.rows}
	s.sight.Frame = v.Sight.Frame.Retain()
	if v.Sight.Rows == nil {
		return s
	}
	if s.rows == nil {
		s.rows = make(state.Selection, len(v.Sight.Rows))
	}
	for kind, rows := range v.Sight.Rows {
		s.rows[kind] = append(s.rows[kind][:0], rows...)
	}
	s.sight.Rows = s.rows
	return s
}

// add notes a snapshot that is in flight.
func (b *baselines) add(s *sentState) {
	s.before = hold(b.base)
	b.inFlight.Push(s)
	b.release(b.last)
	b.last = hold(s)
}

// isOverdue reports whether the oldest snapshot in flight has waited too long for a receipt.
func (b *baselines) isOverdue(now clock.Instant) bool {
	n := b.inFlight.Len()
	return n >= protocol.BaselineWindow || n > 0 && now.Sub(b.inFlight.Items()[0].at) > baselineAge
}

// forgetOldest gives up on a snapshot in flight.
func (b *baselines) forgetOldest() {
	s := b.inFlight.Pop()
	b.forgotten = s.id
	b.releaseBefore(s)
	b.release(s)
}

// knowsAll reports whether every snapshot that the client may have decoded since the baseline is still in flight.
func (b *baselines) knowsAll() bool { return b.base != nil && b.forgotten <= b.base.id }

// promote makes the oldest snapshot in flight the baseline.
func (b *baselines) promote() {
	b.dropBase()
	b.base = b.inFlight.Pop()
}

func (b *baselines) dropBase() {
	if b.base != nil {
		b.releaseBefore(b.base)
		b.release(b.base)
		b.base = nil
	}
}

// compact keeps a session that has little to do from holding a copy of the world.
func (b *baselines) compact() {
	b.last.compact()
	if b.base != nil {
		b.base.compact()
		b.base.before.compact()
	}
}

// forget lets go of everything but the snapshots in flight.
func (b *baselines) forget() {
	b.dropBase()
	b.release(b.last)
	b.last = nil
	b.spare = nil
}
