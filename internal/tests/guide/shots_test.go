package game

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestShotsHitOnAMobileLink(t *testing.T) {
	w, err := netsim.New(Rules, netsim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	mobile, _ := netsim.Named("mobile")
	ada, bob := w.Join("ada", mobile), w.Join("bob", mobile)
	w.Run(2 * time.Second)

	// Bob runs up and down. Ada fires at him as her screen shows him.
	bob.OnInput(func(r *tactus.Replica) {
		_ = Sticks.Set(r, Stick{DY: int8(1 - w.Elapsed()/time.Second%2*2)})
	})
	ada.OnInput(func(r *tactus.Replica) {
		him, _ := Players.ViewOf(r, bob.Replica().Entity())
		_ = Sticks.Set(r, Stick{AimX: him.X, AimY: him.Y, Fire: w.Elapsed() < time.Minute})
	})
	fired := 0
	Shots.On(ada.Replica(), func(Shot, tactus.Occurrence) { fired++ })
	w.Run(time.Minute)

	hits := Players.Get(w.Zone(""), ada.Replica().Entity()).Score
	t.Logf("%d of %d shots hit; %v", hits, fired, ada.Report())
	if fired < 100 || hits < fired*95/100 || w.Err() != nil {
		t.Errorf("the game plays badly on this link (error: %v)", w.Err())
	}
}
