// Command ailing serves a game with faults to order, for the tests of the panel. The zone "slow" overruns its ticks,
// and the query ?link=bad gives a bad link.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

type dot struct{ X float64 }

var (
	game = tactus.NewGame("ailing")
	dots = tactus.NewKind[dot](game, "dot")
	push = tactus.NewInput(game, "push", dots, func(step *tactus.Step, d *dot, _ struct{ On bool }) { d.X += step.DT() })
)

type match struct{}

func (match) Join(z *tactus.Zone, p *tactus.Player) error {
	push.Control(p, dots.Spawn(z, dot{}))
	return nil
}

func (match) Tick(z *tactus.Zone) {
	if z.Name() == "slow" {
		time.Sleep(80 * time.Millisecond)
	}
}

func degrade(r *http.Request) (netsim.Link, error) {
	if r.URL.Query().Has("link") {
		return netsim.Link{RTT: 250 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1}, nil
	}
	return netsim.Link{}, nil
}

func main() {
	// The page's style is hostile to the panel on purpose.
	page := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><style>* { font-size: 40px !important } details, button { display: none }</style><body>")
	}
	rules := tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match { return match{} }}
	s, err := server.New(rules, server.Options{Handler: http.HandlerFunc(page), Degrade: degrade})
	if err == nil {
		err = s.ListenAndServe(context.Background(), server.ListenOptions{Addr: "127.0.0.1:0"})
	}
	if err != nil {
		log.Fatal(err)
	}
}
