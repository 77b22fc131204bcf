package savetest

import (
	"errors"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
)

func TestWhatWasPostedBeforeAZoneClosesIsSaved(t *testing.T) {
	for name, end := range map[string]func(*grove){
		"close":    func(g *grove) { g.Zone("a").Close("over") },
		"shutdown": func(g *grove) { g.Drain("a") },
	} {
		g := newGrove(t)
		c := g.visit("ada", "a")
		z := g.Zone("a")
		ada := g.player(t, "a")
		check(t, z.Post(func(*tactus.Zone) { end(g) }))
		for range 3 {
			check(t, z.Post(func(z *tactus.Zone) {
				sky.Get(z).Rain++
				purses.Get(ada).Coins++
			}))
		}
		g.Run(100 * time.Millisecond)
		c.Close()
		late := z.Post(func(*tactus.Zone) { t.Error("a function ran in a zone that had ended") })
		equal(t, name+": a late post fails", errors.Is(late, tactus.ErrZoneEnded), true)

		g.Restart(time.Hour)
		g.visit("ada", "a")
		equal(t, name+": rain", sky.Get(g.Zone("a")).Rain, 3)
		equal(t, name+": coins", purses.Get(g.player(t, "a")).Coins, 3)
		check(t, g.Err())
	}
}

func TestAFunctionThatPostsItselfDoesNotKeepAZoneFromClosing(t *testing.T) {
	g := newGrove(t)
	var last error
	var again func(*tactus.Zone)
	again = func(z *tactus.Zone) {
		z.Close("over")
		last = z.Post(again)
	}
	check(t, g.Zone("a").Post(again))
	g.Run(time.Second)
	equal(t, "the last post fails", errors.Is(last, tactus.ErrZoneEnded), true)
	equal(t, "open zones", len(g.Zones()), 0)
}

func TestAPostToAZoneThatCrashedFails(t *testing.T) {
	g := newGrove(t)
	z := g.Zone("a")
	g.Crash("a")
	equal(t, "it fails", errors.Is(z.Post(func(*tactus.Zone) {}), tactus.ErrZoneEnded), true)
}
