package savetest

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
)

func TestACrashLosesAtMostOneInterval(t *testing.T) {
	g := newGrove(t, func(_ *tactus.Rules, o *netsim.Options) { o.SaveEvery = 5 * time.Second })
	for range 23 {
		sky.Get(g.Zone("a")).Rain++
		g.Run(time.Second)
	}
	g.Restart(0)
	equal(t, "seconds kept of 23", sky.Get(g.Zone("a")).Rain, 20)
}

func TestAnIdleWorldIsSeldomWrittenAndLosesNoTime(t *testing.T) {
	g := newGrove(t)
	g.Zone("a")
	g.Run(35 * time.Minute)
	equal(t, "commits", len(g.disk.commits), 4)
	g.Restart(time.Hour)
	equal(t, "elapsed", g.Zone("a").Timeline().Elapsed, 95*time.Minute)
}

func TestASlowDiskDelaysNoTickAndCommitsShareAWrite(t *testing.T) {
	g := newGrove(t)
	g.commit(t, "a")
	g.Run(time.Second)
	g.SetStoreDelay(3 * time.Second)
	z, durable := g.Zone("a"), 0
	for range 20 {
		sky.Get(z).Rain++
		z.Commit(func(err error) { check(t, err); durable++ })
		g.Run(100 * time.Millisecond)
	}
	equal(t, "durable before any write has finished", durable, 0)
	g.Run(2 * time.Second)
	equal(t, "durable after one", durable, 1)
	g.Run(3 * time.Second)
	equal(t, "durable after two", durable, 20)
	equal(t, "commits", len(g.disk.commits), 3)
	equal(t, "ticks", z.Stats().Ticks, 80)
}

func TestAFailedWriteIsRepeatedUntilItIsKnown(t *testing.T) {
	for _, landed := range []bool{false, true} {
		g := newGrove(t)
		g.commit(t, "a")
		z, result := g.Zone("a"), errPending
		g.disk.fail, g.disk.failLate, g.disk.tries = errors.New("no space left on device"), landed, nil
		sky.Get(z).Rain = 1
		z.Commit(func(err error) { result = err })
		g.Run(time.Second)
		sky.Get(z).Rain = 2
		g.Run(time.Minute)
		equal(t, "the answer while the disk is full", result, errPending)
		equal(t, "failures counted", z.Stats().FailedSaves, uint64(len(g.disk.tries)))
		if n := len(g.disk.tries); n < 10 || n > 20 || len(slices.Compact(g.disk.tries)) != 1 {
			t.Errorf("%d tries in a minute, of the commits %q", n, g.disk.tries)
		}
		g.disk.fail = nil
		g.Run(6 * time.Second)
		check(t, result)
		g.Restart(0)
		equal(t, "rain", sky.Get(g.Zone("a")).Rain, 2)
	}
}

func TestAConflictEndsTheZoneAndItsPlayersFindTheWinnersWorld(t *testing.T) {
	g := newGrove(t)
	c := g.visit("ada", "a")
	z, result := g.Zone("a"), errPending
	g.disk.overwrite(t, "zone/a", g.disk.record("zone/a").Value)
	sky.Get(z).Rain, purses.Get(g.player(t, "a")).Coins = 1, 1
	z.Commit(func(err error) { result = err })
	g.Run(5 * time.Second)
	equal(t, "a conflict", errors.Is(result, store.ErrConflict), true)
	equal(t, "abandoned saves", z.Stats().AbandonedSaves, 1)
	equal(t, "status", c.Replica().Status(), tactus.Playing)
	equal(t, "rain", sky.Get(g.Zone("a")).Rain, 0)
	equal(t, "coins", purses.Get(g.player(t, "a")).Coins, 0)
}

func TestAZoneThatPanickedIsNotSaved(t *testing.T) {
	g := newGrove(t)
	g.visit("ada", "a")
	z, before := g.Zone("a"), g.disk.record("zone/a")
	_ = z.Post(func(z *tactus.Zone) {
		sky.Get(z).Rain, purses.Get(g.player(t, "a")).Coins = 1, 1
		z.Commit(func(error) { t.Error("the game's code ran after its panic") })
		panic("oops")
	})
	g.Run(time.Minute)
	untouched(t, g.disk, "zone/a", before)
	g.visit("ada", "b")
	equal(t, "coins", purses.Get(g.player(t, "b")).Coins, 0)
}

func TestAZoneDoesNotReopenBeforeItsLastSave(t *testing.T) {
	for name, end := range map[string]func(*grove){
		"close":    func(g *grove) { _ = g.Zone("a").Post(func(z *tactus.Zone) { z.Close("over") }) },
		"shutdown": func(g *grove) { g.Drain("a") },
	} {
		g := newGrove(t)
		g.visit("ada", "a")
		result := errPending
		sky.Get(g.Zone("a")).Rain, purses.Get(g.player(t, "a")).Coins = 1, 2
		g.disk.fail = errors.New("no space left on device")
		g.Zone("a").Commit(func(err error) { result = err })
		end(g)
		g.Run(time.Second)
		c := g.visit("bob", "a")
		equal(t, name+": playing in a stale world", c.Replica().Status() == tactus.Playing, false)
		g.disk.fail = nil
		g.Run(10 * time.Second)
		check(t, result)
		equal(t, name+": status", c.Replica().Status(), tactus.Playing)
		equal(t, name+": rain", sky.Get(g.Zone("a")).Rain, 1)
		g.visit("ada", "b")
		equal(t, name+": coins", purses.Get(g.player(t, "b")).Coins, 2)
	}
}

func TestAPanicInPersistsEndsOnlyItsZone(t *testing.T) {
	g := newGrove(t, func(r *tactus.Rules, _ *netsim.Options) {
		r.Persists = func(zone string) bool { return zone[1] == 'k' }
	})
	closedWith(t, g.visit("ada", "a"), "failed", "error in the game's code")
	equal(t, "status", g.visit("ada", "ok").Replica().Status(), tactus.Playing)
}

type lastRound struct{ *grove }

func (lastRound) Drain(*tactus.Zone) {}

func TestAZoneThatPlaysOnIsSavedWhenTheShutdownBegins(t *testing.T) {
	g := newGrove(t, func(r *tactus.Rules, _ *netsim.Options) {
		r.Open = func(*tactus.Zone) tactus.Match { return lastRound{new(grove)} }
	})
	c := g.visit("ada", "a")
	sky.Get(g.Zone("a")).Rain = 1
	g.Drain("a")
	g.Run(time.Second)
	equal(t, "status", c.Replica().Status(), tactus.Playing)
	g.Restart(0)
	equal(t, "rain", sky.Get(g.Zone("a")).Rain, 1)
}
