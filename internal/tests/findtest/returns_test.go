package findtest

import (
	"errors"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func refuseCave(z *tactus.Zone, _ *tactus.Player) error {
	if z.Name() == "cave" {
		return errors.New("too dark")
	}
	return nil
}

func TestAPlayerThatIsSentBackHasItsSeatThoughTheDoorHasClosed(t *testing.T) {
	w := newWorld(t)
	w.onJoin = refuseCave
	ada, bob := w.play("ada", netsim.ClientOptions{}), w.play("bob", netsim.ClientOptions{})
	w.Zone("").SetSeats(0)
	w.player(ada).Move("cave")
	w.Run(3 * sec)
	wantTogether(t, bob, ada)
}

func TestAPlayerThatIsSentBackToAQueuesRoomKeepsItsTeam(t *testing.T) {
	w := newWorld(t)
	w.onJoin = refuseCave
	ada, bob := w.play("ada", forDuel), w.play("bob", forDuel)
	team := w.team(bob)
	cat := w.play("cat", forDuel)
	w.player(bob).Move("cave")
	w.Run(3 * sec)
	wantTogether(t, ada, bob)
	equal(t, "its team", w.team(bob), team)
	wantStatus(t, cat, tactus.Queued)
}

func TestTheSeatThatAPlayerHasLeftIsFreeOnceItHasArrived(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada", netsim.ClientOptions{})
	w.Zone("").SetSeats(1)
	w.player(ada).Move("cave")
	w.Run(sec)
	wantStatus(t, w.play("bob", netsim.ClientOptions{}), tactus.Playing)
}

func TestAClientThatMissesItsWayBackIsToldAgain(t *testing.T) {
	for name, miss := range map[string]func(*netsim.Client){
		"an outage": func(c *netsim.Client) { c.Link.Cut(14 * sec) },
		"a reload":  func(c *netsim.Client) { c.Reload() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ada := w.play("ada", netsim.ClientOptions{})
			refusals := 0
			w.onJoin = func(z *tactus.Zone, p *tactus.Player) error {
				if z.Name() == "cave" {
					refusals++
				}
				return refuseCave(z, p)
			}
			w.player(ada).Move("cave")
			w.RunUntil(5*sec, func() bool { return refusals > 0 })
			miss(ada)
			w.Run(40 * sec)
			wantStatus(t, ada, tactus.Playing)
			w.wantLog("ada joins main", "ada leaves main", "ada joins main", "ada cannot go to cave: refused")
			equal(t, "the refusals", refusals, 1)
		})
	}
}

func TestAMatchedPlayerWhoseSeatOrRoomHasGoneIsFirstInTheQueueAgain(t *testing.T) {
	for name, lose := range map[string]func(*world, *netsim.Client){
		"the seat": func(_ *world, c *netsim.Client) { c.Link.Cut(16 * sec) },
		"the room": func(w *world, _ *netsim.Client) { w.Crash(w.Zones()[0]) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ada := w.play("ada", forDuel)
			bob := w.join("bob", forDuel)
			w.RunUntil(5*sec, func() bool { return len(w.Zones()) > 0 })
			lose(w, bob)
			w.Run(30 * sec)
			wantTogether(t, ada, bob)
		})
	}
}

func TestAMatchedPlayerThatTheGameRefusesIsNotQueuedAgain(t *testing.T) {
	w := newWorld(t)
	w.onJoin = func(_ *tactus.Zone, p *tactus.Player) error {
		if p.Account() == "bob" {
			return errors.New("banned")
		}
		return nil
	}
	w.play("ada", forDuel)
	bob := w.play("bob", forDuel)
	w.Run(2 * sec)
	wantClosed(t, bob, tactus.CodeRefused, "banned")
}

func TestOneAccountHasOneSeatHeld(t *testing.T) {
	w := newWorld(t)
	w.Zone("cave").SetSeats(2)
	for range 4 {
		c := w.play("eve", netsim.ClientOptions{})
		c.Link.Cut(time.Hour)
		w.player(c).Move("cave")
		w.Run(100 * ms)
	}
	wantStatus(t, w.play("ada", netsim.ClientOptions{Zone: "cave"}), tactus.Playing)
	wantStatus(t, w.play("eve", netsim.ClientOptions{Zone: "cave"}), tactus.Playing)
}
