package protocol

import (
	"reflect"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

type (
	disc  struct{ X float64 }
	stick struct {
		DX   float64
		Kick bool `tactus:"press"`
		Plan int  `tactus:"owner"`
	}
	wheel struct{ Horn string }
)

func relayGame(t testing.TB) *game.Game {
	g := game.New("relay")
	discs, err := g.DeclareKind("disc", "", reflect.TypeFor[disc]())
	if err != nil {
		t.Fatal(err)
	}
	for name, input := range map[string]reflect.Type{"stick": reflect.TypeFor[stick](), "wheel": reflect.TypeFor[wheel]()} {
		if _, err := g.DeclareInput(name, input, discs, nil); err != nil {
			t.Fatal(err)
		}
	}
	g.Schema()
	return g
}

func packRelay(members ...Relayed) []byte {
	var w state.Writer
	last := state.ID(0)
	for _, m := range members {
		m.Write(&w, last)
		last = m.Entity
	}
	EndRelay(&w)
	return w.Bytes()
}

func sticks(g *game.Game, id state.ID, values ...[]float64) Relayed {
	r := Relayed{Entity: id, Input: g.Inputs()[0]}
	for _, nums := range values {
		r.Records = append(r.Records, state.Record{Nums: nums})
	}
	return r
}

func TestRelayedInputsArriveWithoutTheirOwnerFields(t *testing.T) {
	g := relayGame(t)
	horn := Relayed{Entity: 3, Input: g.Inputs()[1], Records: []state.Record{{Blobs: []string{"toot"}}}}
	var relay Relay
	// Each reading reuses the memory of the one before, for another input or more ticks.
	for _, b := range [][]byte{
		packRelay(horn, sticks(g, 9, []float64{1, 1, 1})),
		packRelay(sticks(g, 3, []float64{0.5, 0, 7}), sticks(g, 900, []float64{0, 1, 7}, []float64{-1, 1, 8})),
	} {
		if err := relay.Read(g, b); err != nil {
			t.Fatal(err)
		}
	}
	for id, want := range map[state.ID][][]float64{3: {{0.5, 0, 0}}, 900: {{0, 1, 0}, {-1, 1, 0}}} {
		var got [][]float64
		for _, record := range relay.Find(id).Records {
			got = append(got, record.Nums)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("entity %d has %v, want %v", id, got, want)
		}
	}
	if relay.Find(9) != nil {
		t.Error("an entity of the snapshot before is still there")
	}
}

func FuzzRelay(f *testing.F) {
	g := relayGame(f)
	f.Add(packRelay(sticks(g, 3, []float64{0.5, 0, 0}, []float64{1, 1, 0})))
	f.Add(packRelay(Relayed{Entity: 3, Input: g.Inputs()[1], Records: []state.Record{{Blobs: []string{"toot"}}}}))
	f.Fuzz(func(t *testing.T, b []byte) {
		var first, second Relay
		if first.Read(g, b) != nil {
			return
		}
		if err := second.Read(g, packRelay(first.members...)); err != nil || len(second.members) != len(first.members) {
			t.Fatalf("%d members were packed again, and read as %d: %v", len(first.members), len(second.members), err)
		}
		for i, member := range first.members {
			if !slices.EqualFunc(member.Records, second.members[i].Records, state.Record.Equal) {
				t.Errorf("%v was packed again, and read as %v", member, second.members[i])
			}
		}
	})
}
