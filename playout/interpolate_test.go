package playout_test

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus/playout"
)

const degree = math.Pi / 180

func TestLerp(t *testing.T) {
	for f, want := range map[float64]float64{0: 2, 0.25: 3, 1: 6, 1.5: 8} {
		if got := playout.Lerp(2, 6, f); got != want {
			t.Errorf("at %v: got %v, want %v", f, got, want)
		}
	}
}

func TestLerpAngleTakesTheShortWay(t *testing.T) {
	for _, c := range [][4]float64{{359, 1, 0.5, 360}, {1, 359, 0.5, 0}, {359, 1, 2, 363}, {10, 750, 0.5, 20}, {-170, 170, 1, -190}} {
		if got := playout.LerpAngle(c[0]*degree, c[1]*degree, c[2]) / degree; math.Abs(got-c[3]) > 1e-9 {
			t.Errorf("%v: got %v", c, got)
		}
	}
}

func TestSlerpTurnsSteadilyTheShortWay(t *testing.T) {
	about := func(degrees float64) [4]float64 {
		sin, cos := math.Sincos(degrees * degree / 2)
		return [4]float64{0.6 * sin, 0, 0.8 * sin, cos}
	}
	for _, c := range [][4]float64{{0, 120, 0.25, 30}, {0, 60, 1.5, 90}, {10, 350, 0.5, 0}, {40, 40, 0.3, 40}, {0, 0.001, 2, 0.002}} {
		got, want := playout.Slerp(about(c[0]), about(c[1]), c[2]), about(c[3])
		for i := range got {
			if !(math.Abs(got[i]-want[i]) < 1e-9) {
				t.Fatalf("%v: got %v, want %v", c, got, want)
			}
		}
	}
	if got := playout.Slerp([4]float64{}, [4]float64{}, 0.5); got != [4]float64{} {
		t.Errorf("between unset rotations: %v", got)
	}
}
