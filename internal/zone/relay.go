package zone

import (
	"cmp"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// A relay passes the inputs of the world step's members on to the players who see them. It has each member's input of
// the last tick, and those that have come early for the next ones.
type relay struct {
	members []relayedMember // by rising ID
	records []state.Record

	// whole is what a player who sees every member is sent.
	whole     snapshot.Relayed
	wholeBits state.Writer
	partBits  state.Writer
}

type relayedMember struct {
	protocol.Relayed
	// changing says that its inputs are not all the same as that of the tick before.
	changing bool
}

// gather is called after each tick. What it finds lasts until the next.
func (r *relay) gather(w *world, tick clock.Tick) {
	r.members = r.members[:0]
	r.records = r.records[:0]
	for _, k := range w.game.Members() {
		for _, e := range w.tables[k.Index()].entities {
			if e.isControlled() && len(r.members) < protocol.MaxRelayedMembers {
				r.add(e, tick)
			}
		}
	}
	slices.SortFunc(r.members, func(a, b relayedMember) int { return cmp.Compare(a.Entity, b.Entity) })
	r.whole = r.pack(&r.wholeBits, nil)
}

func (r *relay) add(e *entity, tick clock.Tick) {
	p := e.owner
	s := p.steering()
	first := len(r.records)
	r.records = append(r.records, s.applied)
	if p.IsBot() {
		r.records = append(r.records, s.newest)
	} else {
		p.session.inputs.queue.Waiting(tick, func(next *arrivedInput) bool {
			if next.input != p.input || len(r.records)-first == protocol.MaxRelayedTicks {
				return false
			}
			r.records = append(r.records, next.record)
			return true
		})
	}
	records := r.records[first:]
	r.members = append(r.members, relayedMember{
		Relayed:  protocol.Relayed{Entity: e.id, Input: p.input, Records: records},
		changing: s.changed || slices.ContainsFunc(records, func(next state.Record) bool { return !next.Equal(s.applied) }),
	})
}

// packFor returns the inputs of the members in sight. The bytes last until the next call.
func (r *relay) packFor(sight state.Sight) snapshot.Relayed {
	if sight.Rows == nil {
		return r.whole
	}
	return r.pack(&r.partBits, &sight)
}

// pack leaves out the members that are not in sight, unless that is nil.
func (r *relay) pack(w *state.Writer, sight *state.Sight) (packed snapshot.Relayed) {
	w.Reset()
	last := state.ID(0)
	for i := range r.members {
		m := &r.members[i]
		if sight == nil || sight.Sees(m.Input.Target.Index(), m.Entity) {
			m.Write(w, last)
			last = m.Entity
			packed.Changing = packed.Changing || m.changing
		}
	}
	if last != 0 {
		protocol.EndRelay(w)
		packed.Inputs = w.Bytes()
	}
	return packed
}
