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
	sticks.Control(p, avatars.Avatar(p, avatar{}))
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

func TestGuestsLeaveNoAvatarsBehind(t *testing.T) {
	in := newInn(t)
	in.stay("ada")
	for range 3 {
		in.stay("")
	}
	equal(t, "after three guests", avatars.Len(in.Zone("")), 1)

	guest := in.Join("", link)
	in.Run(time.Second)
	equal(t, "asking again", avatars.Avatar(in.last, avatar{}), in.last.Entity())
	in.Zone("").Commit(nil)
	in.Run(time.Second)
	in.Restart(time.Hour)
	in.Run(15 * time.Second)
	equal(t, "the guest is back", guest.Replica().Status(), tactus.Playing)
	equal(t, "after a crash", avatars.Len(in.Zone("")), 2)
	check(t, in.Err())
}

func TestAGuestsAvatarPassesToWhoeverTakesControlOfIt(t *testing.T) {
	for account, want := range map[string]int{"ada": 1, "": 0} {
		in := newInn(t)
		guest := in.Join("", link)
		in.Run(time.Second)
		id := in.last.Entity()
		in.instead = func(_ *tactus.Zone, p *tactus.Player) error {
			sticks.Control(p, id)
			return nil
		}
		heir := in.Join(account, link)
		in.Run(time.Second)
		guest.Close()
		in.Run(time.Second)
		equal(t, "once the first has left", avatars.Len(in.Zone("")), 1)
		heir.Close()
		in.Run(time.Second)
		equal(t, "once both have", avatars.Len(in.Zone("")), want)
		in.Zone("").Commit(nil)
		in.Run(time.Second)
		in.Restart(time.Hour)
		equal(t, "after a restart", avatars.Len(in.Zone("")), want)
	}
}

func TestAGuestThatDrivesAPersistentEntityLeavesItThere(t *testing.T) {
	in := newInn(t)
	in.instead = func(z *tactus.Zone, p *tactus.Player) error {
		sticks.Control(p, avatars.Spawn(z, avatar{}))
		return nil
	}
	in.stay("")
	equal(t, "entities", avatars.Len(in.Zone("")), 1)
}

func TestCommitFailsForAGuestsAvatar(t *testing.T) {
	game := tactus.NewGame("gym")
	bodies := tactus.NewKind[avatar](game, "body").Persist()
	walk := tactus.NewInput(game, "walk", bodies, func(*tactus.Step, *avatar, stick) {})
	train := tactus.NewRequest[stick, stick](game, "train")
	var committed error
	w, err := netsim.New(tactus.Rules{Game: game, Open: func(z *tactus.Zone) tactus.Match {
		train.Handle(z, func(p *tactus.Player, _ stick) (stick, error) {
			bodies.Get(z, p.Entity()).X++
			z.Commit(func(err error) { committed = err })
			return stick{}, nil
		})
		return tactus.OnJoin(func(_ *tactus.Zone, p *tactus.Player) error {
			walk.Control(p, bodies.Avatar(p, avatar{}))
			return nil
		})(z)
	}}, netsim.Options{})
	check(t, err)
	for account, want := range map[string]error{"ada": nil, "": tactus.ErrNotSaved} {
		committed = errPending
		c := w.Join(account, link)
		w.Run(time.Second)
		train.Send(c.Replica(), stick{}, nil)
		w.Run(time.Second)
		if !errors.Is(committed, want) {
			t.Errorf("for %q the commit ended with %v", account, committed)
		}
	}
}
