package savetest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
)

// runRelease has ada visit one release of a game, and returns the fault that the world reports.
func runRelease(t *testing.T, s store.Store, g *tactus.Game, join func(*tactus.Zone, *tactus.Player)) error {
	t.Helper()
	joined := false
	open := tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		joined = true
		join(z, p)
		return nil
	})
	w, err := netsim.New(tactus.Rules{Game: g, Open: open, Settings: tactus.Settings{Rate: 10}}, netsim.Options{Store: s})
	check(t, err)
	c := w.Join("ada", link)
	w.Run(time.Second)
	c.Close()
	w.Run(time.Minute)
	equal(t, "ada joined", joined, w.Err() == nil)
	return w.Err()
}

func runKind[T any](t *testing.T, s store.Store, name string, was []string, play func(*tactus.Zone, *tactus.Kind[T])) {
	t.Helper()
	g := tactus.NewGame("town")
	kind := tactus.NewKind[T](g, name).Persist().Was(was...)
	check(t, runRelease(t, s, g, func(z *tactus.Zone, _ *tactus.Player) { play(z, kind) }))
}

func runProfile[T any](t *testing.T, s store.Store, play func(*T), migrations ...tactus.Migration[T]) error {
	t.Helper()
	g := tactus.NewGame("town")
	profile := tactus.NewProfile(g, migrations...)
	return runRelease(t, s, g, func(_ *tactus.Zone, p *tactus.Player) { play(profile.Get(p)) })
}

func TestAZoneKeepsWhatAReleaseDoesNotDeclare(t *testing.T) {
	type coffer struct {
		Gold, Gems, Lock int
		Loot             int `tactus:"-"`
		trap             string
	}
	type crate struct {
		_     struct{} `tactus:"dropped=Lock"`
		Coins int      `tactus:"was=Gold"`
	}
	var id tactus.ID
	s := new(store.Memory)
	runKind(t, s, "coffer", nil, func(z *tactus.Zone, k *tactus.Kind[coffer]) { id = k.Spawn(z, coffer{100, 2, 3, 4, "gas"}) })
	runKind(t, s, "spark", nil, func(z *tactus.Zone, k *tactus.Kind[spark]) {
		equal(t, "a new entity's ID is above the carried one's", k.Spawn(z, spark{}) > id, true)
	})
	runKind(t, s, "crate", []string{"coffer"}, func(z *tactus.Zone, k *tactus.Kind[crate]) { k.Get(z, id).Coins++ })
	runKind(t, s, "coffer", nil, func(z *tactus.Zone, k *tactus.Kind[coffer]) {
		equal(t, "after a roll-back", *k.Get(z, id), coffer{101, 2, 0, 4, "gas"})
	})
}

func TestAKindThatIsNoLongerPersistentStaysUntilDropped(t *testing.T) {
	s := new(store.Memory)
	runKind(t, s, "spark", nil, func(z *tactus.Zone, k *tactus.Kind[spark]) { k.Spawn(z, spark{}) })
	for _, dropped := range [][]string{nil, {"spark"}} {
		g := tactus.NewGame("town")
		tactus.NewKind[spark](g, "spark")
		tactus.NewShared[weather](g, "sky").Persist()
		g.DropSaved(dropped...)
		check(t, runRelease(t, s, g, func(*tactus.Zone, *tactus.Player) {}))
		runKind(t, s, "spark", nil, func(z *tactus.Zone, k *tactus.Kind[spark]) { equal(t, "sparks", k.Len(z), 1-len(dropped)) })
	}
	panicsWith(t, "DropSaved", func(g *tactus.Game) {
		g.DropSaved("a")
		tactus.NewKind[spark](g, "a").Persist()
	})
	panicsWith(t, "DropSaved", func(g *tactus.Game) {
		tactus.NewKind[spark](g, "a").Persist()
		g.DropSaved("a")
	})
}

func TestAServerOnlyFieldTakesTheOptionsOfSaves(t *testing.T) {
	type (
		before struct{ Gold, Path int }
		after  struct {
			Loot  int  `tactus:"-,was=Gold"`
			Path  *int `tactus:"-,transient"`
			cache *int `tactus:"transient"`
		}
		blended struct {
			X float64 `tactus:"-,lerp"`
		}
	)
	var id tactus.ID
	s := new(store.Memory)
	runKind(t, s, "safe", nil, func(z *tactus.Zone, k *tactus.Kind[before]) { id = k.Spawn(z, before{Gold: 9}) })
	runKind(t, s, "safe", nil, func(z *tactus.Zone, k *tactus.Kind[after]) {
		equal(t, "the safe", *k.Get(z, id), after{Loot: 9, cache: nil})
	})
	panicsWith(t, "does not travel", func(g *tactus.Game) { tactus.NewKind[blended](g, "a") })
}

func TestAProfileGoesThroughAChainAndARollBack(t *testing.T) {
	type (
		purse0 struct {
			Gold  int
			Title string
		}
		purse1 struct{ Gold, Level int }
		wallet struct{ Gold int }
		purse2 struct{ Wallet wallet }
		purse3 struct{ Cents int }
	)
	chain := tactus.Migrate(func(old purse2) purse3 { return purse3{Cents: 100 * old.Wallet.Gold} },
		tactus.Migrate(func(old purse1) purse2 { return purse2{Wallet: wallet{Gold: old.Gold}} }))
	s := new(store.Memory)
	check(t, runProfile(t, s, func(p *purse0) { *p = purse0{5, "king"} }))
	check(t, runProfile(t, s, func(p *purse3) { p.Cents++ }, chain))
	check(t, runProfile(t, s, func(p *purse2) { p.Wallet.Gold = 9 }))
	check(t, runProfile(t, s, func(p *purse3) { equal(t, "cents", p.Cents, 501) }, chain))
	check(t, runProfile(t, s, func(p *purse0) { equal(t, "title", p.Title, "king") }))
}

func TestAProfileThatCannotBeCarriedIsRefusedAndStays(t *testing.T) {
	type (
		newer struct{ Bag []struct{ Sort, Charm int } }
		older struct{ Bag []struct{ Sort int } }
	)
	d := new(disk)
	check(t, runProfile(t, d, func(p *newer) { p.Bag = []struct{ Sort, Charm int }{{1, 2}} }))
	before := d.record("profile/ada")
	if err := runProfile(t, d, func(*older) {}); !strings.Contains(fmt.Sprint(err), "older.Bag[].Charm") {
		t.Errorf("got %v", err)
	}
	untouched(t, d, "profile/ada", before)
}

func TestAWrongFormerNamePanics(t *testing.T) {
	for words, declare := range map[string]func(*tactus.Game){
		"Persist before Was": func(g *tactus.Game) { tactus.NewKind[spark](g, "a").Was("b") },
		"cannot be":          func(g *tactus.Game) { tactus.NewShared[spark](g, "a").Persist().Was("") },
		`"a" has the former name "c"`: func(g *tactus.Game) {
			tactus.NewKind[spark](g, "a").Persist().Was("c")
			tactus.NewKind[spark](g, "b").Persist().Was("c")
		},
	} {
		panicsWith(t, words, declare)
	}
}

func panicsWith(t *testing.T, words string, declare func(*tactus.Game)) {
	t.Helper()
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, words) {
			t.Errorf("the panic is %q, and should have %q", cause, words)
		}
	}()
	declare(tactus.NewGame("g"))
}
