package protocol

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// FuzzParcels checks that it makes no difference where the bytes are cut into parts.
func FuzzParcels(f *testing.F) {
	g := signGame(f)
	random := rand.New(rand.NewPCG(1, 0))
	for cut := range uint16(5) {
		f.Add(randomParcels(g, random), 3*cut)
	}
	receive := func(parts ...[]byte) string {
		var parcels Parcels
		kindBits := make([]uint64, len(g.Kinds()))
		for _, part := range parts {
			if err := parcels.Add(g, part, kindBits); err != nil {
				return err.Error()
			}
		}
		return fmt.Sprint(keptParcels(g, &parcels), kindBits)
	}
	f.Fuzz(func(t *testing.T, b []byte, cut uint16) {
		at := int(cut) % (len(b) + 1)
		if whole, inTwo := receive(b), receive(b[:at], b[at:]); whole != inTwo {
			t.Fatalf("in one part they give %s, and in two %s", whole, inTwo)
		}
	})
}
