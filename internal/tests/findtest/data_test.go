package findtest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestJoinDataAndClaimsReachJoinAndFollowAMoveAndARestart(t *testing.T) {
	var tickets []string
	w := newWorld(t, func(_ *tactus.Rules, o *netsim.Options) {
		o.OnPacket = func(p netsim.Packet) {
			var out wire.ServerEnvelope
			if !p.Up && out.Unmarshal(bytes.Clone(p.Bytes)) == nil && out.HasRedirect {
				tickets = append(tickets, out.Redirect.Ticket)
			}
		}
	})
	ada := w.play("ada 1500", netsim.ClientOptions{JoinData: hellos.With(Hello{Name: "<b>Ada", Hat: 2})})
	check := func(when string) {
		t.Helper()
		equal(t, "the join data "+when, hellos.Of(w.player(ada)), Hello{Name: "<b>Ada", Hat: 2})
		equal(t, "the claims "+when, ranks.Of(w.player(ada)), Rank{Rating: 1500, Secret: "of ada"})
	}
	check("at first")
	w.player(ada).Move("cave")
	w.Run(sec)
	equal(t, "the zone", ada.Replica().Zone(), "cave")
	check("after a move")
	w.Restart(0)
	w.Run(2 * sec)
	check("after a restart")

	ticket, err := base64.RawURLEncoding.DecodeString(tickets[0])
	if err != nil || bytes.Contains(ticket, []byte("Claims")) {
		t.Errorf("a client can read its ticket: %q, %v", ticket, err)
	}
}

func TestWhatAClientLeavesOutIsWithinItsBounds(t *testing.T) {
	w := newWorld(t)
	equal(t, "the join data", hellos.Of(w.player(w.play("ada", netsim.ClientOptions{}))), Hello{Hat: 1})
}

