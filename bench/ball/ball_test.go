package main

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

var far = netsim.Link{RTT: 150 * time.Millisecond}

func TestTheWorldStepKeepsThePlayerOutOfTheBall(t *testing.T) {
	var depths [2]float64
	for i, ownOnly := range []bool{true, false} {
		var match tally
		if err := match.play(setup{ownOnly: ownOnly, link: far, seed: 1}, 6, 30*time.Second); err != nil {
			t.Fatal(err)
		}
		depths[i] = percentile(match.depths, 0.75)
		if perSecond := match.bytes / 30; perSecond > 12_000 {
			t.Errorf("%d bytes a second came down", perSecond)
		}
	}
	if depths[0] < 5 || depths[1] > 1 {
		t.Errorf("the player was %.1f px inside the ball, and with the world step %.1f", depths[0], depths[1])
	}
}

func TestAloneWithTheBallNothingIsCorrected(t *testing.T) {
	var match tally
	if err := match.play(setup{link: far, seed: 1}, 1, 30*time.Second); err != nil {
		t.Fatal(err)
	}
	if match.corrections > 0 || len(match.depths) == 0 {
		t.Errorf("%d corrections, and %d frames in touch with the ball", match.corrections, len(match.depths))
	}
}

func TestTheServerRunsThePhysicsOnceATick(t *testing.T) {
	p, err := openPitch(setup{})
	if err != nil {
		t.Fatal(err)
	}
	for range 6 {
		p.Join("", far)
	}
	p.warmUp()
	if ticks := p.Zone("").Stats().Ticks; uint64(p.serverRuns) != ticks || ticks == 0 {
		t.Errorf("%d runs in %d ticks", p.serverRuns, ticks)
	}
}

func TestTheTableHasARowForEachWayAndLink(t *testing.T) {
	var table strings.Builder
	if err := printTable(&table, 1, 1, roundLength); err != nil {
		t.Fatal(err)
	}
	if text := table.String(); strings.Count(text, "\n") != 8 || !strings.Contains(text, "| World step | 150 | 8 |") {
		t.Error(text)
	}
}
