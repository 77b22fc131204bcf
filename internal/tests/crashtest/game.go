// Package crashtest is a game and a harness for showing that a crash doubles and loses nothing. Players carry numbered
// items between two zones while the server is killed, and an audit of the store finds each item once.
package crashtest

import (
	"errors"
	"slices"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

// The game's two zones. Each is made with ItemsPerZone items.
const (
	East         = "east"
	West         = "west"
	ItemsPerZone = 40
)

// Zones lists them. The items of the zone at index i have the serials from i*ItemsPerZone.
var Zones = []string{East, West}

// An Item lies in a zone.
type Item struct{ Serial int }

// A Bag is a profile. Turn counts its account's trades.
type Bag struct {
	Serials []int
	Turn    int
}

// A Trade drops and takes up to so many items. A durable one is answered once it is committed, and any other at once.
type Trade struct {
	Drop, Take int
	Durable    bool
}

// A Receipt has the bag's turn and size after a trade.
type Receipt struct{ Turn, Items int }

// The game's declarations. Cross takes a player through the portal to the other zone.
var (
	Game   = tactus.NewGame("crashtest")
	Items  = tactus.NewKind[Item](Game, "item").Persist()
	Bags   = tactus.NewProfile[Bag](Game)
	Trades = tactus.NewRequest[Trade, Receipt](Game, "trade")
	Cross  = tactus.NewMessage[struct{}](Game, "cross", tactus.MessageOptions{})
)

// Rules returns the game's rules.
func Rules() tactus.Rules {
	return tactus.Rules{Game: Game, Open: open, Persists: func(zone string) bool { return slices.Contains(Zones, zone) }}
}

func open(z *tactus.Zone) tactus.Match {
	at := slices.Index(Zones, z.Name())
	if _, loaded := z.Loaded(); !loaded && at >= 0 {
		for i := range ItemsPerZone {
			Items.Spawn(z, Item{Serial: at*ItemsPerZone + i})
		}
	}
	Trades.HandleLater(z, func(p *tactus.Player, t Trade, reply func(Receipt, error)) {
		receipt := trade(z, Bags.Get(p), t)
		if t.Durable {
			z.Commit(func(err error) { reply(receipt, err) })
		} else {
			reply(receipt, nil)
		}
	})
	Cross.Handle(z, func(p *tactus.Player, _ struct{}, _ tactus.Stamp[clock.NetworkTime]) { p.Move(Zones[1-at]) })
	return tactus.OnJoin(func(_ *tactus.Zone, p *tactus.Player) error {
		if at < 0 || p.Account() == "" {
			return errors.New("this game needs an account, and the zone east or west")
		}
		return nil
	})(z)
}

func trade(z *tactus.Zone, bag *Bag, t Trade) Receipt {
	for ; t.Drop > 0 && len(bag.Serials) > 0; t.Drop-- {
		Items.Spawn(z, Item{Serial: bag.Serials[0]})
		bag.Serials = bag.Serials[1:]
	}
	for id, item := range Items.All(z) {
		t.Take--
		if t.Take < 0 {
			break
		}
		bag.Serials = append(bag.Serials, item.Serial)
		Items.Despawn(z, id)
	}
	bag.Turn++
	return Receipt{Turn: bag.Turn, Items: len(bag.Serials)}
}
