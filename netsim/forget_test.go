package netsim_test

import (
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// closings are the ways in which a client that is playing may come to be closed.
var closings = map[string]func(*netsim.World, *netsim.Client){
	"it closes": func(_ *netsim.World, c *netsim.Client) { c.Close() },
	"it closes inside a frame": func(_ *netsim.World, c *netsim.Client) {
		c.OnFrame(func(*tactus.Replica) { c.Close() })
	},
	"it closes during a stall": func(w *netsim.World, c *netsim.Client) {
		c.Stall(20 * time.Second)
		w.Run(time.Second)
		c.Close()
	},
	"it closes on a cut link": func(_ *netsim.World, c *netsim.Client) {
		c.Link.Cut(time.Hour)
		c.Close()
	},
	"it closes between connections": func(_ *netsim.World, c *netsim.Client) {
		c.Link.Reset()
		c.Close()
	},
	"it closes after a reload": func(w *netsim.World, c *netsim.Client) {
		c.Reload()
		w.Run(time.Second)
		c.Close()
	},
	"it closes after a move": func(w *netsim.World, c *netsim.Client) {
		w.Zone("yard")
		playerOf(w, c).Move("yard")
		w.Run(time.Second)
		c.Close()
	},
	"it gives up":     func(_ *netsim.World, c *netsim.Client) { c.Link.Cut(time.Hour) },
	"it is kicked":    func(w *netsim.World, c *netsim.Client) { playerOf(w, c).Kick("out") },
	"its zone closes": func(w *netsim.World, _ *netsim.Client) { w.Zone("").Close("over") },
}

func playerOf(w *netsim.World, c *netsim.Client) *tactus.Player {
	for p := range w.Zone("").Players() {
		if p.ID() == c.Replica().PlayerID() {
			return p
		}
	}
	return nil
}

func isCollected(c weak.Pointer[netsim.Client]) bool {
	runtime.GC()
	return c.Value() == nil
}

func TestAClosedClientIsForgotten(t *testing.T) {
	for name, closeIt := range closings {
		// The first client stays, and keeps the zone open.
		w, _ := joinPebbles(t)
		c := w.Join("", netsim.Link{RTT: 100 * time.Millisecond})
		w.Run(time.Second)
		closeIt(w, c)
		closed := weak.Make(c)
		w.Run(3 * time.Minute)
		if !isCollected(closed) {
			t.Errorf("%s: the world still holds the client", name)
		}
		runtime.KeepAlive(w)
	}
}

func TestAClientIsForgottenOnceBothEndsHaveClosed(t *testing.T) {
	for _, played := range []time.Duration{0, 20 * time.Millisecond, time.Second} {
		w, c := joinPebbles(t)
		w.Run(played)
		c.Close()
		closed := weak.Make(c)
		w.Run(500 * time.Millisecond)
		if !isCollected(closed) {
			t.Errorf("the world still holds a client that closed after %v", played)
		}
		runtime.KeepAlive(w)
	}
}

func TestAForgottenClientCanBeReadAndReloaded(t *testing.T) {
	w, c := joinPebbles(t)
	id := pebbles.Spawn(w.Zone(""), Pebble{N: 7})
	w.Run(7 * time.Second)
	c.Close()
	frames := c.Report().Frames
	w.Run(time.Minute)
	pebble, _ := pebbles.ViewOf(c.Replica(), id)
	if c.Replica().Status() != tactus.Closed || pebble.N != 7 || frames == 0 || c.Report().Frames != frames {
		t.Errorf("the client is %s, sees %+v and reports %v", c.Replica().Status(), pebble, c.Report())
	}
	c.Reload()
	w.Run(time.Second)
	if status := c.Replica().Status(); status != tactus.Playing {
		t.Errorf("after a reload the client is %s", status)
	}
}
