package main

import (
	"bytes"
	"math"
	"os"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestTheGameIsShort(t *testing.T) {
	for file, limit := range map[string]int{"main.go": 60, "web/main.ts": 40} {
		text, err := os.ReadFile(file)
		if lines := bytes.Count(text, []byte("\n")); err != nil || lines >= limit {
			t.Errorf("%s has %d lines, want under %d (%v)", file, lines, limit, err)
		}
	}
}

func TestADotMovesAtOnceAndOthersSeeWhereItStops(t *testing.T) {
	w, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(join)}, netsim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	link := netsim.Link{RTT: 300 * time.Millisecond, Loss: 0.05}
	ada, bob := w.Join("ada", link), w.Join("bob", link)
	w.Run(3 * time.Second)
	adaOn := func(c *netsim.Client) float64 {
		dot, _ := dots.ViewOf(c.Replica(), ada.Replica().Entity())
		return dot.X
	}
	hold := func(in Stick, d time.Duration) {
		if err := stick.Set(ada.Replica(), in); err != nil {
			t.Fatal(err)
		}
		w.Run(d)
	}

	start := adaOn(ada)
	hold(Stick{DX: 1}, 100*time.Millisecond)
	if adaOn(ada) < start+5 {
		t.Errorf("seed 1: in a third of a round trip the dot went from %v to %v", start, adaOn(ada))
	}
	hold(Stick{}, 2*time.Second)
	if math.Abs(adaOn(bob)-adaOn(ada)) > 0.1 {
		t.Errorf("seed 1: the dot stopped at %v, and is seen at %v", adaOn(ada), adaOn(bob))
	}
}
