package tactus_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/stats"
)

type (
	Drummer struct{ Mute bool }
	Beat    struct{ N int }
)

var (
	drumGame = tactus.NewGame("drums")
	drummers = tactus.NewKind[Drummer](drumGame, "drummer")
	beats    = tactus.NewEvent[Beat](drumGame, "beat")
	cues     = tactus.NewMessage[Beat](drumGame, "cue", tactus.MessageOptions{})
	sticks   = tactus.NewInput(drumGame, "stick", drummers, func(step *tactus.Step, d *Drummer, _ Beat) {
		if !d.Mute {
			beats.Emit(step, Beat{})
		}
	})
)

// adders has every way to add a callback.
var adders = map[string]func(r *tactus.Replica, f func()) (remove func()){
	"OnEnter":    (*tactus.Replica).OnEnter,
	"OnMissed":   (*tactus.Replica).OnMissed,
	"OnStatus":   func(r *tactus.Replica, f func()) func() { return r.OnStatus(func(tactus.Status) { f() }) },
	"OnSnapshot": func(r *tactus.Replica, f func()) func() { return r.OnSnapshot(func(stats.Snapshot) { f() }) },
	"OnArrival":  func(r *tactus.Replica, f func()) func() { return r.OnArrival(func(stats.Snapshot) { f() }) },
	"Kind.OnChange": func(r *tactus.Replica, f func()) func() {
		return drummers.OnChange(r, func(tactus.Change, Drummer) { f() })
	},
	"Event.On": func(r *tactus.Replica, f func()) func() {
		return beats.On(r, func(Beat, tactus.Occurrence) { f() })
	},
	"Event.OnWithdrawn": func(r *tactus.Replica, f func()) func() {
		return beats.OnWithdrawn(r, func(Beat, tactus.Occurrence) { f() })
	},
	"Message.On": func(r *tactus.Replica, f func()) func() {
		return cues.On(r, func(Beat, tactus.Stamp[clock.Instant]) { f() })
	},
}

// playDrums runs a game in which every sort of callback has at least three deliveries.
func playDrums(t *testing.T, setup func(*tactus.Replica)) {
	open := tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		sticks.Control(p, drummers.Spawn(z, Drummer{}))
		return cues.SendTo(p, Beat{})
	})
	w, err := netsim.New(tactus.Rules{Game: drumGame, Open: open}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w.JoinWith("", netsim.Link{RTT: 100 * time.Millisecond}, netsim.ClientOptions{Setup: setup})
	for range 4 {
		w.Run(time.Second)
		// The client has predicted beats that will not happen.
		for _, d := range drummers.All(w.Zone("")) {
			d.Mute = true
		}
		w.Run(time.Second)
		w.Crash("")
	}
}

func TestEveryCallbackFollowsTheSameRules(t *testing.T) {
	// A rule's note(s) is a callback that writes s. What is written must start with want, and have no other x.
	type adder func(func()) (remove func())
	for _, rule := range []struct {
		name, want string
		setup      func(add adder, note func(string) func())
	}{
		{"they run in the order added", "abcabc", func(add adder, note func(string) func()) {
			add(note("a"))
			add(note("b"))
			add(note("c"))
		}},
		{"removing twice removes one", "abab", func(add adder, note func(string) func()) {
			add(note("a"))
			remove := add(note("x"))
			remove()
			add(note("b"))
			remove()
		}},
		{"a function that was added twice is removed once", "abab", func(add adder, note func(string) func()) {
			a := note("a")
			add(a)
			add(note("b"))
			add(a)()
		}},
		{"one may remove itself", "xabab", func(add adder, note func(string) func()) {
			var remove func()
			remove = add(func() {
				note("x")()
				remove()
			})
			add(note("a"))
			add(note("b"))
		}},
		{"one that is removed misses the delivery under way", "aaa", func(add adder, note func(string) func()) {
			var remove func()
			add(func() { remove() })
			remove = add(note("x"))
			add(note("a"))
		}},
		{"one that is added first hears the next delivery", "aabab", func(add adder, note func(string) func()) {
			var remove func()
			remove = add(func() {
				remove()
				add(note("b"))
			})
			add(note("a"))
		}},
	} {
		for method, add := range adders {
			var heard strings.Builder
			note := func(s string) func() { return func() { heard.WriteString(s) } }
			playDrums(t, func(r *tactus.Replica) {
				rule.setup(func(f func()) func() { return add(r, f) }, note)
			})
			rest, ok := strings.CutPrefix(heard.String(), rule.want)
			if !ok || strings.Contains(rest, "x") {
				t.Errorf("%s: %s: heard %.20q, want %q", method, rule.name, heard.String(), rule.want)
			}
		}
	}
}
