package snapshot

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A LastState is what a client saw at the moment that its session was ended. It is kept as frames, which all the zone's
// players share, since a client that comes back for it holds no baseline.
type LastState struct {
	state     *sentState
	crossings crossings
	spawns    spawnList
}

// CaptureLast keeps a view for the stream's ending.
func (s *Stream) CaptureLast(m *Moment, v *View) *LastState {
	if sight, ok := s.LastSight(); ok {
		s.crossings.note(s.NewestID()+1, v, sight)
	}
	// A client takes state only for a tick that is new to it, and between two ticks this one has been sent.
	last := &LastState{state: s.baselines.retain(0, m.Tick.Add(1), m.Now, v), crossings: crossings{list: slices.Clone(s.crossings.list)}}
	last.spawns = s.spawns
	s.spawns = spawnList{}
	return last
}

// An Ending is what is left of a stream once its session is over: the events that the client has not acknowledged,
// and perhaps the last state. It can be sent any number of times.
type Ending struct {
	ledger order.Ledger[header]
	last   *LastState // nil if there is none
	// kept has the baseline that the client held as the stream ended, if that was plain. It serves only the connection of
	// that moment.
	kept baselines
}

// End puts the events that wait under one more snapshot ID, with the last state if that is not nil. The stream is
// empty afterwards.
func (s *Stream) End(p *Packer, m *Moment, last *LastState) *Ending {
	l := &s.log
	tick := m.Tick
	t := m.Time
	if last != nil {
		tick = last.state.tick
		t = m.Schedule.TimeOf(last.state.tick)
	}
	fullSync := l.needsFullSync
	if l.hasNews() || last != nil {
		id, _, _ := l.issue(tick, t, 0)
		if last != nil {
			last.state.id = id
		}
	}
	if l.ledger.Newest-l.ledger.Acked > clock.SnapshotID(len(l.ledger.Kept())) {
		// Without this the client would wait at a gap that can no longer be filled.
		fullSync = true
		l.ledger.Issue(header{tick: tick, time: t, fullSync: true}, 0)
	}
	if fullSync {
		p.stats.FullSyncs++
	}
	e := &Ending{ledger: l.ledger, last: last}
	if base := s.baselines.base; base != nil && base.isPlain() {
		e.kept.base = base
		s.baselines.base = nil
	}
	s.Release()
	l.ledger.Forget()
	return e
}

// Bytes returns the size of the events.
func (e *Ending) Bytes() int { return e.ledger.Bytes() }

// AppliedID returns the snapshot up to which the client has applied the events.
func (e *Ending) AppliedID() clock.SnapshotID { return e.ledger.Acked }

// Resume starts a new connection, whose client has applied the events up to a snapshot.
func (e *Ending) Resume(applied clock.SnapshotID) { e.ledger.Resume(applied) }

// DropBaseline is called once the connection on which the stream ended has been dealt with.
func (e *Ending) DropBaseline() { e.kept.forget() }

// Release lets go of every frame.
func (e *Ending) Release() {
	e.DropBaseline()
	if e.last != nil {
		e.kept.release(e.last.state)
		e.last = nil
	}
}

// Write adds all that the client has not acknowledged to an envelope for the reliable channel, since the client will
// not be able to ask for it.
func (e *Ending) Write(p *Packer, m *Moment, out *wire.ServerEnvelope) {
	kept := e.ledger.Kept()
	first := e.ledger.Newest + 1 - clock.SnapshotID(len(kept))
	// The snapshots after the last that has anything to say leave no gap that matters.
	for e.last == nil && len(kept) > 0 && len(kept[len(kept)-1].events) == 0 && !kept[len(kept)-1].fullSync {
		kept = kept[:len(kept)-1]
	}
	for id := first; id < first+clock.SnapshotID(len(kept)); id++ {
		h, due, _ := e.ledger.Repair(id)
		switch {
		case !due:
		case e.last != nil && id == e.last.state.id:
			out.HasStateSnapshot = true
			out.StateSnapshot = h.asRepair(id, m)
			e.writeLastState(p, &out.StateSnapshot)
		default:
			out.HasRepair = true
			out.Repair.Snapshots = append(out.Repair.Snapshots, h.asRepair(id, m))
		}
	}
}

func (e *Ending) writeLastState(p *Packer, snapshot *wire.Snapshot) {
	snapshot.Still = true
	e.last.spawns.write(snapshot)
	e.last.crossings.write(snapshot, true)
	p.writeWhole(snapshot, e.last.state, e.kept.base)
	p.countWhole()
	if e.kept.base != nil {
		snapshot.BaselineAge = uint64(snapshot.SnapshotID - e.kept.base.id)
	}
}
