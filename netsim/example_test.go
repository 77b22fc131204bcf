package netsim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Car struct {
	X float64 `tactus:"lerp,step=0.01"`
}

type Pedal struct {
	Gas int8 `tactus:"min=0,max=1"`
}

var (
	race  = tactus.NewGame("race")
	cars  = tactus.NewKind[Car](race, "car")
	pedal = tactus.NewInput(race, "pedal", cars, func(step *tactus.Step, car *Car, in Pedal) {
		car.X += 10 * float64(in.Gas) * step.DT()
	})
	raceRules = tactus.Rules{Game: race, Open: tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		pedal.Control(p, cars.Spawn(z, Car{}))
		return nil
	})}
)

func Example() {
	w, err := netsim.New(raceRules, netsim.Options{Seed: 7})
	if err != nil {
		log.Fatal(err)
	}
	mobile, _ := netsim.Named("mobile")
	ada := w.Join("ada", mobile)
	ada.OnInput(func(r *tactus.Replica) { _ = pedal.Set(r, Pedal{Gas: 1}) })

	w.Run(10 * time.Second)
	ada.Link.Cut(2 * time.Second)
	w.Run(5 * time.Second)
	ada.ResetReport()
	w.Run(time.Minute)

	report := ada.Report()
	fmt.Println("recovered:", report.ViewDelay < 150*time.Millisecond && report.BadFrames < 0.05)
	fmt.Println("the game's faults:", w.Err())
	// Output:
	// recovered: true
	// the game's faults: <nil>
}
