package tactus_test

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

type Card struct{ Rank int }

type Seat struct {
	Player uint64
	Hand   []Card `tactus:"owner,len=13"`
}

type Table struct {
	Turn     uint64
	TurnEnds clock.NetworkTime
	Top      Card
}

var (
	cards = tactus.NewGame("cards")
	seats = tactus.NewKind[Seat](cards, "seat")
	table = tactus.NewShared[Table](cards, "table")
	play  = tactus.NewRequest[Card, struct{}](cards, "play")
)

type round struct{ seatOf map[*tactus.Player]tactus.ID }

var _ tactus.Leaver = round{}

func (r round) Join(z *tactus.Zone, p *tactus.Player) error {
	r.seatOf[p] = seats.Spawn(z, Seat{Player: p.ID(), Hand: []Card{{7}, {9}}})
	seats.SetOwner(z, r.seatOf[p], p)
	return nil
}

func (r round) Leave(z *tactus.Zone, p *tactus.Player) {
	seats.Despawn(z, r.seatOf[p])
	delete(r.seatOf, p)
}

func (round) Tick(z *tactus.Zone) {
	if z.Now() >= table.Get(z).TurnEnds {
		nextTurn(z)
	}
}

func nextTurn(z *tactus.Zone) {
	if players := slices.Collect(z.Players()); len(players) > 0 {
		t := table.Get(z)
		i := slices.IndexFunc(players, func(p *tactus.Player) bool { return p.ID() == t.Turn })
		t.Turn, t.TurnEnds = players[(i+1)%len(players)].ID(), z.Now().Add(10*time.Second)
	}
}

func deal(z *tactus.Zone) tactus.Match {
	r := round{map[*tactus.Player]tactus.ID{}}
	play.Handle(z, func(p *tactus.Player, card Card) (done struct{}, err error) {
		seat, t := seats.Get(z, r.seatOf[p]), table.Get(z)
		i := slices.Index(seat.Hand, card)
		if t.Turn != p.ID() || i < 0 {
			return done, errors.New("you cannot play that now")
		}
		seat.Hand, t.Top = slices.Delete(seat.Hand, i, i+1), card
		nextTurn(z)
		return done, nil
	})
	return r
}

// A card game needs no input and no step function: a room, hidden hands, a request for each move, and a timer.
func Example_cards() {
	w, err := netsim.New(tactus.Rules{Game: cards, Open: deal}, netsim.Options{})
	if err != nil {
		panic(err)
	}
	link := netsim.Link{RTT: 100 * time.Millisecond}
	ada := w.JoinWith("ada", link, netsim.ClientOptions{CreateRoom: true}).Replica()
	w.Run(time.Second)
	bob := w.JoinWith("bob", link, netsim.ClientOptions{Zone: ada.Zone()}).Replica()
	w.Run(time.Second)

	play.Send(bob, Card{9}, func(_ struct{}, err error) { fmt.Println(errors.Is(err, tactus.ErrRefused), err) })
	w.Run(time.Second)
	play.Send(ada, Card{7}, nil)
	w.Run(time.Second)
	for _, seat := range seats.View(ada) {
		fmt.Println("mine:", seat.Player == ada.PlayerID(), seat.Hand)
	}
	t := table.Get(bob)
	now, _ := bob.ServerTime()
	fmt.Println(t.Top, "bob's turn:", t.Turn == bob.PlayerID(), t.TurnEnds.Sub(now).Round(time.Second))
	// Output:
	// true you cannot play that now
	// mine: true [{9}]
	// mine: false []
	// {7} bob's turn: true 9s
}
