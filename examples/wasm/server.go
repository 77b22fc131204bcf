//go:build !js

package main

import (
	"context"
	"flag"
	"log"
	"net/http"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/server"
)

func join(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, pucks.Spawn(z, Puck{X: 100 + 440*z.Rand().Float64(), Y: 200}))
	return nil
}

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	web := flag.String("web", "web", "the folder with index.html, game.wasm and wasm_exec.js")
	flag.Parse()
	rules := tactus.Rules{Game: game, Open: tactus.OnJoin(join)}
	s, err := server.New(rules, server.Options{Handler: http.FileServer(http.Dir(*web))})
	if err != nil {
		log.Fatal(err)
	}
	if err := s.ListenAndServe(context.Background(), server.ListenOptions{Addr: *addr}); err != nil {
		log.Fatal(err)
	}
}
