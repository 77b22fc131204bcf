// Tactus serves the benchmark's game, as any game would be served.
package main

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"os"

	"github.com/tactus-netcode/tactus/bench/internal/drift"
	"github.com/tactus-netcode/tactus/bench/internal/probe"
	"github.com/tactus-netcode/tactus/server"
)

func main() {
	var ticks probe.Probe
	field := drift.Field{Side: drift.Side, Watch: ticks.Watch}
	flag.IntVar(&field.Rocks, "rocks", 0, "entities in each zone besides the players")
	flag.Float64Var(&field.Radius, "radius", 0, "view radius, or 0 for no limit")
	pem := flag.String("pem", "", "serve TLS, with the certificate and key in this file")
	flag.Parse()

	s, err := server.New(drift.New(field).Rules, server.Options{
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	answer := func(url string) {
		defer stop()
		if err := ticks.Answer(url); err != nil {
			log.Print(err)
		}
	}
	listen := server.ListenOptions{Addr: "127.0.0.1:0", CertFile: *pem, KeyFile: *pem, Drain: -1, OnListen: func(url string) { go answer(url) }}
	if err := s.ListenAndServe(ctx, listen); err != nil {
		log.Fatal(err)
	}
}
