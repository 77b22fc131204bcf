package netsim_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

func authenticate(_ context.Context, token string) (account string, err error) {
	if token != "ada's token" {
		return "", errors.New("sign in first")
	}
	return "ada", nil
}

// allowZone lets nobody into the final by asking for it.
func allowZone(_, zone string) error {
	if zone == "final" {
		return errors.New("win a heat first")
	}
	return nil
}

// A game's own Authenticate and AllowZone decide who joins, as they do on a server. A move gets past AllowZone.
func Example_whoMayJoin() {
	w, err := netsim.New(raceRules, netsim.Options{Authenticate: authenticate, AllowZone: allowZone})
	if err != nil {
		log.Fatal(err)
	}
	link := netsim.Link{RTT: 50 * time.Millisecond}
	stranger := w.Join("a forged token", link)
	cheat := w.JoinWith("ada's token", link, netsim.ClientOptions{Zone: "final"})
	ada := w.JoinWith("ada's token", link, netsim.ClientOptions{Zone: "heat"})
	w.Run(time.Second)

	for p := range w.Zone("heat").Players() {
		p.Move("final")
	}
	w.Run(time.Second)

	fmt.Println(stranger.Replica().Err())
	fmt.Println(cheat.Replica().Err())
	fmt.Println(ada.Replica().Status(), "in the", ada.Replica().Zone())
	// Output:
	// the token was refused: sign in first
	// win a heat first
	// playing in the final
}
