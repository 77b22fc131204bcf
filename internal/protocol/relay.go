package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

const (
	// MaxRelayedTicks bounds the inputs of one member in a snapshot.
	MaxRelayedTicks = 1 << relayCountBits
	relayCountBits  = 4
	// MaxInputDelay is the most ticks for which a client holds an input back from its prediction.
	MaxInputDelay = MaxRelayedTicks - 1
	// MaxRelayedMembers bounds the members whose inputs a snapshot has.
	MaxRelayedMembers = 4096
)

// Relayed is what a snapshot says of the inputs that steer one member of the world step.
type Relayed struct {
	Entity state.ID
	Input  *game.Input
	// Records has the input of the snapshot's tick, and then those that wait for the ticks after it.
	Records []state.Record
}

// Write packs a member after one with a lower ID, or after zero.
func (r *Relayed) Write(w *state.Writer, after state.ID) {
	w.Uint(uint64(r.Entity - after))
	w.Uint(uint64(r.Input.Index()))
	w.Bits(uint64(len(r.Records)-1), relayCountBits)
	before := r.Input.Relayed.Zero()
	for _, record := range r.Records {
		r.Input.Relayed.WriteDelta(w, record, before)
		before = record
	}
}

// EndRelay follows the last member.
func EndRelay(w *state.Writer) { w.Uint(0) }

// A Relay holds the relayed inputs of one snapshot, in memory that it reuses.
type Relay struct {
	members []Relayed // by rising ID
}

// Read replaces the contents with what Write and EndRelay have packed. No bytes are no members.
func (relay *Relay) Read(g *game.Game, b []byte) error {
	relay.members = relay.members[:0]
	if len(b) == 0 {
		return nil
	}
	r := state.NewReader(b)
	last := state.ID(0)
	for gap := r.Uint(); gap != 0; gap = r.Uint() {
		last += state.ID(gap)
		index := r.Uint()
		switch {
		case index >= uint64(len(g.Inputs())):
			return fmt.Errorf("relayed input type %d, and the game has %d", index, len(g.Inputs()))
		case len(relay.members) == MaxRelayedMembers:
			return fmt.Errorf("relayed inputs for more than %d entities", MaxRelayedMembers)
		case last.IsProvisional():
			return errors.New("relayed inputs for an entity whose ID is too large")
		}
		if err := relay.add(last, g.Inputs()[index]).read(&r); err != nil {
			return err
		}
	}
	return r.Finish()
}

// add keeps the records that the place had before, if they are of the same input.
func (relay *Relay) add(id state.ID, input *game.Input) *Relayed {
	n := len(relay.members)
	relay.members = slices.Grow(relay.members, 1)[:n+1]
	member := &relay.members[n]
	if member.Input != input {
		*member = Relayed{Input: input}
	}
	member.Entity = id
	return member
}

func (r *Relayed) read(bits *state.Reader) error {
	layout := r.Input.Relayed
	count := int(bits.Bits(relayCountBits)) + 1
	all := r.Records[:cap(r.Records)]
	if len(all) < count {
		all = append(make([]state.Record, 0, count), all...)
	}
	for len(all) < count {
		all = append(all, layout.NewRecord())
	}
	r.Records = all[:count]
	before := layout.Zero()
	for _, record := range r.Records {
		record.Set(before)
		layout.ReadDelta(bits, record)
		if _, err := layout.Enforce(record); err != nil {
			return fmt.Errorf("relayed input %q: %w", r.Input.Name, err)
		}
		before = record
	}
	return nil
}

// Find returns a member's inputs, or nil.
func (relay *Relay) Find(id state.ID) *Relayed {
	i, ok := slices.BinarySearchFunc(relay.members, id, func(r Relayed, id state.ID) int { return cmp.Compare(r.Entity, id) })
	if !ok {
		return nil
	}
	return &relay.members[i]
}
