// Shooter is a small game with prediction and lag compensation.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"

	"github.com/tactus-netcode/tactus/server"
)

//go:generate go run . -types web/types.ts

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	types := flag.String("types", "", "write the TypeScript types to this file, and stop")
	flag.Parse()
	if err := run(*addr, *types); err != nil {
		log.Fatal(err)
	}
}

func run(addr, types string) error {
	if types != "" {
		return os.WriteFile(types, []byte(game.TypeScript()), 0o644)
	}
	s, err := server.New(rules, server.Options{Handler: http.FileServer(http.Dir("web"))})
	if err != nil {
		return err
	}
	return s.ListenAndServe(context.Background(), server.ListenOptions{Addr: addr})
}
