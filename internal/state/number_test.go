package state

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestAWholeFloatArrivesBitForBitOverAnyBase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := number{single: rapid.Bool().Draw(t, "single")}
		base := rapid.Float64Range(-1e30, 1e30).Draw(t, "base")
		v := rapid.SampledFrom([]float64{0, 1, -1}).Draw(t, "scale")*base + rapid.Float64Range(-1e30, 1e30).Draw(t, "change")
		if n.single {
			base, v = float64(float32(base)), float64(float32(v))
		}
		// Zero and negative zero count as unchanged, so the two ends may hold one each.
		held := base
		if base == 0 {
			held = -base
		}
		var w Writer
		n.write(&w, v, base)
		r := NewReader(w.Bytes())
		if got := n.read(&r, held); math.Float64bits(got) != math.Float64bits(v) || r.Finish() != nil {
			t.Errorf("%v arrived as %v, with %v", v, got, r.Err())
		}
	})
}

func TestAWholeFloatLeavesOutTheHighBytesThatTheReaderHolds(t *testing.T) {
	for _, c := range []struct {
		single  bool
		base, v float64
		bits    int
	}{
		{false, 0, 100.3, 64},
		{false, 100.1, 100.3, 3 + 48},
		{false, 100.1, -100.1, 3 + 64},
		{false, 1, math.Nextafter(1, 2), 3 + 8},
		{true, 0, 100.25, 32},
		{true, 100, 100.25, 3 + 16},
	} {
		var w Writer
		(&number{single: c.single}).write(&w, c.v, c.base)
		if w.Len() != c.bits {
			t.Errorf("%+v took %d bits", c, w.Len())
		}
	}
}
