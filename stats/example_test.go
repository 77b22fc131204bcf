package stats_test

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// Counters only rise, so what happened in a span is the difference of two readings.
func Example() {
	admit := func(*tactus.Zone, *tactus.Player) error { return nil }
	w, err := netsim.New(tactus.Rules{Game: tactus.NewGame("idle"), Open: tactus.OnJoin(admit)}, netsim.Options{})
	if err != nil {
		panic(err)
	}
	ada := w.Join("ada", netsim.Link{RTT: 80 * time.Millisecond})
	w.Run(time.Second)

	before := w.Zone("").Stats()
	w.Run(10 * time.Second)
	after := w.Zone("").Stats()
	fmt.Println(after.Players, "player,", after.Ticks-before.Ticks, "ticks")
	fmt.Println("round trip:", ada.Stats().Clock.RTT.Round(time.Millisecond))
	// Output:
	// 1 player, 300 ticks
	// round trip: 80ms
}
