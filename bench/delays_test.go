package main

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
)

func TestDelaysAreTakenFromTheServersOwnTimes(t *testing.T) {
	zones := map[string]*probe.Zone{"a": {
		Start: 1000,
		Ticks: []probe.Tick{{Number: 3, At: 1101}, {Number: 4, At: 1134}, {Number: 5, At: 1168}, {Number: 6, At: 1201}},
	}}
	// The frames at 1130 and 1150 draw the network times 100 and 110.
	m := delayMeter{timing: timing{zone: "a", frames: 2, behind: (1130 - 100) + (1150 - 110)}}
	m.sampled(1, 2, 1000) // runs before the window
	m.sampled(2, 3, 1091) // waits 10 ms, and its snapshot is lost
	m.sampled(3, 4, 1114) // waits 20 ms
	m.acknowledged(3, 4)
	m.sampled(4, 5, 1161) // misses its tick, and waits 40 ms
	m.acknowledged(3, 5)
	m.sampled(5, 6, 1191) // waits 10 ms
	m.sampled(6, 7, 1199) // has not run
	m.acknowledged(5, 6)

	got := delaysOf([]reading{{timing: m.take()}}, zones)
	if want := (delays{ViewMs: 35, InputMs: 20, LatePercent: 25}); got == nil || *got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := delaysOf([]reading{{timing: m.take()}, {}}, zones); got != nil {
		t.Errorf("with nothing measured: %+v", got)
	}
}

func TestDifferencesInDelayAreTakenWithinEachRound(t *testing.T) {
	all := results{
		{"rooms", tactusWS}: {{Delays: &delays{ViewMs: 30}}, {Delays: &delays{ViewMs: 42}}, {Delays: &delays{ViewMs: 35}}},
		{"rooms", beforeWS}: {{Delays: &delays{ViewMs: 31}}, {Delays: &delays{ViewMs: 40}}, {Delays: &delays{ViewMs: 32}}},
	}
	c := comparison{of: viewDelay, ours: tactusWS, theirs: beforeWS, difference: true}
	if got, want := all.compare(c, 0), "+2.0 (-1.0 to +3.0)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !math.IsNaN(viewDelay(result{})) || spreadOf([]float64{math.NaN()}).text(1) != "–" {
		t.Error("a server without delays must show a dash")
	}
}
