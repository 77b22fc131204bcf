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
	// kinds are those that the members are of, and places is scratch for some places in members.
	kinds  []int
	places []int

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
	r.kinds = r.kinds[:0]
	for _, k := range w.game.Members() {
		before := len(r.members)
		for _, e := range w.tables[k.Index()].entities {
			if e.isControlled() && len(r.members) < protocol.MaxRelayedMembers {
				r.add(e, tick)
			}
		}
		if len(r.members) > before {
			r.kinds = append(r.kinds, k.Index())
		}
	}
	slices.SortFunc(r.members, func(a, b relayedMember) int { return cmp.Compare(a.Entity, b.Entity) })
	r.places = r.places[:0]
	for i := range r.members {
		r.places = append(r.places, i)
	}
	r.whole = r.pack(&r.wholeBits)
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
	// Asking about each member would cost players times members, so this goes through the view.
	r.places = r.places[:0]
	for _, kind := range r.kinds {
		for id := range idsIn(sight, kind) {
			i, found := slices.BinarySearchFunc(r.members, id, func(m relayedMember, id state.ID) int { return cmp.Compare(m.Entity, id) })
			if found {
				r.places = append(r.places, i)
			}
		}
	}
	slices.Sort(r.places)
	return r.pack(&r.partBits)
}

// pack packs the members at places.
func (r *relay) pack(w *state.Writer) (packed snapshot.Relayed) {
	w.Reset()
	last := state.ID(0)
	for _, i := range r.places {
		m := &r.members[i]
		m.Write(w, last)
		last = m.Entity
		packed.Changing = packed.Changing || m.changing
	}
	if last != 0 {
		protocol.EndRelay(w)
		packed.Inputs = w.Bytes()
	}
	return packed
}
