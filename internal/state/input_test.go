package state

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

var stickLayout = NewLayout(stickType, Input)

func TestEnforceClampsOntoAStep(t *testing.T) {
	l := stickLayout
	r := capture(t, l, stick{DX: 100, Pull: -5, Zoom: 9, Weapon: 2})
	clamped, err := l.Enforce(r)
	if got := load[stick](l, r); !clamped || err != nil || got.DX != 1 || got.Pull != -0.1 || got.Zoom != 2 || got.Weapon != 2 {
		t.Errorf("got %+v, %v, %v", got, clamped, err)
	}
	if again, _ := l.Enforce(capture(t, l, load[stick](l, r))); again {
		t.Error("an input at the ends of its ranges was clamped")
	}
	r.Nums[1] = math.NaN()
	if _, err := l.Enforce(r); !strings.Contains(fmt.Sprint(err), "Pull") {
		t.Errorf("NaN gave %v", err)
	}
}

func TestNeutralInputHoldsAndKeepsToItsRanges(t *testing.T) {
	l := stickLayout
	r := capture(t, l, stick{DX: 1, Weapon: 3, Aim: 1, Fire: true, Say: "hi", Picks: []ID{4}})
	l.Neutralise(r)
	if want := capture(t, l, stick{Weapon: 1, Aim: 1, Picks: []ID{4}}); !r.Equal(want) {
		t.Errorf("got %+v", load[stick](l, r))
	}
}

func TestTapIsLatchedWithItsAim(t *testing.T) {
	l := stickLayout
	down, up := capture(t, l, stick{Fire: true, Aim: 1, DX: -1}), capture(t, l, stick{Aim: 2, DX: 1})
	if !l.Rises(down, up) || l.Rises(up, down) || l.Rises(down, down) {
		t.Error("only a press rises")
	}
	l.Latch(up, down)
	if !up.Equal(capture(t, l, stick{Fire: true, Aim: 1, DX: 1})) {
		t.Errorf("got %+v", load[stick](l, up))
	}
}

func TestRandomInputsAreValidAndVaried(t *testing.T) {
	d, r, weapons := seeded(1), stickLayout.NewRecord(), map[uint8]bool{}
	for range 100 {
		stickLayout.Randomise(r, func() float64 { return float64(d(1000)) / 1000 })
		if clamped, err := stickLayout.Enforce(r); clamped || err != nil {
			t.Fatalf("%v is out of range: %v", r, err)
		}
		weapons[load[stick](stickLayout, r).Weapon] = true
	}
	if len(weapons) != 3 {
		t.Errorf("chose the weapons %v", weapons)
	}
}
