package findtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAPortalToAFullZoneLeavesThePlayerWhereItWas(t *testing.T) {
	w := newWorld(t)
	w.Zone("cave").SetSeats(1)
	w.play("bob", netsim.ClientOptions{Zone: "cave"})
	statuses := 0
	ada := w.play("ada", netsim.ClientOptions{})
	ada.Replica().OnStatus(func(tactus.Status) { statuses++ })
	p := w.player(ada)
	w.wantLog("bob joins cave", "ada joins main")

	enter.Send(ada.Replica(), Chat{"cave"}, nil)
	_ = chat.Send(ada.Replica(), Chat{"oh"})
	w.Run(sec)
	p.Move("no\x00where")
	w.Run(sec)
	w.wantLog("ada cannot go to cave: full", "ada says oh", "ada cannot go to no\x00where: no_zone")
	if w.player(ada) != p || statuses > 0 {
		t.Errorf("it is another player, or its client has changed status %d times", statuses)
	}
}

func TestAPlayerThatTheOtherZonesJoinRefusesIsSentBack(t *testing.T) {
	w := newWorld(t)
	w.onJoin = func(z *tactus.Zone, p *tactus.Player) error {
		purses.Get(p).Gold++
		if z.Name() == "cave" {
			return errors.New("too dark")
		}
		return nil
	}
	ada := w.play("ada", netsim.ClientOptions{})
	dots.Get(w.Zone(""), w.player(ada).Entity()).X = 42
	w.player(ada).Move("cave")
	w.Run(2 * sec)
	w.wantLog("ada joins main", "ada leaves main", "ada joins main", "ada cannot go to cave: refused")
	dot, _ := dots.ViewOf(ada.Replica(), ada.Replica().Entity())
	equal(t, "where it is", dot.X, 42)
	equal(t, "its gold", purses.Get(w.player(ada)).Gold, 2)
}

func TestAPlayerWithNoWayBackIsToldWhyItWasRefused(t *testing.T) {
	w := newWorld(t)
	w.onJoin = func(z *tactus.Zone, p *tactus.Player) error {
		switch z.Name() {
		case "cave":
			w.Zone("main").Close("over")
			return errors.New("too dark")
		case "door":
			p.Move("cave")
		}
		return nil
	}
	ada := w.play("ada", netsim.ClientOptions{})
	w.player(ada).Move("cave")
	w.Run(2 * sec)
	wantClosed(t, ada, tactus.CodeRefused, "too dark")
	bob := w.play("bob", netsim.ClientOptions{Zone: "door"})
	wantClosed(t, bob, tactus.CodeRefused, "too dark")
}

func TestASeatIsHeldForAPlayerOnItsWayAndThenGivenUp(t *testing.T) {
	w := newWorld(t)
	w.Zone("cave").SetSeats(1)
	ada, bob := w.play("ada", netsim.ClientOptions{}), w.play("bob", netsim.ClientOptions{})
	ada.Link.Cut(5 * sec)
	w.player(ada).Move("cave")
	wantClosed(t, w.play("cat", netsim.ClientOptions{Zone: "cave"}), tactus.CodeFull, "full")
	w.Run(12 * sec)
	wantStatus(t, ada, tactus.Playing)
	equal(t, "its zone", ada.Replica().Zone(), "cave")

	ada.Close()
	w.Run(sec)
	bob.Link.Cut(20 * sec)
	w.player(bob).Move("cave")
	w.Run(16 * sec)
	wantStatus(t, w.play("cat", netsim.ClientOptions{Zone: "cave"}), tactus.Playing)
	w.log = nil
	w.Run(10 * sec)
	w.wantLog("bob joins main", "bob cannot go to cave: full")
}

func TestPlayersMoveAllOrNone(t *testing.T) {
	w := newWorld(t)
	w.Zone("cave").SetSeats(1)
	ada, bob := w.play("ada", netsim.ClientOptions{}), w.play("bob", netsim.ClientOptions{})
	w.log = nil
	z := w.Zone("")
	_ = z.Move(tactus.Destination{Zone: "cave"}, w.player(ada), w.player(bob))
	w.Run(sec)
	w.wantLog("ada cannot go to cave: full", "bob cannot go to cave: full")

	// A rematch: the zone closes in the same hook.
	_ = z.Move(tactus.Destination{NewRoom: true, Params: setups.With(Setup{Mode: "again"})}, slices.Collect(z.Players())...)
	z.Close("over")
	w.Run(sec)
	wantTogether(t, ada, bob)
	equal(t, "the new room's mode", setups.Of(w.Zone(ada.Replica().Zone())).Mode, "again")
	equal(t, "the zones", len(w.Zones()), 2)
}

