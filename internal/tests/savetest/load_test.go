package savetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

func TestAWorldComesBackWithItsIDsAndWithNoOwners(t *testing.T) {
	g := newGrove(t)
	c := g.visit("ada", "a")
	z := g.Zone("a")
	if _, loaded := z.Loaded(); loaded {
		t.Error("a new world says that it was loaded")
	}
	first := trees.Spawn(z, tree{Height: 1.0 / 3, Sway: 7})
	second := trees.Spawn(z, tree{Next: first})
	trees.SetOwner(z, second, g.player(t, "a"))
	statue, last := avatars.Spawn(z, avatar{X: 5}), sparks.Spawn(z, spark{})
	sky.Get(z).Rain = 3
	g.commit(t, "a")

	g.Restart(time.Hour)
	z = g.Zone("a")
	_, loaded := z.Loaded()
	equal(t, "loaded", loaded, true)
	equal(t, "the tree referred to", *trees.Get(z, trees.Get(z, second).Next), tree{Height: 1.0 / 3})
	equal(t, "its owner", trees.Owner(z, second), nil)
	equal(t, "avatars", avatars.Len(z), 2)
	equal(t, "the avatar that nobody controlled", avatars.Get(z, statue).X, 5)
	equal(t, "sparks", sparks.Len(z), 0)
	equal(t, "rain", sky.Get(z).Rain, 3)
	if id := sparks.Spawn(z, spark{}); id <= last {
		t.Errorf("the ID %d was used before", id)
	}
	g.Run(3 * time.Second)
	seen, _ := trees.ViewOf(c.Replica(), second)
	equal(t, "the reference as the client sees it", seen.Next, first)
	equal(t, "rain on the client", sky.Get(c.Replica()).Rain, 3)
	check(t, g.Err())
}

func TestAbsence(t *testing.T) {
	for _, test := range []struct{ downtime, want time.Duration }{
		{0, 0}, {3 * time.Hour, 3 * time.Hour}, {-365 * day, 0}, {100 * 365 * day, save.MaxAbsence},
	} {
		g := newGrove(t)
		g.Zone("a")
		g.Run(5 * time.Second)
		sky.Get(g.Zone("a")).Rain++
		g.commit(t, "a")
		g.Restart(test.downtime)
		equal(t, fmt.Sprint("timeline after ", test.downtime), g.Zone("a").Timeline(), save.Timeline{Elapsed: 5*time.Second + test.want, Updates: 50})
		g.Run(time.Second)
		equal(t, "absences told", fmt.Sprint(g.absences), fmt.Sprint([]time.Duration{test.want}))
		check(t, g.Err())
	}
}

func TestAbsenceIsCreditedOnce(t *testing.T) {
	g := newGrove(t)
	g.Zone("a")
	g.Run(0)
	for _, downtime := range []time.Duration{time.Hour, 0, 0} {
		g.Restart(downtime)
		g.Zone("a")
		g.Run(0)
	}
	equal(t, "absences", fmt.Sprint(g.absences), "[1h0m0s 0s 0s]")
	equal(t, "elapsed", g.Zone("a").Timeline().Elapsed, time.Hour)
}

func TestASlowLoadIsAbsenceAndDropsNoTicks(t *testing.T) {
	g := newGrove(t)
	c := g.visit("", "a")
	g.Restart(0)
	g.SetStoreDelay(8 * time.Second)
	g.Run(15 * time.Second)
	equal(t, "status", c.Replica().Status(), tactus.Playing)
	equal(t, "dropped ticks", g.Zone("a").Stats().DroppedTicks, 0)
	if len(g.absences) != 1 || g.absences[0] < 8*time.Second {
		t.Errorf("absences: %v", g.absences)
	}
}

func TestASaveThatDoesNotLoadRefusesJoinsAndStays(t *testing.T) {
	for words, spoil := range map[string]func(*grove){
		"damaged": func(g *grove) {
			value := g.disk.record("zone/a").Value
			value[len(value)/2]++
			g.disk.overwrite(t, "zone/a", value)
		},
		"too tall": func(g *grove) {
			g.wake = func(z *tactus.Zone) error {
				sky.Get(z).Rain = 99
				z.Commit(func(err error) { equal(t, "a rejected world is durable", err == nil, false) })
				return errors.New("too tall")
			}
		},
		"error in the game's code": func(g *grove) { g.wake = func(*tactus.Zone) error { panic("oops") } },
		"save version 2": func(g *grove) {
			newer := newGrove(t, func(r *tactus.Rules, o *netsim.Options) { r.SaveVersion, o.Store = 2, g.disk })
			newer.commit(t, "a")
		},
	} {
		g := newGrove(t)
		g.commit(t, "a")
		g.Restart(time.Hour)
		spoil(g)
		before := g.disk.record("zone/a")
		for range 2 {
			closedWith(t, g.visit("ada", "a"), "failed", words)
		}
		g.Run(time.Minute)
		untouched(t, g.disk, "zone/a", before)
		if g.Err() == nil {
			t.Errorf("%s: the world reports no fault", words)
		}
	}
}

