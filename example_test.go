package tactus_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Tank struct {
	X    float64 `tactus:"lerp,step=0.01,axis=x"`
	Y    float64 `tactus:"lerp,step=0.01,axis=y"`
	Ammo int     `tactus:"owner"`
}

type Pedals struct {
	Gas  int8 `tactus:"min=-1,max=1"`
	Fire bool `tactus:"press"`
}

type Shell struct {
	X float64 `tactus:"lerp,step=0.01"`
}

type Level struct{ Width float64 }

type Order struct {
	Shells int `tactus:"min=1,max=10"`
}

type Bill struct{ Cost int }

var (
	game   = tactus.NewGame("tanks")
	level  = tactus.NewShared[Level](game, "level")
	tanks  = tactus.NewKind[Tank](game, "tank")
	shells = tactus.NewMovingKind(game, "shell", fly)
	pedals = tactus.NewInput(game, "pedals", tanks, drive)
	buy    = tactus.NewRequest[Order, Bill](game, "buy")
)

func drive(step *tactus.Step, tank *Tank, in Pedals) {
	tank.X += float64(in.Gas) * 30 * step.DT()
	if in.Fire && tank.Ammo > 0 {
		tank.Ammo--
		shells.Spawn(step, Shell{X: tank.X})
	}
}

func fly(step *tactus.Step, shell *Shell) (alive bool) {
	shell.X += 300 * step.DT()
	return shell.X < level.Get(step).Width
}

type battle struct{}

func open(z *tactus.Zone) tactus.Match {
	level.Get(z).Width = 100
	buy.Handle(z, func(p *tactus.Player, order Order) (Bill, error) {
		tank := tanks.Get(z, p.Entity())
		if tank == nil {
			return Bill{}, errors.New("you have no tank")
		}
		tank.Ammo += order.Shells
		return Bill{Cost: 5 * order.Shells}, nil
	})
	return battle{}
}

func (battle) Join(z *tactus.Zone, p *tactus.Player) error {
	pedals.Control(p, tanks.Spawn(z, Tank{}))
	return nil
}

func (battle) Tick(*tactus.Zone) {}

// A player buys a shell and fires it, over a simulated link. Packages server and client run the same rules for real.
func Example() {
	w, err := netsim.New(tactus.Rules{Game: game, Open: open}, netsim.Options{})
	if err != nil {
		panic(err)
	}
	r := w.Join("ada", netsim.Link{RTT: 100 * time.Millisecond}).Replica()
	shells.OnChange(r, func(c tactus.Change, _ Shell) { fmt.Println("shell", c.Why) })
	w.Run(time.Second)

	buy.Send(r, Order{Shells: 1}, func(bill Bill, err error) { fmt.Println("paid", bill.Cost, err) })
	w.Run(time.Second)

	if err := pedals.Set(r, Pedals{Fire: true}); err != nil {
		panic(err)
	}
	w.Run(time.Second)
	// Output:
	// paid 5 <nil>
	// shell predicted
	// shell confirmed
	// shell despawned
}
