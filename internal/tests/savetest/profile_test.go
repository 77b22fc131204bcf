package savetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
)

func TestAMoveWaitsForTheCommitOfZoneAndProfile(t *testing.T) {
	for _, closes := range []bool{false, true} {
		g := newGrove(t)
		c := g.visit("ada", "a")
		g.disk.fail, g.disk.commits = errors.New("no space left on device"), nil
		p := g.player(t, "a")
		_ = g.Zone("a").Post(func(z *tactus.Zone) {
			purses.Get(p).Coins = 5
			p.Move("b")
			if closes {
				z.Close("the match is over")
			}
		})
		g.Run(2 * time.Second)
		equal(t, "zone before the commit", c.Replica().Zone(), "a")
		g.disk.fail = nil
		g.Run(5 * time.Second)
		equal(t, "zone after it", c.Replica().Zone(), "b")
		equal(t, "the commit", g.disk.commits[0], "zone/a profile/ada")
		equal(t, "coins", purses.Get(g.player(t, "b")).Coins, 5)
	}
}

func TestAnAccountIsInOneZoneAtATime(t *testing.T) {
	for _, lingers := range []bool{false, true} {
		g := newGrove(t)
		first := g.visit("ada", "a")
		purses.Get(g.player(t, "a")).Coins = 5
		if lingers {
			first.Link.Cut(time.Hour)
			g.Run(15 * time.Second)
		}
		g.visit("ada", "b")
		equal(t, "players left in the first zone", g.Zone("a").Stats().Players, 0)
		equal(t, "coins", purses.Get(g.player(t, "b")).Coins, 5)
		if !lingers {
			closedWith(t, first, "replaced", "another zone")
		}
	}
}

func TestJoinsOfOneAccountThatRaceLoseNothing(t *testing.T) {
	g := newGrove(t)
	joins := 0
	g.join = func(_ *tactus.Zone, p *tactus.Player) error {
		joins++
		purses.Get(p).Coins++
		return nil
	}
	g.SetStoreDelay(50 * time.Millisecond)
	var clients []*netsim.Client
	for i := range 12 {
		clients = append(clients, g.JoinWith("ada", link, netsim.ClientOptions{Zone: fmt.Sprint(i % 4)}))
	}
	g.Run(10 * time.Second)
	var playing []string
	for _, c := range clients {
		if c.Replica().Status() == tactus.Playing {
			playing = append(playing, c.Replica().Zone())
		}
	}
	if len(playing) != 1 || joins < 4 {
		t.Fatalf("after %d joins the account plays in %q", joins, playing)
	}
	equal(t, "coins", purses.Get(g.player(t, playing[0])).Coins, joins)
}

func TestAFullZoneTakesNoProfile(t *testing.T) {
	g := newGrove(t, func(r *tactus.Rules, _ *netsim.Options) { r.MaxPlayers = 1 })
	first := g.visit("ada", "a")
	g.visit("bob", "b")
	closedWith(t, g.visit("ada", "b"), "full", "full")
	equal(t, "status in the first zone", first.Replica().Status(), tactus.Playing)
}

func TestARefusedJoinLetsTheProfileGo(t *testing.T) {
	g := newGrove(t)
	g.join = func(z *tactus.Zone, p *tactus.Player) error {
		purses.Get(p).Coins++
		if z.Name() == "a" {
			return errors.New("not today")
		}
		return nil
	}
	closedWith(t, g.visit("ada", "a"), "refused", "not today")
	g.visit("ada", "b")
	equal(t, "coins", purses.Get(g.player(t, "b")).Coins, 1)
}

func TestABadProfileOrAccountHarmsNobodyElse(t *testing.T) {
	g := newGrove(t)
	bob := g.visit("bob", "a")
	g.disk.overwrite(t, "profile/ada", []byte("scribble"))
	before := g.disk.record("profile/ada")
	closedWith(t, g.visit("ada", "a"), "failed", `"profile/ada" does not load`)
	closedWith(t, g.visit(strings.Repeat("x", store.MaxKeyBytes), "a"), "auth", "at most")
	g.Run(time.Minute)
	untouched(t, g.disk, "profile/ada", before)
	equal(t, "the other player", bob.Replica().Status(), tactus.Playing)
}

func TestAGuestsProfileIsNotKept(t *testing.T) {
	g := newGrove(t)
	c := g.visit("", "a")
	p := g.player(t, "a")
	purses.Get(p).Coins = 5
	equal(t, "coins", purses.Get(p).Coins, 5)
	p.Move("b")
	g.Run(time.Minute)
	equal(t, "zone", c.Replica().Zone(), "b")
	equal(t, "coins in the next zone", purses.Get(g.player(t, "b")).Coins, 0)
	keys, _ := g.disk.Keys(t.Context(), "profile/")
	equal(t, "profiles", len(keys), 0)
}

