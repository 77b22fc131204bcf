package savetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
)

func (d *disk) keys(t *testing.T) string {
	keys, err := d.Keys(t.Context(), "")
	check(t, err)
	return strings.Join(keys, " ")
}

func TestNothingIsStoredForARefusedJoin(t *testing.T) {
	g := newGrove(t)
	committed := errPending
	g.join = func(z *tactus.Zone, p *tactus.Player) error {
		purses.Get(p).Coins = 5
		z.Commit(func(err error) { committed = err })
		return errors.New("not today")
	}
	for i := range 5 {
		closedWith(t, g.visit(fmt.Sprint("stranger", i), fmt.Sprint("junk", i)), "refused", "not today")
	}
	g.Run(time.Minute)
	equal(t, "keys", g.disk.keys(t), "game")
	equal(t, "open zones", len(g.Zones()), 0)
	equal(t, "the commit failed", committed != nil && !errors.Is(committed, errPending), true)
	check(t, g.Err())
}

func TestClientsAddOnlySoManyZonesToTheStore(t *testing.T) {
	g := newGrove(t, func(r *tactus.Rules, o *netsim.Options) { r.CloseAfter, o.SavedZones = time.Second, 3 })
	var clients []*netsim.Client
	for i := range 10 {
		clients = append(clients, g.JoinWith("", link, netsim.ClientOptions{Zone: fmt.Sprint("z", i), FPS: 10}))
	}
	g.Run(2 * time.Second)
	playing := 0
	for _, c := range clients {
		if c.Replica().Status() == tactus.Playing {
			playing++
			c.Close()
		} else {
			closedWith(t, c, "full", "3 saved zones")
		}
	}
	g.Run(5 * time.Second)
	saved, _ := g.disk.Keys(t.Context(), "zone/")
	equal(t, "clients that got in", playing, 3)
	equal(t, "zones saved", len(saved), 3)

	// The limit outlasts a restart. It is no bar to a saved zone, the default one, or the game's own choice.
	g.Restart(time.Hour)
	closedWith(t, g.visit("", "another"), "full", "3 saved zones")
	equal(t, "a saved zone", g.visit("", strings.TrimPrefix(saved[0], "zone/")).Replica().Status(), tactus.Playing)
	c := g.visit("ada", "")
	g.player(t, "main").Move("cave")
	g.Run(2 * time.Second)
	equal(t, "after a move", c.Replica().Zone()+" "+string(c.Replica().Status()), "cave playing")

	for _, key := range []string{saved[1], saved[2], "zone/main"} {
		g.Run(5 * time.Second)
		g.disk.overwrite(t, key, nil)
	}
	g.Run(time.Minute)
	equal(t, "once keys have been deleted", g.visit("", "another").Replica().Status(), tactus.Playing)
}

func TestAZoneIsARoomForHowItWasMade(t *testing.T) {
	for _, name := range []string{"1-forest", "2-party", "7KMXPT", "7 kmx-pt"} {
		g := newGrove(t)
		c := g.visit("ada", "")
		g.player(t, "main").Move(name)
		g.Run(2 * time.Second)
		sky.Get(g.Zone(name)).Rain = 7
		g.commit(t, name)

		// The client comes back by the name alone, and so can one that was never there.
		g.Restart(time.Hour)
		g.Run(5 * time.Second)
		equal(t, name+": zone", c.Replica().Zone(), name)
		equal(t, name+": rain", sky.Get(c.Replica()).Rain, 7)
		equal(t, name+": a visitor's rain", sky.Get(g.visit("bob", name).Replica()).Rain, 7)
		check(t, g.Err())
	}
}

func TestARoomThatIsReachedByAMoveIsStillARoom(t *testing.T) {
	g := newGrove(t)
	host := g.JoinWith("ada", link, netsim.ClientOptions{CreateRoom: true})
	guest := g.visit("bob", "")
	code := host.Replica().Zone()
	g.player(t, "main").Move(strings.ToLower(code))
	g.Run(time.Minute)
	equal(t, "zone", guest.Replica().Zone(), code)
	equal(t, "keys", g.disk.keys(t), "game zone/main")
}

