package netsim_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// A keyRig has Ada drive by a key, while Bob watches her over a link like hers.
type keyRig struct {
	w        *netsim.World
	ada, bob *netsim.Client
	key      Pedal
}

func newKeyRig(t *testing.T, seed uint64, rate int, fps float64) *keyRig {
	rules := raceRules
	rules.Settings.Rate = rate
	w, err := netsim.New(rules, netsim.Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	link := netsim.Link{RTT: 60 * milli}
	options := netsim.ClientOptions{FPS: fps}
	k := &keyRig{w: w, ada: w.JoinWith("ada", link, options), bob: w.JoinWith("bob", link, options)}
	// Bob's car keeps the zone from going quiet.
	k.bob.OnInput(func(r *tactus.Replica) { _ = pedal.Set(r, Pedal{Gas: 1}) })
	w.Run(5 * time.Second)
	return k
}

func (k *keyRig) readKey(r *tactus.Replica) { _ = pedal.Set(r, k.key) }

func (k *keyRig) adaOn(c *netsim.Client) float64 {
	car, _ := cars.ViewOf(c.Replica(), k.ada.Replica().Entity())
	return car.X
}

// meanWaits presses the key at random moments, and times how long Ada's car takes to move on each screen.
func (k *keyRig) meanWaits() (own, other time.Duration) {
	const presses = 300
	var pressedAt time.Duration
	restingAt := map[*netsim.Client]float64{}
	total := map[*netsim.Client]time.Duration{}
	for _, c := range []*netsim.Client{k.ada, k.bob} {
		c.OnFrame(func(*tactus.Replica) {
			x, waiting := restingAt[c]
			if waiting && k.adaOn(c) > x+1e-6 {
				total[c] += k.w.Elapsed() - pressedAt
				delete(restingAt, c)
			}
		})
	}
	dice := rand.New(rand.NewPCG(1, 2))
	for range presses {
		k.w.Run(400*milli + time.Duration(dice.Int64N(int64(100*milli))))
		pressedAt = k.w.Elapsed()
		restingAt[k.ada] = k.adaOn(k.ada)
		restingAt[k.bob] = k.adaOn(k.bob)
		k.key.Gas = 1
		k.w.Run(300 * milli)
		k.key.Gas = 0
	}
	return total[k.ada] / presses, total[k.bob] / presses
}

func TestTheReportGivesTheWaitsOfKeysThatAreReallyPressed(t *testing.T) {
	for name, setUp := range map[string]func(*keyRig){
		"in OnInput": func(k *keyRig) { k.ada.OnInput(k.readKey) },
		"in OnFrame": func(k *keyRig) { k.ada.OnFrame(k.readKey) },
		"with no prediction": func(k *keyRig) {
			k.ada.OnInput(k.readKey)
			k.ada.Replica().SetPrediction(false)
		},
	} {
		for _, rate := range []int{30, 60} {
			t.Run(fmt.Sprint(name, " at ", rate), func(t *testing.T) {
				// Frames drift past the ticks, so that the two players meet every phase between them alike.
				k := newKeyRig(t, 1, rate, 59.7)
				setUp(k)
				own, other := k.meanWaits()
				r := k.ada.Report()
				t.Logf("pressed: %v and %v; reported: %v and %v", own, other, r.KeyToOwnScreen, r.KeyToOtherScreen)
				if (r.KeyToOwnScreen-own).Abs() > 2*milli || (r.KeyToOtherScreen-other).Abs() > 2*milli {
					t.Error("the report differs from the screens")
				}
			})
		}
	}
}

func TestAKeyShowsInTheFirstFrameAfterTheNextTick(t *testing.T) {
	for seed, fps := range []float64{30, 59.94, 60, 144} {
		for _, rate := range []int{20, 30, 60} {
			k := newKeyRig(t, uint64(seed), rate, fps)
			k.ada.OnInput(k.readKey)
			for press := range 20 {
				k.w.Run(500*milli + time.Duration(press)*milli)
				tick := k.ada.Stats().Pacer.Tick
				restingAt := k.adaOn(k.ada)
				k.key.Gas = 1
				for k.ada.Stats().Pacer.Tick == tick {
					k.w.Run(milli)
				}
				if k.adaOn(k.ada) <= restingAt {
					t.Fatalf("%d Hz, %v frames a second: press %d did not show", rate, fps, press)
				}
				k.key.Gas = 0
			}
		}
	}
}

func TestNoKeyFallsWhileThePlayerIsAway(t *testing.T) {
	for name, leave := range map[string]func(*netsim.Client, time.Duration){"hidden": (*netsim.Client).Hide, "asleep": (*netsim.Client).Sleep} {
		k := newKeyRig(t, 1, 60, 60)
		k.ada.OnInput(k.readKey)
		k.w.Run(10 * time.Second)
		leave(k.ada, 2*time.Second)
		k.w.Run(10 * time.Second)
		if own := k.ada.Report().KeyToOwnScreen; own < 8*milli || own > 12*milli {
			t.Errorf("%s: a key takes %v, want about half a frame", name, own)
		}
	}
}

func TestOnInputRunsBeforeEachFrameUntilItIsRemoved(t *testing.T) {
	k := newKeyRig(t, 1, 30, 50)
	var heard []string
	remove := k.ada.OnInput(func(*tactus.Replica) { heard = append(heard, "input") })
	k.ada.OnFrame(func(*tactus.Replica) { heard = append(heard, "frame") })
	expect := func(when string, want ...string) {
		k.w.Run(time.Second)
		heard = nil
		k.w.Run(40 * milli)
		if !slices.Equal(heard, want) {
			t.Errorf("%s: heard %v, want %v", when, heard, want)
		}
	}
	expect("at first", "input", "frame", "input", "frame")
	k.ada.Reload()
	expect("after a reload", "input", "frame", "input", "frame")
	remove()
	expect("once removed", "frame", "frame")
	k.ada.Reload()
	expect("after another reload", "frame", "frame")
}

func TestOnInputMayCloseTheClient(t *testing.T) {
	k := newKeyRig(t, 1, 60, 30)
	inputs := k.ada.Stats().Inputs
	k.ada.OnInput(func(*tactus.Replica) { k.ada.Close() })
	k.w.Run(time.Second)
	if k.ada.Replica().Status() != tactus.Closed || k.ada.Stats().Inputs != inputs {
		t.Errorf("the client is %s, and sampled %d more inputs", k.ada.Replica().Status(), k.ada.Stats().Inputs-inputs)
	}
}