func TestCrashesAtAnyPointOfAPortalMoveLeaveEveryItemOnce(t *testing.T) {
	for seed := range uint64(2) {
		dice, d := rand.New(rand.NewPCG(seed, 1)), new(disk)
		w, err := netsim.New(crashtest.Rules(), netsim.Options{Seed: seed, Store: d, SaveEvery: 300 * time.Millisecond})
		check(t, err)
		var ledger crashtest.Ledger
		for i, account := range []string{"ada", "bob", "cy", "di"} {
			w.JoinWith(account, link, netsim.ClientOptions{Zone: crashtest.Zones[i%2], FPS: 30}).OnFrame(ledger.TradingBot(account, dice.Uint64()))
		}
		for crash := range 50 {
			w.SetStoreDelay(time.Duration(dice.IntN(40)) * time.Millisecond)
			for range 20 {
				d.fail, d.failLate = nil, dice.IntN(2) == 0
				if dice.IntN(8) == 0 {
					d.fail = errors.New("timed out")
				}
				w.Run(time.Duration(dice.IntN(200_000)) * time.Microsecond)
			}
			if dice.IntN(2) == 0 {
				w.Restart(time.Minute)
			} else {
				w.Crash(crashtest.Zones[dice.IntN(2)])
			}
			if err := crashtest.Audit(t.Context(), d, ledger.Acknowledged()); err != nil {
				t.Fatalf("seed %d, crash %d: %v", seed, crash+1, err)
			}
		}
		check(t, w.Err())
		if commits, crossings := ledger.Counts(); commits < 200 || crossings < 200 {
			t.Errorf("seed %d: only %d commits and %d crossings", seed, commits, crossings)
		}
	}
}

func TestAJoinThatWaitsTooLongIsRefusedAndHoldsNothing(t *testing.T) {
	g := newGrove(t)
	g.visit("ada", "a")
	purses.Get(g.player(t, "a")).Coins = 5
	g.disk.fail = errors.New("no space left on device")
	second := g.visit("ada", "b")
	g.Run(5 * time.Second)
	closedWith(t, second, "timeout", "still being saved")
	g.disk.fail = nil
	g.Run(5 * time.Second)
	g.visit("ada", "c")
	equal(t, "coins", purses.Get(g.player(t, "c")).Coins, 5)
}

func TestAProfileIsNotWrittenUnnoticedAfterItsPlayerLeft(t *testing.T) {
	for how, write := range map[string]func(*tactus.Player, *purse){
		"fetched":           func(p *tactus.Player, _ *purse) { purses.Get(p).Coins++ },
		"through a pointer": func(_ *tactus.Player, kept *purse) { kept.Coins++ },
		"":                  func(*tactus.Player, *purse) {},
	} {
		g := newGrove(t)
		g.visit("ada", "a")
		p := g.player(t, "a")
		kept := purses.Get(p)
		kept.Coins = 5
		equal(t, "left before the move", p.Left(), false)
		p.Move("b")
		g.Run(2 * time.Second)
		equal(t, "left after it", p.Left(), true)
		g.Run(5 * time.Minute)
		write(p, kept)
		g.Run(time.Minute)
		if err := g.Err(); (err == nil) != (how == "") || err != nil && !strings.Contains(err.Error(), how) {
			t.Errorf("%q: the game's faults are %v", how, err)
		}
		equal(t, "coins", purses.Get(g.player(t, "b")).Coins, 5)
	}
}

func TestAJoinThatWasGivenUpEvictsNobody(t *testing.T) {
	g := newGrove(t)
	g.Zone("town")
	g.SetStoreDelay(2 * time.Second)
	first := g.JoinWith("ada", link, netsim.ClientOptions{Zone: "cave"})
	g.Run(300 * time.Millisecond)
	first.Close()
	g.SetStoreDelay(0)
	second := g.visit("ada", "town")
	g.Run(5 * time.Second)
	equal(t, "the second client", second.Replica().Status(), tactus.Playing)
}

func TestClosingDuringAMoveFreesTheSeat(t *testing.T) {
	g := newGrove(t)
	cave := g.Zone("cave")
	c := g.visit("ada", "town")
	g.SetStoreDelay(time.Second)
	ada := g.player(t, "town")
	purses.Get(ada).Coins++
	ada.Move("cave")
	g.Run(1600 * time.Millisecond)
	c.Close()
	g.Run(10 * time.Second)
	for p := range cave.Players() {
		t.Errorf("%s has a seat in the cave", p.Account())
	}
}
