package savetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestARefusedJoinNeitherDoublesNorLosesWhatItMoved(t *testing.T) {
	type (
		chest struct {
			Coins int
			Gems  map[string][]int `tactus:"-"`
		}
		pot struct{ Coins int }
	)
	game := tactus.NewGame("fees")
	chests, pots := tactus.NewKind[chest](game, "chest").Persist(), tactus.NewShared[pot](game, "pot").Persist()
	wallets, refuse := tactus.NewProfile[purse](game), false
	w, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		if !refuse {
			return nil
		}
		wallets.Get(p).Coins -= 3
		pots.Get(z).Coins += 3
		for id, c := range chests.All(z) {
			wallets.Get(p).Coins += c.Coins
			c.Coins, c.Gems["red"][0] = 0, 0
			delete(c.Gems, "blue")
			chests.Despawn(z, id)
		}
		chests.Spawn(z, chest{Coins: 1})
		return errors.New("no")
	})}, netsim.Options{})
	check(t, err)
	z := w.Zone("")
	id := chests.Spawn(z, chest{Coins: 100, Gems: map[string][]int{"red": {1}, "blue": {2}}})
	refuse = true
	c := w.Join("ada", link)
	w.Run(time.Second)
	closedWith(t, c, "refused", "no")

	refuse = false
	w.Join("ada", link)
	w.Run(time.Second)
	equal(t, "chests", chests.Len(z), 1)
	equal(t, "the chest", fmt.Sprint(*chests.Get(z, id)), "{100 map[blue:[2] red:[1]]}")
	equal(t, "the pot", pots.Get(z).Coins, 0)
	for p := range z.Players() {
		equal(t, "coins", wallets.Get(p).Coins, 0)
	}
	check(t, w.Err())
}

func TestARefusedJoinTakesBackWhatItPaidToOthers(t *testing.T) {
	g := newGrove(t)
	g.visit("ada", "")
	host := g.player(t, "main")
	keptSky := sky.Get(g.Zone(""))
	g.join = func(_ *tactus.Zone, p *tactus.Player) error {
		purses.Get(p).Coins -= 20
		purses.Get(host).Coins += 10
		keptSky.Rain += 10
		return errors.New("no seat is free")
	}
	closedWith(t, g.visit("bob", ""), "refused", "no seat")
	equal(t, "the host's coins", purses.Get(host).Coins, 0)
	equal(t, "the shared state", keptSky.Rain, 0)
}

func TestARefusedJoinLeavesAPlayerWhatItControls(t *testing.T) {
	g := newGrove(t)
	g.visit("ada", "")
	ada := g.player(t, "main")
	body := ada.Entity()
	g.join = func(_ *tactus.Zone, p *tactus.Player) error {
		sticks.Control(p, body)
		return errors.New("banned")
	}
	closedWith(t, g.visit("bob", ""), "refused", "banned")
	equal(t, "ada's entity", ada.Entity(), body)
}

func TestWhatTheGameKeptStillLeadsIntoTheWorldAfterARefusal(t *testing.T) {
	type (
		bed  struct{ Seeds []int }
		farm struct {
			Beds  []bed          `tactus:"-"`
			Sheds map[string]bed `tactus:"-"`
		}
	)
	game := tactus.NewGame("kept")
	farms := tactus.NewShared[farm](game, "farm").Persist()
	w, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, _ *tactus.Player) error {
		f := farms.Get(z)
		f.Beds[0].Seeds[0] = 99
		f.Beds[0].Seeds = nil
		f.Beds = append(f.Beds, bed{})
		f.Sheds["north"].Seeds[0] = 99
		f.Sheds["south"] = bed{}
		f.Sheds = nil
		return errors.New("no")
	})}, netsim.Options{})
	check(t, err)
	f := farms.Get(w.Zone(""))
	f.Beds = []bed{{Seeds: []int{1}}}
	f.Sheds = map[string]bed{"north": {Seeds: []int{2}}}
	first := &f.Beds[0]
	sheds := f.Sheds
	seeds := sheds["north"].Seeds

	c := w.Join("ada", link)
	w.Run(time.Second)
	closedWith(t, c, "refused", "no")
	equal(t, "after the refusal", fmt.Sprint(*f), "{[{[1]}] map[north:{[2]}]}")
	first.Seeds[0] = 3
	seeds[0] = 4
	sheds["east"] = bed{}
	equal(t, "after writes through what was kept", fmt.Sprint(*f), "{[{[3]}] map[east:{[]} north:{[4]}]}")
}

func TestARefusalUndoesAnEntityFromWhenJoinFetchedIt(t *testing.T) {
	g := newGrove(t)
	g.visit("ada", "")
	z := g.Zone("")
	host := g.player(t, "main")
	keptPurse := purses.Get(host)
	fetched := trees.Spawn(z, tree{})
	keptFetched := trees.Get(z, fetched)
	keptOnly := trees.Get(z, trees.Spawn(z, tree{}))
	g.join = func(*tactus.Zone, *tactus.Player) error {
		keptOnly.Height = 1
		trees.Get(z, fetched).Height++
		keptFetched.Height++
		for range 3 {
			purses.Get(host).Coins++
			keptPurse.Coins++
		}
		return errors.New("no")
	}
	for _, account := range []string{"bob", "cy"} {
		closedWith(t, g.visit(account, ""), "refused", "no")
		equal(t, "an entity that was not fetched", keptOnly.Height, 1)
		equal(t, "one that was", keptFetched.Height, 0)
		equal(t, "a profile that was", keptPurse.Coins, 0)
	}
}
