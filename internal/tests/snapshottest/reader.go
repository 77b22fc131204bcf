// Package snapshottest decodes a server's snapshots as an eavesdropper would, without the client's code.
package snapshottest

import (
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Reader decodes every snapshot that one client is sent, lost or not.
type Reader struct {
	t        testing.TB
	decoders [2]*state.Decoder // of the viewed entities, and of the owned
	nothing  [2]state.Held
	held     map[clock.SnapshotID][2]state.Held
}

// NewReader returns one for the game of a schema.
func NewReader(t testing.TB, schemaJSON string) *Reader {
	t.Helper()
	schema, err := state.ParseSchema(schemaJSON)
	if err != nil {
		t.Fatal(err)
	}
	var layouts [2][]*state.Layout
	for _, k := range schema.Kinds {
		viewed, exact := k.Forms()
		layouts[0] = append(layouts[0], state.NewLayout(k.Type, viewed))
		layouts[1] = append(layouts[1], state.NewLayout(k.Type, exact))
	}
	r := &Reader{t: t, held: map[clock.SnapshotID][2]state.Held{}}
	for i := range layouts {
		r.decoders[i] = state.NewDecoder(layouts[i])
		r.nothing[i].Frame = state.NewPool(layouts[i], 0).Empty()
	}
	return r
}

// Read returns the state after a snapshot, which must be whole.
func (r *Reader) Read(s *wire.Snapshot) (viewed, owned *state.Frame) {
	r.t.Helper()
	if s.InView != 0 {
		r.t.Fatal("what a partial snapshot leaves a client with depends on which others it has decoded")
	}
	held := r.nothing
	if s.BaselineAge != 0 {
		held = r.held[s.SnapshotID-clock.SnapshotID(s.BaselineAge)]
	}
	for i, delta := range [][]byte{s.Entities, s.Owned} {
		frame, err := r.decoders[i].Decode(delta, s.Anchor.ServerTickID, held[i], held[i])
		if err != nil {
			r.t.Fatal(err)
		}
		held[i] = state.Held{Frame: frame, Tick: s.Anchor.ServerTickID}
	}
	r.held[s.SnapshotID] = held
	return held[0].Frame, held[1].Frame
}