func TestAStoreThatCannotBeReadIsNotAnEmptyWorld(t *testing.T) {
	g := newGrove(t)
	c := g.visit("ada", "a")
	sky.Get(g.Zone("a")).Rain = 3
	g.commit(t, "a")
	g.Restart(0)
	before := g.disk.record("zone/a")
	g.disk.failRead = errors.New("input/output error")
	closedWith(t, g.visit("bob", "a"), "failed", "cannot read its saves")
	untouched(t, g.disk, "zone/a", before)
	g.disk.failRead = nil
	g.Run(10 * time.Second)
	equal(t, "status", c.Replica().Status(), tactus.Playing)
	equal(t, "rain", sky.Get(g.Zone("a")).Rain, 3)
}

func TestRoomsAndExcludedZonesSaveOnlyProfiles(t *testing.T) {
	g := newGrove(t, func(r *tactus.Rules, _ *netsim.Options) {
		r.Persists = func(zone string) bool { return zone != "lobby" }
	})
	g.join = func(_ *tactus.Zone, p *tactus.Player) error { purses.Get(p).Coins++; return nil }
	g.JoinWith("ada", link, netsim.ClientOptions{CreateRoom: true})
	g.visit("bob", "lobby")
	g.Run(time.Minute)
	keys, _ := g.disk.Keys(t.Context(), "")
	equal(t, "keys", strings.Join(keys, " "), "game profile/ada profile/bob")
}

// release runs a game with one kind, and returns its zone.
func release[T any](t *testing.T, s store.Store, version uint64, migrations ...tactus.Migration[T]) (*netsim.World, *tactus.Kind[T]) {
	game := tactus.NewGame("changing")
	kind := tactus.NewKind[T](game, "thing").Persist(migrations...)
	for i := range version {
		tactus.NewShared[weather](game, fmt.Sprint("added", i)).Persist()
	}
	open := tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })
	w, err := netsim.New(tactus.Rules{Game: game, Open: open, SaveVersion: version}, netsim.Options{Store: s})
	check(t, err)
	return w, kind
}

func TestANewReleaseLoadsTheLastOnesSave(t *testing.T) {
	type (
		before struct{ Size int }
		after  struct{ Size string }
	)
	s := new(store.Memory)
	w, old := release[before](t, s, 1)
	id := old.Spawn(w.Zone(""), before{Size: 7})
	w.Run(time.Minute)

	w, _ = release[after](t, s, 3)
	w.Zone("")
	if w.Err() == nil || !strings.Contains(w.Err().Error(), "Size") {
		t.Errorf("with no migration: %v", w.Err())
	}

	w, things := release(t, s, 3, tactus.Migrate(func(b before) after { return after{fmt.Sprint(b.Size, " cm")} }))
	version, _ := w.Zone("").Loaded()
	equal(t, "version", version, 1)
	c := w.Join("", link)
	w.Run(time.Minute)
	seen, _ := things.ViewOf(c.Replica(), id)
	equal(t, "size", seen.Size, "7 cm")
	check(t, w.Err())

	w, _ = release[after](t, s, 3)
	version, _ = w.Zone("").Loaded()
	equal(t, "version after the next save", version, 3)
}

func TestDeclarationsThatCannotBeSavedPanic(t *testing.T) {
	type dash struct{ Until clock.NetworkTime }
	for words, declare := range map[string]func(*tactus.Game){
		"Until":       func(g *tactus.Game) { tactus.NewKind[dash](g, "dash").Persist() },
		"dash":        func(g *tactus.Game) { tactus.NewProfile[dash](g) },
		"one profile": func(g *tactus.Game) { tactus.NewProfile[purse](g); tactus.NewProfile[purse](g) },
		"in use":      func(*tactus.Game) { newGrove(t); sparks.Persist() },
	} {
		func() {
			defer func() {
				if cause := fmt.Sprint(recover()); !strings.Contains(cause, words) {
					t.Errorf("the panic is %q, and should name %q", cause, words)
				}
			}()
			declare(tactus.NewGame("g"))
		}()
	}
}
