package server_test

import (
	"errors"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/server"
)

func TestPlayersHearTheEventThatEndsAMatch(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		duel := tactus.NewGame("duel")
		over := tactus.NewEvent[struct{ Winner string }](duel, "over")
		r := start(t, tactus.Rules{Game: duel, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}, server.Options{})
		winners := make(chan string, 2)
		o := client.Options{Transport: transport, Setup: func(rep *tactus.Replica) {
			over.On(rep, func(e struct{ Winner string }, _ tactus.Occurrence) { winners <- e.Winner })
		}}
		join := func() *client.Client {
			c, err := client.Dial(t.Context(), r.url, duel, o)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(c.Close)
			return c
		}
		present, away := join(), join()
		if err := errors.Join(present.WaitSynchronised(t.Context()), away.WaitSynchronised(t.Context())); err != nil {
			t.Fatal(err)
		}
		o.Saved = away.Suspend()
		ask(r, "main", func(z *tactus.Zone) bool {
			over.Emit(z, struct{ Winner string }{"ada"})
			z.Close("the match is over")
			return true
		})
		closedWith(t, present.Run(t.Context(), 60, nil), "closed", "match is over")
		_, err := client.Dial(t.Context(), r.url, duel, o)
		closedWith(t, err, "closed", "match is over")
		if len(winners) != 2 || <-winners != "ada" || r.Stats().OpenedZones != 1 {
			t.Errorf("%d heard it, and %d zones were opened", len(winners), r.Stats().OpenedZones)
		}
	})
}

// cellar moves whoever joins the default zone to one that AllowZone keeps shut, and returns a ticket for it.
func cellar(t *testing.T) (r *rig, withTicket func(*wire.Hello)) {
	t.Parallel()
	r = start(t, tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		if z.Name() == "main" {
			p.Move("cellar")
		}
		return nil
	})}, server.Options{AllowZone: func(_, zone string) error {
		if zone != "main" {
			return errors.New("it is locked")
		}
		return nil
	}})
	ticket := r.peer().hello(nil).await(func(e *wire.ServerEnvelope) bool { return e.HasRedirect }).Redirect.Ticket
	return r, func(h *wire.Hello) { h.Zone, h.Ticket = "cellar", ticket }
}

func TestATicketOpensOnlyItsZone(t *testing.T) {
	r, withTicket := cellar(t)
	r.peer().hello(func(h *wire.Hello) { withTicket(h); h.Zone = "vault" }).toldGoodbye("no_zone", "locked")
}

func TestATicketLetsOnePlayerIn(t *testing.T) {
	r, withTicket := cellar(t)
	first := r.peer().hello(withTicket).welcomed()
	p := r.peer().hello(withTicket)
	if again := p.welcomed(); again.Welcome.PlayerID != first.Welcome.PlayerID {
		t.Fatalf("a client that missed its welcome became player %d", again.Welcome.PlayerID)
	}
	p.SendReliable((&wire.ClientEnvelope{Epoch: first.Epoch, HasPing: true}).Append(nil))
	p.await(func(e *wire.ServerEnvelope) bool { return len(e.Pongs) > 0 })
	r.peer().hello(withTicket).toldGoodbye("replaced", "another connection")

	p.SendReliable((&wire.ClientEnvelope{Epoch: first.Epoch, HasGoodbye: true}).Append(nil))
	p.toldGoodbye("left", "left")
	r.peer().hello(withTicket).toldGoodbye("no_zone", "locked")
	ask(r, "cellar", func(z *tactus.Zone) bool { z.Close(""); return true })
	r.counts("the zone to close", func(s server.Stats) bool { return s.Zones == 1 })
	r.peer().hello(withTicket).toldGoodbye("no_zone", "locked")
	if s := r.Stats(); s.Joins != 2 || s.RefusedTickets != 2 {
		t.Errorf("%d joins, %d refused tickets", s.Joins, s.RefusedTickets)
	}
}

func TestAClientWithAVoidTicketGoesByItsToken(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{Authenticate: once()})
	saved := wire.SavedSession{Zone: "cellar", Ticket: "from before a restart"}
	playUntil(t, r.join(client.Options{Token: "ada", Saved: saved.Append(nil)}), "its ship", func(rep *tactus.Replica) bool {
		ship, _ := ships.ViewOf(rep, rep.Entity())
		return rep.Zone() == "cellar" && ship.Account == "ada" && ship.From == ""
	})
}
