// Command lobby serves a game that can be found in each way, on a free loopback port, for the tests of the TypeScript client.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/server"
)

// A guest is what its client said as it joined.
type guest struct {
	Nick   string `tactus:"len=16"`
	Colour [3]uint8
	Scores map[int]bool `tactus:"len=4"`
}

type table struct {
	Mode string `tactus:"len=16"`
}

var (
	game    = tactus.NewGame("lobby")
	guests  = tactus.NewKind[guest](game, "guest")
	badges  = tactus.NewJoinData[guest](game)
	params  = tactus.NewParams[table](game)
	tables  = tactus.NewListing[table](game)
	duels   = tactus.NewQueue(game, "duel", tactus.QueueOptions{})
	_       = tactus.NewQueue(game, "pair", tactus.QueueOptions{Teams: 1, TeamSize: 2})
	rematch = tactus.NewMessage[struct{}](game, "rematch", tactus.MessageOptions{})
)

func open(z *tactus.Zone) tactus.Match {
	if t := params.Of(z); t.Mode != "" {
		tables.Publish(z, t)
	}
	rematch.Handle(z, func(p *tactus.Player, _ struct{}, _ tactus.Stamp[clock.NetworkTime]) { p.Move(duels.Zone()) })
	return tactus.OnJoin(join)(z)
}

func join(z *tactus.Zone, p *tactus.Player) error {
	guests.Spawn(z, badges.Of(p))
	if z.OpenedBy() == tactus.OpenedByQueue && guests.Len(z) == 2 {
		// The queue would give the seats that one test leaves to the next.
		z.SetSeats(0)
	}
	return nil
}

func main() {
	page := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>lobby</title>")
	}
	rules := tactus.Rules{Game: game, Open: open, Settings: tactus.Settings{MaxSpectators: 1}}
	s, err := server.New(rules, server.Options{Handler: http.HandlerFunc(page)})
	if err == nil {
		err = s.ListenAndServe(context.Background(), server.ListenOptions{Addr: "127.0.0.1:0"})
	}
	if err != nil {
		log.Fatal(err)
	}
}
