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
