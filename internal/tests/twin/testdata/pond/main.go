// Command pond serves a small game on a free loopback port, for the tests of the TypeScript client.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/server"
)

type duck struct {
	X float64 `tactus:"lerp,step=0.01"`
}

type paddle struct {
	DX    int8 `tactus:"min=-1,max=1"`
	Quack bool `tactus:"press"`
}

type line struct {
	Text string `tactus:"len=100"`
}

var (
	game    = tactus.NewGame("pond")
	ducks   = tactus.NewKind[duck](game, "duck")
	quacks  = tactus.NewEvent[duck](game, "quack")
	greet   = tactus.NewMessage[line](game, "greet", tactus.MessageOptions{})
	travel  = tactus.NewRequest[line, line](game, "travel")
	paddles = tactus.NewInput(game, "paddle", ducks, func(step *tactus.Step, d *duck, in paddle) {
		d.X += float64(in.DX) * 10 * step.DT()
		if in.Quack {
			quacks.Emit(step, *d)
		}
	})
)

func open(z *tactus.Zone) tactus.Match {
	travel.Handle(z, func(p *tactus.Player, to line) (line, error) {
		if to.Text == "" {
			return line{}, errors.New("where to?")
		}
		p.Move(to.Text)
		return line{"goodbye"}, nil
	})
	return tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		paddles.Control(p, ducks.Spawn(z, duck{}))
		return greet.SendTo(p, line{"welcome to " + z.Name()})
	})(z)
}

func main() {
	page := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><title>pond</title>")
	}
	s, err := server.New(tactus.Rules{Game: game, Open: open}, server.Options{Handler: http.HandlerFunc(page)})
	if err == nil {
		err = s.ListenAndServe(context.Background(), server.ListenOptions{Addr: "127.0.0.1:0"})
	}
	if err != nil {
		log.Fatal(err)
	}
}
