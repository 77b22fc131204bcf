package state

import (
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

func TestHistoryKeepsJustEnoughToLookBack(t *testing.T) {
	var h History
	frame := NewPool(nil, 0).Get()
	for tick := range clock.Tick(10) {
		h.Add(Moment{Tick: tick + 1, Time: clock.NetworkTime(tick+1) * 10, Frame: frame.Retain()}, 25)
	}
	for tick, want := range map[clock.Tick]bool{6: false, 7: true, 10: true, 11: false} {
		if _, ok := h.At(tick); ok != want {
			t.Errorf("tick %d is kept: %v", tick, ok)
		}
	}
	for at, want := range map[clock.NetworkTime][2]clock.Tick{0: {7, 7}, 75: {7, 8}, 80: {8, 9}, 200: {10, 10}} {
		if from, to := h.Around(at); from.Tick != want[0] || to.Tick != want[1] {
			t.Errorf("around %d: ticks %d and %d, want %v", at, from.Tick, to.Tick, want)
		}
	}
	if frame.refs != 1+4 {
		t.Errorf("four moments hold the frame %d times", frame.refs-1)
	}
}
