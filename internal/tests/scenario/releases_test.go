package scenario

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

type (
	puck struct {
		X float64 `tactus:"lerp,step=0.01"`
	}
	push struct{ DX int8 }
	line struct{ N int }
	word struct{ Text string }
)

// A release is one version of a small game.
type release struct {
	game  *tactus.Game
	pucks *tactus.Kind[puck]
	push  *tactus.Input[push]
	goals *tactus.Event[line]
	lines *tactus.Message[line]
	// greet runs for each line that a player sends, before the line and its goal go back.
	greet func(*tactus.Zone, *tactus.Player)
}

func newRelease(stepsHash string, speed float64) *release {
	g := tactus.NewGame("rink")
	g.SetStepsHash(stepsHash)
	r := &release{
		game:  g,
		pucks: tactus.NewKind[puck](g, "puck"),
		goals: tactus.NewEvent[line](g, "goal"),
		lines: tactus.NewMessage[line](g, "line", tactus.MessageOptions{}),
		greet: func(*tactus.Zone, *tactus.Player) {},
	}
	r.push = tactus.NewInput(g, "push", r.pucks, func(step *tactus.Step, p *puck, in push) { p.X += float64(in.DX) * speed * step.DT() })
	return r
}

func (r *release) rules() tactus.Rules {
	return tactus.Rules{Game: r.game, Open: func(z *tactus.Zone) tactus.Match {
		r.lines.Handle(z, func(from *tactus.Player, l line, _ tactus.Stamp[clock.NetworkTime]) {
			r.greet(z, from)
			r.goals.Emit(z, l)
			_ = r.lines.SendTo(from, l)
		})
		return r
	}}
}

func (r *release) Join(z *tactus.Zone, p *tactus.Player) error {
	r.push.Control(p, r.pucks.Spawn(z, puck{}))
	return nil
}

func (*release) Tick(*tactus.Zone) {}

// playAcross has a client of one release play with a key held, while its server is upgraded to another.
func playAcross(t *testing.T, first, second *release, setup func(*tactus.Replica)) (*netsim.World, *netsim.Client) {
	t.Helper()
	w, err := netsim.New(first.rules(), netsim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	c := w.JoinWith("ada", netsim.Link{RTT: 100 * ms, Jitter: 5 * ms, Loss: 0.02}, netsim.ClientOptions{Setup: setup})
	w.Run(2 * time.Second)
	if err := first.push.Set(c.Replica(), push{DX: 1}); err != nil {
		t.Fatal(err)
	}
	if err := w.Upgrade(second.rules()); err != nil {
		t.Fatal(err)
	}
	w.Run(5 * time.Second)
	return w, c
}

func TestAClientPlaysOnAfterAReleaseAddsMessagesAndEvents(t *testing.T) {
	first := newRelease("", 10)
	second := newRelease("", 10)
	// These sort before the old ones, which therefore get other numbers.
	alarms := tactus.NewEvent[word](second.game, "alarm")
	alerts := tactus.NewMessage[word](second.game, "alert", tactus.MessageOptions{})
	blips := tactus.NewMessage[word](second.game, "blip", tactus.MessageOptions{Delivery: tactus.Unreliable})
	tactus.NewRequest[word, word](second.game, "buy")
	second.greet = func(z *tactus.Zone, p *tactus.Player) {
		alarms.Emit(z, word{"new"})
		_ = alerts.SendTo(p, word{"new"})
		_ = blips.SendTo(p, word{"new"})
	}
	var lines, goals []int
	w, c := playAcross(t, first, second, func(r *tactus.Replica) {
		first.lines.On(r, func(l line, _ tactus.Stamp[clock.Instant]) { lines = append(lines, l.N) })
		first.goals.On(r, func(l line, _ tactus.Occurrence) { goals = append(goals, l.N) })
	})
	send := func(n int) {
		if err := first.lines.Send(c.Replica(), line{n}); err != nil {
			t.Fatalf("%v; the client ended with %v", err, c.Replica().Err())
		}
	}
	send(1)
	w.Run(time.Second)
	// This one waits out a reload in the saved session.
	c.Link.Cut(500 * ms)
	send(2)
	c.Reload()
	w.Run(5 * time.Second)
	if want := []int{1, 2}; !slices.Equal(lines, want) || !slices.Equal(goals, want) || w.Err() != nil {
		t.Errorf("got the lines %v and the goals %v; the errors are %v and %v", lines, goals, c.Replica().Err(), w.Err())
	}
}

func TestAnyOtherChangeOfSchemaIsRefusedByName(t *testing.T) {
	for want, change := range map[string]func(first, second *release){
		`the client lacks the kind "wall"`:  func(_, r *release) { tactus.NewKind[puck](r.game, "wall") },
		`the client lacks the kind "score"`: func(_, r *release) { tactus.NewShared[line](r.game, "score") },
		`the client lacks the input "pull"`: func(_, r *release) {
			tactus.NewInput(r.game, "pull", r.pucks, func(*tactus.Step, *puck, push) {})
		},
		`the server lacks the event "foul"`: func(r, _ *release) { tactus.NewEvent[line](r.game, "foul") },
		`the message "say" differs in the field "n"`: func(first, second *release) {
			tactus.NewMessage[line](first.game, "say", tactus.MessageOptions{})
			tactus.NewMessage[word](second.game, "say", tactus.MessageOptions{})
		},
		`the message "buy" differs`: func(first, second *release) {
			tactus.NewRequest[line, line](first.game, "buy")
			tactus.NewRequest[line, word](second.game, "buy")
		},
	} {
		first := newRelease("", 10)
		second := newRelease("", 10)
		change(first, second)
		w, c := playAcross(t, first, second, nil)
		if code, reason := closeCode(c); code != tactus.CodeSchema || !strings.HasSuffix(reason, want) {
			t.Errorf("want %s, got %q: %s", want, code, reason)
		}
		if zones := w.Zones(); len(zones) > 0 {
			t.Errorf("%s: the refused client opened %q", want, zones)
		}
	}
}

func TestAClientWithOtherStepsIsToldAndStopsPredicting(t *testing.T) {
	for _, story := range []struct {
		client, server string
		told           int
	}{{"a", "b", 1}, {"a", "a", 0}, {"a", "", 0}, {"", "b", 0}} {
		first := newRelease(story.client, 10)
		var early, late, removed int
		w, c := playAcross(t, first, newRelease(story.server, 30), func(r *tactus.Replica) { r.OnOutdated(func() { early++ }) })
		r := c.Replica()
		r.OnOutdated(func() { late++ })
		r.OnOutdated(func() { removed++ })()
		c.Link.Reset()
		w.Run(3 * time.Second)
		if early != story.told || late != story.told || removed > 0 {
			t.Errorf("%+v: the callbacks ran %d, %d and %d times", story, early, late, removed)
		}
		// The speeds differ, so a client that predicts is corrected all the time.
		drawn, _ := first.pucks.ViewOf(r, r.Entity())
		corrections := c.Stats().Corrections
		if drawn.X < 100 || (corrections == 0) != (story.told == 1) {
			t.Errorf("%+v: the puck is at %v after %d corrections", story, drawn.X, corrections)
		}
	}
}
