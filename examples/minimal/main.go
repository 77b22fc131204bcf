// Minimal is a whole game: each player steers a dot, which their browser predicts.
package main

import (
	"context"
	"embed"
	"io/fs"
	"log"
	"net/http"
	"os"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/server"
)

// A Dot is what each player sees of the others: interpolated, to a tenth of a pixel.
type Dot struct {
	X, Y float64 `tactus:"lerp,step=0.1"`
}

// A Stick is what a player sends each tick. The server holds it to its range.
type Stick struct {
	DX, DY int8 `tactus:"min=-1,max=1"`
}

var (
	game  = tactus.NewGame("minimal")
	dots  = tactus.NewKind[Dot](game, "dot")
	stick = tactus.NewInput(game, "stick", dots, move)
)

func move(step *tactus.Step, dot *Dot, in Stick) {
	dot.X += float64(in.DX) * 200 * step.DT()
	dot.Y += float64(in.DY) * 200 * step.DT()
}

func join(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, dots.Spawn(z, Dot{X: 100 + 440*z.Rand().Float64(), Y: 200}))
	return nil
}

//go:generate go tool tactus generate --out web/game.ts

//go:embed web
var files embed.FS

func main() {
	page, _ := fs.Sub(files, "web")
	rules := tactus.Rules{Game: game, Open: tactus.OnJoin(join)}
	s, err := server.New(rules, server.Options{Handler: http.FileServerFS(page)})
	if err != nil {
		log.Fatal(err)
	}
	// With no ADDR it listens on 127.0.0.1:8080.
	if err := s.ListenAndServe(context.Background(), server.ListenOptions{Addr: os.Getenv("ADDR")}); err != nil {
		log.Fatal(err)
	}
}
