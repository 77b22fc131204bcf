// Shooter is a small game with prediction and lag compensation.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"

	"github.com/tactus-netcode/tactus/server"
)

//go:generate go tool tactus generate --out web/game.ts

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	if err := run(*addr); err != nil {
		log.Fatal(err)
	}
}

func run(addr string) error {
	s, err := server.New(rules, server.Options{Handler: http.FileServer(http.Dir("web"))})
	if err != nil {
		return err
	}
	return s.ListenAndServe(context.Background(), server.ListenOptions{Addr: addr})
}
