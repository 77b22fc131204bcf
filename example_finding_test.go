package tactus_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Hello struct {
	Name string `tactus:"len=48"`
}

type Account struct {
	Rating float64 `json:"rating"`
}

type Setup struct {
	Mode  string `tactus:"len=16"`
	Seats int    `tactus:"min=2,max=8"`
}

type Poster struct {
	Mode    string `tactus:"len=16"`
	Started bool
}

var (
	tag      = tactus.NewGame("tag")
	hellos   = tactus.NewJoinData[Hello](tag)
	accounts = tactus.NewClaims[Account](tag)
	setups   = tactus.NewParams[Setup](tag)
	posters  = tactus.NewListing[Poster](tag)
)

var ranked = tactus.NewQueue(tag, "ranked", tactus.QueueOptions{
	Teams:    2,
	TeamSize: 2,
	Rating:   func(p *tactus.Player) float64 { return accounts.Of(p).Rating },
	Params:   setups.With(Setup{Mode: "ranked", Seats: 4}),
})

type playground struct{}

func openPlayground(z *tactus.Zone) tactus.Match {
	setup := setups.Of(z)
	z.SetSeats(setup.Seats)
	// A room that a player makes for friends stays private.
	if z.OpenedBy() != tactus.OpenedByCreateRoom {
		posters.Publish(z, Poster{Mode: setup.Mode})
	}
	return playground{}
}

func (playground) Join(_ *tactus.Zone, p *tactus.Player) error {
	fmt.Printf("%q joins, rated %.0f\n", hellos.Of(p).Name, accounts.Of(p).Rating)
	return nil
}

func (playground) Tick(*tactus.Zone) {}

func (playground) MoveFailed(_ *tactus.Zone, p *tactus.Player, _ string, why *tactus.CloseError) {
	fmt.Printf("%q stays: %s\n", hellos.Of(p).Name, why.Reason)
}

var ratings = map[string]float64{"ada": 1500, "bob": 1450}

func authenticate(ctx context.Context, token string) (string, error) {
	accounts.Set(ctx, Account{Rating: ratings[token]})
	return token, nil
}

func newPlaygrounds() *netsim.World {
	w, err := netsim.New(tactus.Rules{Game: tag, Open: openPlayground}, netsim.Options{Authenticate: authenticate})
	if err != nil {
		panic(err)
	}
	return w
}

func Example_quickMatch() {
	w := newPlaygrounds()
	w.JoinWith("ada", netsim.Link{}, netsim.ClientOptions{
		JoinData:   hellos.With(Hello{Name: "Ada"}),
		QuickMatch: true,
		Filter:     posters.Where(Poster{Mode: "freeze"}, "Started"),
		Params:     setups.With(Setup{Mode: "freeze", Seats: 6}),
	})
	list := w.JoinWith("bob", netsim.Link{}, netsim.ClientOptions{Browse: true})
	w.Run(time.Second)

	rooms, _ := posters.Rooms(list.Replica())
	for _, room := range rooms {
		fmt.Printf("%s: %d of %d\n", room.Listing.Mode, room.Players, room.Seats)
	}
	// Output:
	// "Ada" joins, rated 1500
	// freeze: 1 of 6
}

func ExampleZone_Move() {
	w := newPlaygrounds()
	ada := w.JoinWith("ada", netsim.Link{}, netsim.ClientOptions{})
	w.Run(time.Second)
	z := w.Zone("")

	err := z.Move(tactus.Destination{Zone: ranked.Zone()}, slices.Collect(z.Players())...)
	w.Run(time.Second)
	fmt.Println(ada.Replica().Status(), err)
	// Output:
	// "" joins, rated 1500
	// queued <nil>
}
