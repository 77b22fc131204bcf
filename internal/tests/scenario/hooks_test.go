package scenario

import (
	"errors"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

type (
	onlyDrop struct {
		tactus.Match
		tactus.Dropper
	}
	onlyReturn struct {
		tactus.Match
		tactus.Returner
	}
)

func TestDropAndReturnEachWorkAlone(t *testing.T) {
	m := &match{players: map[string]*tactus.Player{}}
	for hook, partial := range map[string]tactus.Match{"drop": onlyDrop{m, m}, "return": onlyReturn{m, m}} {
		m.hooks = nil
		w, err := netsim.New(tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match { return partial }}, netsim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c := w.Join("ada", usual)
		w.Run(sec)
		c.Link.Cut(12 * sec)
		w.Run(25 * sec)
		if want := []string{"join ada", hook + " ada"}; !slices.Equal(m.hooks, want) {
			t.Errorf("hooks %q, want %q", m.hooks, want)
		}
	}
}

func TestTheMoveThatClosesAZoneGetsItsReplyAndItsMessage(t *testing.T) {
	s := newStage(t)
	buy.Handle(s.zone, func(_ *tactus.Player, n Note) (Note, error) {
		s.zone.Close("game over")
		return n, letter.Broadcast(s.zone, Note{Text: "ada wins"})
	})
	r := s.Join("ada", usual).Replica()
	result, outcome := "", errors.New("no reply")
	letter.On(r, func(n Note, _ tactus.Stamp[clock.Instant]) { result = n.Text })
	s.Run(sec)
	buy.Send(r, Note{}, func(_ Note, err error) { outcome = err })
	s.Run(sec)
	if outcome != nil || result != "ada wins" || r.Status() != tactus.Closed {
		t.Errorf("reply %v, message %q, status %s", outcome, result, r.Status())
	}
}
