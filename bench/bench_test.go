package main

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
)

func TestFiguresAreForOneClientAndOneTick(t *testing.T) {
	c := cell{workload: workload{clients: 2, zones: 1, rocks: 8}}
	served := reading{Snapshots: 300, Inputs: 300, Entities: 10, BytesIn: 40_000}
	from := mark{server: usage{cpu: time.Second}, clients: make([]reading, 2)}
	to := mark{
		server:  usage{at: time.Time{}.Add(10 * time.Second), cpu: 1030 * time.Millisecond},
		clients: []reading{served, served}, report: probe.Report{Zones: map[string]*probe.Zone{
			"a": {Ticks: []probe.Tick{{Number: 3, At: 200}, {Number: 6, At: 301}}},
			"b": {Ticks: []probe.Tick{{Number: 3, At: 95}, {Number: 6, At: 198}}},
		}},
	}
	if r := c.between(from, to); math.Abs(r.CPU-50) > 1e-9 || r.BytesDown != 4000 || r.LateMs != 3 || r.Fault != "" {
		t.Errorf("%+v", r)
	}
	for _, starved := range []reading{
		{Snapshots: 200, Inputs: 300, Entities: 10}, {Snapshots: 300, Inputs: 200, Entities: 10}, {Snapshots: 300, Inputs: 300, Entities: 9},
	} {
		to.clients[1] = starved
		if r := c.between(from, to); !strings.HasPrefix(r.Fault, "1 of 2") {
			t.Errorf("%+v gives the fault %q", starved, r.Fault)
		}
	}
}

func TestRatiosAreTakenWithinEachRound(t *testing.T) {
	all := results{
		{"rooms", tactusWS}:   {{CPU: 10}, {CPU: 60}, {CPU: 33}},
		{"rooms", colyseusWS}: {{CPU: 20}, {CPU: 50}, {CPU: 30}},
	}
	if got, want := all.compare(comparisons[0], 0), "1.10 (0.50–1.20), **over the goal of 0.5**"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEarlierBuildRunsBesideTheTactusThatWasChosen(t *testing.T) {
	for before, want := range map[string][]string{"": {tactusWT, tactusTLS}, "old": {tactusWT, beforeWT, tactusTLS}} {
		f := flags{Servers: []string{tactusWT, tactusTLS}, Before: before}
		var got []string
		for _, c := range f.contenders() {
			got = append(got, c.name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("--before %q runs %v, want %v", before, got, want)
		}
	}
}

func TestTheSearchForCapacityEndsJustUnderIt(t *testing.T) {
	for _, most := range []int{0, 1, 23, 24, 100, 1250} {
		got, _ := largest(24, 1250, func(n int) (bool, error) { return n <= most, nil })
		if got > most || got < most*7/8 {
			t.Errorf("found %d of %d", got, most)
		}
	}
}
