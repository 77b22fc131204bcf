package server_test

import (
	"errors"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

func TestRooms(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, rules, server.Options{}).over(transport)
		code := read(r.join(client.Options{CreateRoom: true}), (*tactus.Replica).Zone)
		for _, typed := range []string{code, strings.ToLower(code), " " + code[:3] + "-" + code[3:] + "\n", code[:2] + " " + code[2:]} {
			if got := read(r.join(client.Options{Zone: typed}), (*tactus.Replica).Zone); got != code {
				t.Errorf("%q led to %q, not %q", typed, got, code)
			}
		}
		for _, mistyped := range []string{code[:5], code + "X", code[:5] + "A"} {
			r.refused(client.Options{Zone: mistyped}, "no_zone", "no room with the code "+mistyped)
		}
		r.refused(client.Options{Zone: strings.Repeat("a", 65)}, "no_zone", "at most 64 bytes")
		r.refused(client.Options{Zone: "a\nb"}, "no_zone", "printable")
		if s := r.Stats(); s.Zones != 1 || s.RefusedNames != 5 {
			t.Errorf("%d zones, %d refused names", s.Zones, s.RefusedNames)
		}
		for typed, want := range map[string]string{"": "main", " forest ": "forest", "2024": "2024", "Zürich 1": "Zürich 1"} {
			if got := read(r.join(client.Options{Zone: typed}), (*tactus.Replica).Zone); got != want {
				t.Errorf("%q led to %q", typed, got)
			}
		}
		made, err := r.CreateRoom()
		if err != nil {
			t.Fatal(err)
		}
		r.join(client.Options{Zone: made})
		await.Until(t, "the list of zones", func() bool { z := r.Zones(); return z[made].Players == 1 && z[code].Players == 5 })
	})
}

func TestAJoinThatRacesWithClosingReopensTheZone(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{}).over("websocket")
	first := r.join(client.Options{})
	held, release := make(chan bool, 1), make(chan struct{})
	if err := r.Post("main", func(z *tactus.Zone) { held <- true; <-release; z.Close("over") }); err != nil {
		t.Fatal(err)
	}
	receive(t, held)
	r.counts("the first join", func(s server.Stats) bool { return s.Handshakes == 0 })
	const racers = 20
	var joins sync.WaitGroup
	for range racers {
		joins.Go(func() {
			if _, err := r.dial(client.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	r.counts("the joins to wait", func(s server.Stats) bool { return s.Handshakes == racers })
	close(release)
	joins.Wait()
	receive(t, first.Done())
	closedWith(t, first.Err(), "closed", "over")
	r.counts("one new run, and the old one's counters", func(s server.Stats) bool {
		return s.OpenedZones == 2 && s.Players == racers && s.Joins == racers+1
	})
}

func TestAnEmptyZoneCloses(t *testing.T) {
	t.Parallel()
	brief := rules
	brief.CloseAfter = 50 * time.Millisecond
	r := start(t, brief, server.Options{})
	r.join(client.Options{}).Close()
	r.counts("the zone to close", func(s server.Stats) bool { return s.Zones == 0 && s.Joins == 1 })
	if err := r.Post("main", func(*tactus.Zone) {}); !errors.Is(err, server.ErrNoZone) {
		t.Errorf("a post to it: %v", err)
	}
}

func TestAPanicEndsOneZone(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, tactus.Rules{Game: game, Open: func(z *tactus.Zone) tactus.Match {
			if z.Name() == "cursed" {
				panic("at once")
			}
			return rules.Open(z)
		}}, server.Options{}).over(transport)
		doomed, safe := r.join(client.Options{Zone: "a"}), r.join(client.Options{Zone: "b"})
		if err := r.Post("a", func(*tactus.Zone) { panic("boom") }); err != nil {
			t.Fatal(err)
		}
		receive(t, doomed.Done())
		closedWith(t, doomed.Err(), "failed", "game's code")
		r.refused(client.Options{Zone: "cursed"}, "failed", "game's code")
		r.plays(safe)
		r.plays(r.join(client.Options{Zone: "a"}))
		await.Until(t, "the stack in the log", func() bool {
			return strings.Contains(r.log.String(), "boom") && strings.Contains(r.log.String(), "zones_test.go")
		})
		if got := r.Stats().Panics; got != 2 {
			t.Errorf("%d panics", got)
		}
	})
}

func TestAMoveKeepsTheAccountAndPassesThePolicy(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := start(t, rules, server.Options{Authenticate: once(), AllowZone: func(_, zone string) error {
			if zone != "main" {
				return errors.New("find the portal")
			}
			return nil
		}}).over(transport)
		r.refused(client.Options{Zone: "vault", Token: "eve"}, "no_zone", "find the portal")
		r.refused(client.Options{CreateRoom: true, Token: "bob"}, "no_zone", "find the portal")
		c := r.join(client.Options{Token: "ada"})
		ask(r, "main", func(z *tactus.Zone) bool {
			for p := range z.Players() {
				p.Move("vault")
			}
			return true
		})
		playUntil(t, c, "the ship in the vault", func(rep *tactus.Replica) bool {
			ship, _ := ships.ViewOf(rep, rep.Entity())
			return rep.Zone() == "vault" && ship.Account == "ada" && ship.From == "main"
		})
		r.plays(r.join(client.Options{Token: "ada", Saved: c.Suspend()}))
		if regexp.MustCompile(`[\w-]{100}`).MatchString(r.log.String()) {
			t.Errorf("a ticket is in the log:\n%s", r.log)
		}
	})
}
