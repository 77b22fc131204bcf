package snapshot

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// An entry is one entity as one client has it.
type entry struct {
	id state.ID
	// The fields down to waitingSince are read in every tick, so they repeat what that needs of the sample in sent.

	// isSent and isHeld say that sent, and held, are samples of the entity and not of its removal.
	isSent, isHeld bool
	moving         bool
	// entered says that it was in the world before it came into view.
	entered bool
	// isLarge says that its last update was too large for a snapshot, and waits for room among the parcels.
	isLarge bool
	// isListed says that the snapshot being written has it.
	isListed bool
	// row is its row in the frame being sent, and place its place in the baseline, or else that of the next entity.
	row, place   int32
	serial       uint64
	tick         clock.Tick
	x, y, vx, vy float64
	// waitingSince is the first tick in which it was worth sending, or zero.
	waitingSince clock.Tick

	// held is what the client is known to have, and sent what it will have if the snapshots in flight arrive. Either may be nil.
	held, sent *sample
	// inFlight counts its samples that no receipt has covered, and unsettled those of them that are no removals.
	inFlight, unsettled int
	// changedIn is the newest snapshot whose sample differed from the one before. Until the client holds that or a later
	// one, a whole table must list the entity.
	changedIn clock.SnapshotID
	// kept counts the samples from held back, and they are trimmed when there are trimAt.
	kept, trimAt int

	// update is where its update lies among those packed for this snapshot.
	update state.Span
	parcel *parcel
}

// A sample is one that was sent to the client.
type sample struct {
	state.Sample
	snapshot clock.SnapshotID
	// serial is that of the frame which it was taken from, or zero if that is not known.
	serial  uint64
	removal bool
	// inWhole says that it came in a whole table, and so with no fade.
	inWhole bool

	// Once it is held: the sample that it replaced, and the last tick at which the client took that to be right.
	older   *sample
	rightAt clock.Tick
}

// expect notes which sample the client will end up with.
func (e *entry) expect(layout *state.Layout, s *sample) {
	e.sent = s
	e.isSent = s != nil && !s.removal
	if !e.isSent {
		return
	}
	e.moving = s.Moving
	e.serial = s.serial
	e.tick = s.Tick
	if layout.Axes() == 2 {
		e.x, e.y, e.vx, e.vy = layout.Course(&s.Sample)
	}
}

// needsRepeat reports whether the client would be wrong to take the entity from its baseline.
func (e *entry) needsRepeat() bool { return !e.isHeld || e.held.snapshot < e.changedIn }

// heldAt returns the sample that the client held after the snapshot of a tick, or nil.
func (e *entry) heldAt(tick clock.Tick) *sample {
	s := e.held
	for s != nil && s.Tick > tick {
		s = s.older
	}
	if s == nil || s.removal {
		return nil
	}
	return s
}