func TestCommitFailsForWhatIsNotSaved(t *testing.T) {
	type order struct{ Later bool }
	game := tactus.NewGame("shop")
	tactus.NewKind[tree](game, "tree").Persist()
	wallets, buy := tactus.NewProfile[purse](game), tactus.NewRequest[order, order](game, "buy")
	var committed error
	w, err := netsim.New(tactus.Rules{Game: game, Open: func(z *tactus.Zone) tactus.Match {
		buy.HandleLater(z, func(p *tactus.Player, o order, reply func(order, error)) {
			sell := func(z *tactus.Zone) {
				wallets.Get(p).Coins++
				z.Commit(func(err error) {
					committed = err
					reply(order{}, err)
				})
			}
			if o.Later {
				_ = z.Post(sell)
			} else {
				sell(z)
			}
		})
		return tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })(z)
	}}, netsim.Options{})
	check(t, err)
	for _, test := range []struct {
		account string
		room    bool
		later   bool
		durable bool
	}{
		{account: "ada", durable: true},
		{account: "bob", room: true, durable: true},
		{account: "cy", later: true, durable: true},
		{},
		{room: true},
		{later: true},
	} {
		c := w.JoinWith(test.account, link, netsim.ClientOptions{CreateRoom: test.room})
		w.Run(time.Second)
		replied := errPending
		buy.Send(c.Replica(), order{Later: test.later}, func(_ order, err error) { replied = err })
		w.Run(time.Second)
		if test.durable {
			check(t, errors.Join(committed, replied))
		} else if !errors.Is(committed, tactus.ErrNotSaved) || !errors.Is(replied, tactus.ErrOutcomeUnknown) {
			t.Errorf("%+v: the commit ended with %v, and the request with %v", test, committed, replied)
		}
	}

	plain, err := netsim.New(tactus.Rules{Game: tactus.NewGame("plain"), Open: tactus.OnJoin(nil)}, netsim.Options{})
	check(t, err)
	plain.Zone("").Commit(func(err error) { committed = err })
	equal(t, "in a game that saves nothing", errors.Is(committed, tactus.ErrNotSaved), true)
}

func TestAStoreRefusesAnotherGame(t *testing.T) {
	g := newGrove(t)
	other := tactus.NewGame("quarry")
	tactus.NewProfile[purse](other)
	_, err := netsim.New(tactus.Rules{Game: other, Open: tactus.OnJoin(nil)}, netsim.Options{Store: g.disk})
	if err == nil || !strings.Contains(err.Error(), `belongs to the game "grove"`) {
		t.Errorf("got %v", err)
	}
	equal(t, "the key's revision", g.disk.record("game").Revision, store.Revision(1))
}

func TestJoinsAreRefusedWhileTheStoreKeepsFailing(t *testing.T) {
	g := newGrove(t)
	ada := g.visit("ada", "a")
	g.disk.fail = errors.New("no space left on /secret/path")
	purses.Get(g.player(t, "a")).Coins = 5
	g.Zone("a").Commit(nil)
	g.Run(2 * time.Second)
	equal(t, "a join during a short failure", g.visit("bob", "a").Replica().Status(), tactus.Playing)
	g.Run(10 * time.Second)
	closedWith(t, g.visit("cy", "a"), "failed", "the server cannot use its saves")
	ada.Link.Reset()
	g.Run(2 * time.Second)
	equal(t, "a player who reconnects", ada.Replica().Status(), tactus.Playing)

	g.disk.fail = nil
	g.Run(6 * time.Second)
	equal(t, "a join once the store works", g.visit("cy", "a").Replica().Status(), tactus.Playing)
}

func TestAReconnectLeavesAnAccountInTheZoneOfItsOtherDevice(t *testing.T) {
	for _, asleep := range []time.Duration{20 * time.Second, 100 * time.Second} {
		g := newGrove(t)
		laptop := g.visit("ada", "a")
		laptop.Sleep(asleep)
		phone := g.visit("ada", "b")
		g.Run(asleep + time.Minute)
		equal(t, "the phone", phone.Replica().Status(), tactus.Playing)
		closedWith(t, laptop, "replaced", "")
	}
}

func TestANewWorldThatRefusesUntilItIsReadyGetsReady(t *testing.T) {
	g := newGrove(t)
	g.join = func(z *tactus.Zone, _ *tactus.Player) error {
		if z.Tick() < 30 {
			return errors.New("the map is being made")
		}
		return nil
	}
	closedWith(t, g.visit("ada", "a"), "refused", "being made")
	g.Run(3 * time.Second)
	equal(t, "a later join", g.visit("ada", "a").Replica().Status(), tactus.Playing)
}

func TestMovesBackToRoomsThatHaveClosedAddOnlySoManyZones(t *testing.T) {
	g := newGrove(t, func(r *tactus.Rules, o *netsim.Options) {
		r.CloseAfter = time.Second
		o.SavedZones = 3
	})
	for range 6 {
		c := g.JoinWith("", link, netsim.ClientOptions{CreateRoom: true, FPS: 10})
		g.Run(time.Second)
		g.player(t, c.Replica().Zone()).Move("cave")
		g.Run(time.Minute)
		p := g.player(t, "cave")
		p.Move(p.From())
		g.Run(2 * time.Second)
		c.Close()
		g.Run(time.Minute)
	}
	saved, err := g.disk.Keys(t.Context(), "zone/")
	check(t, err)
	equal(t, "zones saved", len(saved), 3)
}
