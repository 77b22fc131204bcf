package savetest

import (
	"errors"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
)

// An inn gives each account its avatar back. Instead, if set, replaces its Join.
type inn struct {
	*netsim.World
	instead func(*tactus.Zone, *tactus.Player) error
	last    *tactus.Player
}

func newInn(t *testing.T) *inn {
	in := new(inn)
	rules := tactus.Rules{Game: game, Open: tactus.OnJoin(in.join), Settings: tactus.Settings{Rate: 10, CloseAfter: -1}}
	var err error
	in.World, err = netsim.New(rules, netsim.Options{Store: new(store.Memory)})
	check(t, err)
	return in
}

func (in *inn) join(z *tactus.Zone, p *tactus.Player) error {
	in.last = p
	if in.instead != nil {
		return in.instead(z, p)
	}
	id, ok := avatars.LastControlled(p)
	if !ok {
		id = avatars.Spawn(z, avatar{})
	}
	sticks.Control(p, id)
	return nil
}

// stay has an account join and leave, and returns the entity that it controlled.
func (in *inn) stay(account string) tactus.ID {
	c := in.Join(account, link)
	in.Run(time.Second)
	id := in.last.Entity()
	c.Close()
	in.Run(time.Second)
	return id
}

func TestAControlledEntityIsSavedAndFoundAgain(t *testing.T) {
	in := newInn(t)
	bob := in.stay("bob")
	in.Join("ada", link)
	in.Run(time.Second)
	ada := in.last.Entity()
	avatars.Get(in.Zone(""), ada).X = 7
	in.Zone("").Commit(nil)
	in.Run(time.Second)

	in.Restart(time.Hour)
	in.Run(15 * time.Second)
	equal(t, "ada's avatar after a crash", in.last.Entity(), ada)
	equal(t, "its state", avatars.Get(in.Zone(""), ada).X, 7)
	equal(t, "bob's avatar", in.stay("bob"), bob)
	equal(t, "avatars", avatars.Len(in.Zone("")), 2)
	check(t, in.Err())
}

func TestAnAvatarIsNotFoundOnceItIsGoneOrAnothers(t *testing.T) {
	in := newInn(t)
	first := in.stay("ada")
	avatars.Despawn(in.Zone(""), first)
	second := in.stay("ada")
	equal(t, "ada has a new avatar", second > first, true)

	in.instead = func(_ *tactus.Zone, p *tactus.Player) error {
		sticks.Control(p, second)
		id, _ := avatars.LastControlled(p)
		equal(t, "within Join", id, second)
		return nil
	}
	in.stay("bob")
	in.instead = nil
	equal(t, "ada has a third", in.stay("ada") > second, true)
	equal(t, "bob's", in.stay("bob"), second)
	guest := in.stay("")
	equal(t, "the next guest has a new one", in.stay("") > guest, true)
	check(t, in.Err())
}

func TestARefusedJoinLeavesEveryAccountItsAvatar(t *testing.T) {
	in := newInn(t)
	ada, bob := in.stay("ada"), in.stay("bob")
	in.instead = func(z *tactus.Zone, p *tactus.Player) error {
		sticks.Control(p, bob)
		sticks.Control(p, avatars.Spawn(z, avatar{}))
		return errors.New("closed today")
	}
	in.stay("ada")
	in.instead = nil
	equal(t, "ada's", in.stay("ada"), ada)
	equal(t, "bob's", in.stay("bob"), bob)
	check(t, in.Err())
}
