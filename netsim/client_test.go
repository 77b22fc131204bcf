package netsim_test

import (
	"maps"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Pebble struct{ N int }

var (
	pebbleGame = tactus.NewGame("pebbles")
	pebbles    = tactus.NewKind[Pebble](pebbleGame, "pebble")
)

func joinPebbles(t *testing.T) (*netsim.World, *netsim.Client) {
	t.Helper()
	open := tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })
	w, err := netsim.New(tactus.Rules{Game: pebbleGame, Open: open}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return w, w.Join("", netsim.Link{RTT: 100 * time.Millisecond})
}

func TestClosingAtAnyMomentFreesTheSeat(t *testing.T) {
	for name, upset := range map[string]func(*netsim.World, *netsim.Client){
		"the join": func(*netsim.World, *netsim.Client) {},
		"a reset": func(w *netsim.World, c *netsim.Client) {
			w.Run(time.Second)
			c.Link.Reset()
		},
		"a reset just after the welcome": func(w *netsim.World, c *netsim.Client) {
			w.RunUntil(time.Second, func() bool { return c.Replica().Status() == tactus.Playing })
			c.Link.Reset()
		},
		"a reload": func(w *netsim.World, c *netsim.Client) {
			w.Run(time.Second)
			c.Reload()
		},
		"a move": func(w *netsim.World, _ *netsim.Client) {
			w.Run(time.Second)
			for p := range w.Zone("").Players() {
				p.Move("yard")
			}
		},
	} {
		for after := time.Duration(0); after < 400*time.Millisecond; after += 20 * time.Millisecond {
			w, c := joinPebbles(t)
			upset(w, c)
			w.Run(after)
			c.Close()
			w.Run(time.Second)
			if players := w.Zone("").Stats().Players + w.Zone("yard").Stats().Players; players != 0 {
				t.Errorf("closed %v after %s: %d players stay", after, name, players)
			}
		}
	}
}

func TestAClientDrawsOneLastFrame(t *testing.T) {
	w, c := joinPebbles(t)
	var drawn []int
	c.OnFrame(func(r *tactus.Replica) {
		if r.Status() == tactus.Closed {
			drawn = append(drawn, len(maps.Collect(pebbles.View(r))))
		}
	})
	w.Run(time.Second)
	pebbles.Spawn(w.Zone(""), Pebble{})
	w.Zone("").Close("over")
	w.Run(time.Second)
	if len(drawn) != 1 || drawn[0] != 1 {
		t.Errorf("the frames of the closed client had %v pebbles", drawn)
	}
}