func TestOptionsThatMakeNoSenseAreNamed(t *testing.T) {
	for want, o := range map[string]netsim.ClientOptions{
		"field Name has 13 bytes":              {JoinData: hellos.With(Hello{Name: "Ada Lovelace!", Hat: 1})},
		"field Seats is 51":                    {CreateRoom: true, Params: setups.With(Setup{Seats: 51})},
		"no field Begun":                       {Browse: true, Filter: posters.Where(Poster{}, "Begun")},
		"QuickMatch and Queue do not go":       {QuickMatch: true, Queue: duel},
		"Params goes only with CreateRoom":     {Zone: "cave", Params: setups.With(Setup{})},
		"Filter goes only with QuickMatch":     {Filter: posters.Where(Poster{Mode: "duel"})},
		"Party goes only with Queue":           {Party: tactus.Party{Code: "us", Size: 2}},
		"Spectate goes only with Zone or Room": {Spectate: true, QuickMatch: true},
	} {
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestParametersComeFromWhoeverOpensAZone(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada", netsim.ClientOptions{CreateRoom: true, Params: setups.With(Setup{Mode: "tag", Seats: 1})})
	room := w.Zone(ada.Replica().Zone())
	equal(t, "a client's", setups.Of(room), Setup{Mode: "tag", Seats: 1})
	equal(t, "its opener", room.OpenedBy(), tactus.OpenedByCreateRoom)
	wantClosed(t, w.play("bob", netsim.ClientOptions{Room: room.Name()}), tactus.CodeFull, "it takes 1 players")

	equal(t, "the server's", setups.Of(w.Zone(w.CreateRoom(setups.With(Setup{Mode: "own"})))).Mode, "own")

	if err := room.Move(tactus.Destination{Zone: "cave", Params: setups.With(Setup{Mode: "dark"})}, w.player(ada)); err != nil {
		t.Fatal(err)
	}
	w.Run(sec)
	equal(t, "a move's", setups.Of(w.Zone("cave")).Mode, "dark")
	equal(t, "its opener", w.Zone("cave").OpenedBy(), tactus.OpenedByMove)
}

func TestARoomIsFoundByItsCodeAsPeopleWriteItAndIsNeverOpened(t *testing.T) {
	w := newWorld(t)
	code := w.CreateRoom(tactus.ParamsValue{})
	for _, typed := range []string{code + ".", " " + strings.ToLower(code) + "!", "“" + code[:3] + "-" + code[3:] + "”,", "(" + code + ")"} {
		for _, o := range []netsim.ClientOptions{{Room: typed}, {Zone: typed}} {
			c := w.play("", o)
			wantStatus(t, c, tactus.Playing)
			equal(t, "the room of "+typed, c.Replica().Zone(), code)
		}
	}
	wantClosed(t, w.play("", netsim.ClientOptions{Room: "ABCDEF"}), tactus.CodeNoZone, "no room with the code ABCDEF")
	equal(t, "the number of zones", len(w.Zones()), 1)
}

func TestASpectatorTakesNoSeatAndControlsNothing(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada", netsim.ClientOptions{CreateRoom: true, Params: setups.With(Setup{Seats: 1}), JoinData: hellos.With(Hello{Name: "Ada", Hat: 1})})
	z := w.Zone(ada.Replica().Zone())
	watch := netsim.ClientOptions{Room: z.Name(), Spectate: true}
	wantClosed(t, w.play("spy", watch), tactus.CodeRefused, "no spies")
	// An account may watch the zone that it plays in.
	eve, twin := w.play("eve", watch), w.play("ada", watch)
	wantClosed(t, w.play("max", watch), tactus.CodeFull, "2 spectators")
	wantTogether(t, ada, eve, twin)
	dot, _ := dots.ViewOf(eve.Replica(), ada.Replica().Entity())
	equal(t, "what it sees", dot.Name, "Ada")
	equal(t, "the players", len(slices.Collect(z.Players())), 1)
	equal(t, "the spectators", z.Stats().Spectators, 2)

	for p := range z.Spectators() {
		stick.Control(p, ada.Replica().Entity())
	}
	var refusal error
	_ = chat.Send(eve.Replica(), Chat{"boo"})
	enter.Send(eve.Replica(), Chat{"cave"}, func(_ Chat, err error) { refusal = err })
	w.Run(sec)
	equal(t, "its entity", eve.Replica().Entity(), 0)
	equal(t, "its request is refused", errors.Is(refusal, tactus.ErrRefused), true)
	chat.AllowSpectators(z)
	_ = chat.Send(eve.Replica(), Chat{"bravo"})
	w.Run(sec)
	twin.Close()
	w.Run(sec)
	w.wantLog("ada joins "+z.Name(), "eve says bravo")
	wantTogether(t, ada, eve, w.play("max", watch))

	wantClosed(t, w.play("max", netsim.ClientOptions{Zone: "cave", Spectate: true}), tactus.CodeNoZone, "cave")
}

func TestAGameTakesNoSpectatorsUnlessItSaysSo(t *testing.T) {
	w := newWorld(t, func(r *tactus.Rules, _ *netsim.Options) { r.MaxSpectators = 0 })
	w.play("ada", netsim.ClientOptions{})
	wantClosed(t, w.play("eve", netsim.ClientOptions{Spectate: true}), tactus.CodeRefused, "no spectators")
}

func TestClientsComeBackFromARestart(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada", netsim.ClientOptions{})
	bob := w.play("bob", netsim.ClientOptions{QuickMatch: true})
	before := bob.Replica().Zone()
	w.Drain("main")
	w.Drain(before)
	w.Run(2 * sec)
	wantStatus(t, ada, tactus.Playing)
	wantStatus(t, bob, tactus.Playing)
	if bob.Replica().Zone() == before {
		t.Error("the room that has closed is open")
	}
}

func TestAReloadOpensNoZoneThatWasAskedForAsARoom(t *testing.T) {
	w := newWorld(t)
	w.Zone("attic")
	ada := w.play("ada", netsim.ClientOptions{Room: "attic"})
	w.Crash("attic")
	ada.Reload()
	w.Run(2 * sec)
	wantClosed(t, ada, tactus.CodeNoZone, "")
}
