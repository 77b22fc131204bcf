//go:build ignore

// This program prints the steps of a minute's fight among bots, for the test of web/game.ts to replay.
package main

import (
	"log"
	"os"
	"time"

	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/netsim"
)

func main() {
	w, err := netsim.New(arena.Rules(nil), netsim.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	for n := range 4 {
		w.Join("", netsim.Link{RTT: 150 * time.Millisecond, Loss: 0.05}).OnInput(arena.NewBot(n).Frame)
	}
	steps := w.RecordSteps(2000)
	w.Run(time.Minute)
	if _, err := os.Stdout.Write(steps.JSON()); err != nil {
		log.Fatal(err)
	}
}
