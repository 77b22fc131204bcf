package protocol

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

type vectorSign struct {
	X    float64 `tactus:"step=0.5"`
	Text string  `tactus:"len=16"`
	Key  int     `tactus:"owner"`
}

func signGame(t testing.TB) *game.Game {
	g := game.New("parcels")
	for _, name := range []string{"sign", "post"} {
		if _, err := g.DeclareKind(name, "", reflect.TypeFor[vectorSign]()); err != nil {
			t.Fatal(err)
		}
	}
	// This ends the declarations, and makes the layouts.
	g.Schema()
	return g
}

// TestVectorsOfParcels writes the schema, and then one connection a line: its parts, each with the parcels that are kept
// after it. Those are null for a part that is refused.
func TestVectorsOfParcels(t *testing.T) {
	g := signGame(t)
	schema := g.Schema()
	random := rand.New(rand.NewPCG(1, 0))
	empty := PackParcel(0, false, g.ViewedLayouts()[0], g.ViewedLayouts()[0].Zero())
	lines := []any{
		schema,
		receiveParts(g, []vectorPart{{data: bytes.Repeat(empty, MaxParcels)}, {data: empty, done: 1}, {data: empty}}),
		receiveParts(g, []vectorPart{{data: binary.LittleEndian.AppendUint32(nil, MaxParcelBytes)}}),
		receiveParts(g, []vectorPart{{data: empty}, {data: binary.LittleEndian.AppendUint32(nil, MaxParcelBytes)}}),
		receiveParts(g, []vectorPart{{data: PackParcel(2, false, g.ViewedLayouts()[0], g.ViewedLayouts()[0].Zero())}}),
		receiveParts(g, []vectorPart{{data: make([]byte, parcelHeaderBytes)}}),
	}
	for range 10 {
		b := randomParcels(g, random)
		lines = append(lines, receiveParts(g, cutIntoParts(b, random)))
		for range 2 {
			flipped := slices.Clone(b)
			flipped[random.IntN(len(b))] ^= 1 << random.IntN(8)
			lines = append(lines, receiveParts(g, cutIntoParts(flipped, random)))
		}
	}
	var text bytes.Buffer
	for _, line := range lines {
		if err := json.NewEncoder(&text).Encode(line); err != nil {
			t.Fatal(err)
		}
	}
	golden.Check(t, "../../testdata/parcels.jsonl", text.Bytes())
}

type vectorPart struct {
	data []byte
	done uint64
}

func randomParcels(g *game.Game, random *rand.Rand) (b []byte) {
	for range 3 {
		kind := random.IntN(2)
		owned := random.IntN(2) == 0
		layout := g.ViewedLayouts()[kind]
		if owned {
			layout = g.ExactLayouts()[kind]
		}
		record := layout.NewRecord()
		record.Nums[0] = float64(random.IntN(99)) / 2
		record.Nums[1] = float64(random.IntN(99))
		record.Blobs[0] = "this way up"[random.IntN(11):]
		b = append(b, PackParcel(kind, owned, layout, record)...)
	}
	return b
}

func cutIntoParts(b []byte, random *rand.Rand) (parts []vectorPart) {
	for len(b) > 0 {
		n := min(len(b), []int{0, 1, 3, 9, 30}[random.IntN(5)])
		parts = append(parts, vectorPart{data: b[:n], done: uint64(random.IntN(8) / 6 * random.IntN(4))})
		b = b[n:]
	}
	return parts
}

func receiveParts(g *game.Game, parts []vectorPart) (vectors []any) {
	var parcels Parcels
	for _, part := range parts {
		vector := map[string]any{"hex": hex.EncodeToString(part.data), "done": part.done, "kept": nil}
		vectors = append(vectors, vector)
		parcels.Drop(part.done)
		if parcels.Add(g, part.data, make([]uint64, len(g.Kinds()))) != nil {
			break
		}
		vector["kept"] = keptParcels(g, &parcels)
	}
	return vectors
}

// keptParcels gives each as its number, its layout's place among the viewed and then the exact ones, and its record.
func keptParcels(g *game.Game, parcels *Parcels) []any {
	kept := []any{}
	for number := range uint64(MaxParcels + 2) {
		for place, layout := range slices.Concat(g.ViewedLayouts(), g.ExactLayouts()) {
			if record, ok := parcels.Record(number, layout); ok {
				kept = append(kept, []any{number, place, record.Nums, record.Blobs})
			}
		}
	}
	return kept
}
