package state

import (
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestGridAgreesWithBruteForce(t *testing.T) {
	var grid Grid
	rapid.Check(t, func(t *rapid.T) {
		// Halves square exactly, so points on the very edge of the radius are common.
		scale := rapid.SampledFrom([]float64{0.5, 16, 1 << 30}).Draw(t, "scale")
		place := rapid.Map(rapid.IntRange(-20, 20), func(n int) float64 { return float64(n) * scale })
		x, y, radius := place.Draw(t, "x"), place.Draw(t, "y"), float64(rapid.IntRange(0, 30).Draw(t, "radius"))*scale
		w := newWorld(Viewed)
		var want []int32
		for i := range rapid.IntRange(0, 150).Draw(t, "rocks") {
			r := &rock{X: place.Draw(t, "rx"), Y: place.Draw(t, "ry")}
			w.live[0] = append(w.live[0], resident{id: ID(i + 1), value: reflect.ValueOf(r).Elem()})
			if (r.X-x)*(r.X-x)+(r.Y-y)*(r.Y-y) <= radius*radius {
				want = append(want, int32(i))
			}
		}
		grid.Build(&w.capture().Tables[0], scale*rapid.SampledFrom([]float64{1e-9, 1, 3.7, 10, 100}).Draw(t, "cell"))
		for range 2 {
			if got := grid.Near(nil, x, y, radius); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}
