package protocol

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

type (
	vectorDisc struct{ X float64 }
	vectorPad  struct {
		DX     float64 `tactus:"step=0.01,min=-1,max=1"`
		Secret int8    `tactus:"owner"`
		Kick   bool    `tactus:"press"`
	}
	vectorWheel struct{ Turn float64 }
)

func vectorGame(t *testing.T) *game.Game {
	t.Helper()
	g := game.New("relay")
	discs, err := g.DeclareKind("disc", "", reflect.TypeFor[vectorDisc]())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := g.DeclareInput("pad", reflect.TypeFor[vectorPad](), discs, nil); err != nil {
		t.Fatal(err)
	}
	if _, err := g.DeclareInput("wheel", reflect.TypeFor[vectorWheel](), discs, nil); err != nil {
		t.Fatal(err)
	}
	return g
}

func randomRelay(g *game.Game, random *rand.Rand) []byte {
	members := make([]Relayed, random.IntN(4))
	id := state.ID(0)
	for i := range members {
		id += []state.ID{1, 2, 1 << 33}[random.IntN(3)]
		input := g.Inputs()[random.IntN(2)]
		members[i] = Relayed{Entity: id, Input: input}
		for range []int{1, 2, 3, MaxRelayedTicks}[random.IntN(4)] {
			record := input.Layout.NewRecord()
			input.Layout.Randomise(record, random.Float64)
			members[i].Records = append(members[i].Records, record)
		}
	}
	return packRelay(members...)
}

// TestVectors writes the schema, and then relays with what Go reads in them: null for one that it refuses.
func TestVectors(t *testing.T) {
	g := vectorGame(t)
	one := func(id state.ID, input int, nums ...float64) []byte {
		return packRelay(Relayed{Entity: id, Input: g.Inputs()[input], Records: []state.Record{{Nums: nums}}})
	}
	relays := [][]byte{nil, one(1, 0, 7, 1, 0), one(1, 1, math.Inf(1)), one(state.FirstProvisionalID, 1, 0)}
	random := rand.New(rand.NewPCG(1, 0))
	for range 20 {
		b := randomRelay(g, random)
		flipped := slices.Clone(b)
		flipped[random.IntN(min(len(b), 4))] ^= 1 << random.IntN(8)
		relays = append(relays, b, flipped, b[:random.IntN(len(b))], append(slices.Clone(b), 0))
	}

	lines := []any{g.Schema()}
	var relay Relay
	for _, b := range relays {
		lines = append(lines, map[string]any{"hex": hex.EncodeToString(b), "read": readRelay(&relay, g, b)})
	}
	var text bytes.Buffer
	for _, line := range lines {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			t.Fatal(err)
		}
	}
	golden.Check(t, "../../testdata/relay.jsonl", text.Bytes())
}

func readRelay(relay *Relay, g *game.Game, b []byte) []any {
	if relay.Read(g, b) != nil {
		return nil
	}
	members := []any{}
	for _, member := range relay.members {
		var records [][]float64
		for _, record := range member.Records {
			records = append(records, slices.Clone(record.Nums))
		}
		members = append(members, []any{member.Entity, member.Input.Name, records})
	}
	return members
}
