package state

import (
	"math"
	"testing"
)

func yaw(radians float64) [4]float64 {
	return [4]float64{0, 0, math.Sin(radians / 2), math.Cos(radians / 2)}
}

func TestBlendMovesEachFieldInItsOwnWay(t *testing.T) {
	l := NewLayout(shipType, Viewed)
	from := capture(t, l, ship{Pos: vector{0, 8}, Aim: 3, Spin: yaw(0), HP: 10})
	to := capture(t, l, ship{Pos: vector{4, 0}, Aim: -3, Spin: yaw(2), HP: 20})
	l.Blend(from, to, 0.25)
	got := load[ship](l, from)
	if got.Pos != (vector{1, 6}) || got.HP != 10 || !near(got.Aim, 3+(2*math.Pi-6)/4) || !near(got.Spin[2], yaw(0.5)[2]) {
		t.Errorf("a quarter of the way: %+v", got)
	}
	l.SetMark(to, MarkTeleports, 1)
	l.Blend(from, to, 0.5)
	if load[ship](l, from).Pos != got.Pos {
		t.Error("blended across a teleport")
	}
}

func TestExtrapolation(t *testing.T) {
	l := NewLayout(shipType, Viewed)
	before := capture(t, l, ship{Pos: vector{0, 5}, Heat: 1, Aim: 3, Spin: yaw(0)})
	is := ship{Pos: vector{1, 5}, Vel: vector{20, 20}, Heat: 2, Aim: -3, Spin: yaw(1)}
	now := capture(t, l, is)
	l.Extrapolate(now, before, 0.1, 0.05)
	// X follows its velocity; Y has one too, and rests against a wall; the others follow the two records.
	got := load[ship](l, now)
	if got.Pos != (vector{2, 5}) || got.Heat != 2.5 || !near(got.Aim, math.Pi-6) || !near(got.Spin[2], yaw(1.5)[2]) {
		t.Errorf("half a span on: %+v", got)
	}
	now = capture(t, l, is)
	l.SetMark(now, MarkTeleports, 1)
	l.Extrapolate(now, before, 0.1, 0.05)
	if got := load[ship](l, now); got.Pos != (vector{2, 6}) || got.Heat != 2 {
		t.Errorf("after a teleport only velocities count: %+v", got)
	}
}

func TestDiffersIgnoresWhatViewersCannotTell(t *testing.T) {
	l := NewLayout(shipType, Exact)
	for _, c := range []struct {
		other ship
		want  bool
	}{
		{ship{Pos: vector{X: 0.009}, Aim: 2 * math.Pi, Heat: 1e-7}, false},
		{ship{Pos: vector{X: 0.011}}, true},
		{ship{Heat: 1e-5}, true},
		{ship{Ammo: 1}, true},
		{ship{Orders: []string{""}}, true},
	} {
		other := capture(t, l, c.other)
		l.SetMark(other, MarkControl, 7)
		if l.Differs(l.Zero(), other) != c.want {
			t.Errorf("%+v differs from zero: %v", c.other, !c.want)
		}
	}
}

func TestAbsorbedCorrectionLeavesThePoseWhereItWas(t *testing.T) {
	l := NewLayout(shipType, Exact)
	was := capture(t, l, ship{Pos: vector{1, 2}, Aim: 3, Spin: yaw(1), HP: 1})
	is := capture(t, l, ship{Pos: vector{4, 4}, Aim: -3, Spin: yaw(2 + 2*math.Pi), HP: 2})
	offset := make([]float64, len(is.Nums))
	l.Absorb(offset, was, is)
	l.Displace(is, offset)
	if got := load[ship](l, is); got.Pos != (vector{1, 2}) || !near(got.Aim, 3-2*math.Pi) || !near(-got.Spin[2], yaw(1)[2]) || got.HP != 2 {
		t.Errorf("got %+v", got)
	}
	l.SetMark(is, MarkTeleports, 1)
	l.Absorb(offset, was, is)
	if offset[0] != 0 {
		t.Errorf("a teleport left an offset of %v", offset[0])
	}
}

func TestDistanceLeavesOutVelocities(t *testing.T) {
	type body struct {
		X      float64 `tactus:"lerp,vel=VX"`
		Y      float64 `tactus:"lerp,vel=VY"`
		VX, VY float64 `tactus:"lerp"`
	}
	l := NewLayout(described[body](AsEntity), Exact)
	if got := l.Distance(l.Zero(), capture(t, l, body{X: 3, Y: 4, VX: 100, VY: 100})); got != 5 {
		t.Errorf("the distance is %v, want 5", got)
	}
}