type Rock struct{ Size int }

func TestAGameHearsNothingOfAPlayerWhoseZoneIsLoading(t *testing.T) {
	quarry := tactus.NewGame("quarry")
	tactus.NewKind[Rock](quarry, "rock").Persist()
	tolls := 0
	w, err := netsim.New(tactus.Rules{Game: quarry, Open: func(*tactus.Zone) tactus.Match { return tollGate{&tolls} }}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w.Zone("gate")
	for i, delay := range []time.Duration{300 * ms, 3 * sec} {
		w.SetStoreDelay(delay)
		c := w.JoinWith(fmt.Sprint("p", i), usual, netsim.ClientOptions{Zone: "gate"})
		w.Run(10 * sec)
		wantStatus(t, c, tactus.Playing)
		equal(t, "its zone", c.Replica().Zone(), fmt.Sprint("beyond p", i))
		equal(t, "the tolls", tolls, i+1)
	}
}

type tollGate struct{ tolls *int }

func (tollGate) Join(*tactus.Zone, *tactus.Player) error { return nil }

func (g tollGate) Tick(z *tactus.Zone) {
	for p := range z.Players() {
		if z.Name() == "gate" {
			*g.tolls++
			p.Move("beyond " + p.Account())
		}
	}
}

func TestAllThatAJoinMovesGoOrStayTogether(t *testing.T) {
	for to, code := range map[string]string{"cave": tactus.CodeFull, duel.Zone(): tactus.CodeInvalid} {
		w := newWorld(t)
		w.Zone("cave").SetSeats(1)
		w.onJoin = func(z *tactus.Zone, _ *tactus.Player) error {
			if all := slices.Collect(z.Players()); len(all) == 2 {
				return z.Move(tactus.Destination{Zone: to}, all...)
			}
			return nil
		}
		ada, bob := w.play("ada", netsim.ClientOptions{}), w.play("bob", netsim.ClientOptions{})
		wantTogether(t, ada, bob)
		w.wantLog("ada joins main", "bob joins main", "ada cannot go to "+to+": "+code, "bob cannot go to "+to+": "+code)
	}
}

func TestAMoveToARoomOpensNoZone(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada", netsim.ClientOptions{})
	_ = w.Zone("").Move(tactus.Destination{Room: "7KMXPT"}, w.player(ada))
	w.Run(sec)
	w.wantLog("ada joins main", "ada cannot go to 7KMXPT: no_zone")

	code := w.CreateRoom(tactus.ParamsValue{})
	_ = w.Zone("").Move(tactus.Destination{Room: strings.ToLower(code) + "."}, w.player(ada))
	w.Run(sec)
	equal(t, "its zone", ada.Replica().Zone(), code)
}

func TestAMoveThatIsNotSettledIsAnnouncedBeforeLeave(t *testing.T) {
	w := newWorld(t)
	w.Zone("cave").SetSeats(0)
	p := w.player(w.play("ada", netsim.ClientOptions{}))
	w.log = nil
	w.onTick = func(z *tactus.Zone) {
		if z.Name() == "main" {
			p.Move("cave")
			w.onTick = nil
		}
	}
	w.RunUntil(sec, func() bool { return w.onTick == nil })
	w.Drain("main")
	w.Run(50 * ms)
	w.wantLog("ada cannot go to cave: full", "ada leaves main")
}

type unhurried struct{ match }

func (unhurried) Drain(*tactus.Zone) {}

func TestAPortalToAZoneThatIsShuttingDownLeavesThePlayerWhereItWas(t *testing.T) {
	var w *world
	w = newWorld(t, func(r *tactus.Rules, _ *netsim.Options) {
		r.Open = func(*tactus.Zone) tactus.Match { return unhurried{match{w}} }
	})
	ada := w.play("ada", netsim.ClientOptions{})
	w.play("bob", netsim.ClientOptions{Zone: "cave"})
	w.Drain("cave")
	w.player(ada).Move("cave")
	w.Run(sec)
	w.wantLog("ada joins main", "bob joins cave", "ada cannot go to cave: shutdown")
}

func TestSpectatorsFollowAMove(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada", netsim.ClientOptions{})
	eye := w.play("eye", netsim.ClientOptions{Zone: "main", Spectate: true})
	z := w.Zone("")
	_ = z.Move(tactus.Destination{NewRoom: true}, slices.AppendSeq(slices.Collect(z.Players()), z.Spectators())...)
	z.Close("over")
	w.Run(3 * sec)
	wantTogether(t, ada, eye)
	equal(t, "the spectators", len(slices.Collect(w.Zone(eye.Replica().Zone()).Spectators())), 1)
}
