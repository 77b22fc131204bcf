package tactus_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type bareMatch struct{}

func (bareMatch) Join(*tactus.Zone, *tactus.Player) error { return nil }
func (bareMatch) Tick(*tactus.Zone)                       {}

type (
	pointerLeaver struct{ bareMatch }
	shortDropper  struct{ bareMatch }
	silentWaker   struct{ bareMatch }
	ownCloser     struct{ bareMatch }
	inherits      struct{ shortDropper }
	withDatabase  struct {
		bareMatch
		io.Closer
	}
)

func (*pointerLeaver) Leave(*tactus.Zone, *tactus.Player) {}
func (shortDropper) Drop(*tactus.Player)                  {}
func (*silentWaker) Wake(*tactus.Zone, time.Duration)     {}
func (ownCloser) Close()                                  {}

func TestAHookThatCouldNeverRunIsAnErrorThatNamesIt(t *testing.T) {
	for _, test := range []struct {
		match tactus.Match
		want  string
	}{
		{pointerLeaver{}, "the hook Leave of tactus_test.pointerLeaver has a pointer receiver"},
		{shortDropper{}, "Drop of tactus_test.shortDropper is named like a hook, and so must be a func(*tactus.Zone, *tactus.Player)"},
		{silentWaker{}, "the method Wake"},
		{&silentWaker{}, "the method Wake"},
		{ownCloser{}, "the method Close"},
		{&inherits{}, "the method Drop"},
		{nil, "returned no match"},
		{&pointerLeaver{}, "<nil>"},
		{&withDatabase{}, "<nil>"},
	} {
		rules := tactus.Rules{Game: tactus.NewGame("hooks"), Open: func(*tactus.Zone) tactus.Match { return test.match }}
		w, err := netsim.New(rules, netsim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		w.Zone("")
		if got := fmt.Sprint(w.Err()); !strings.Contains(got, test.want) {
			t.Errorf("%T: got %s, want %s", test.match, got, test.want)
		}
	}
}
