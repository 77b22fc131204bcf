package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/examples/farm"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/filestore"
)

func (d *demoCommand) validateGame() error {
	d.Game = strings.ToLower(strings.TrimSpace(d.Game))
	switch {
	case d.Game != "arena" && d.Game != "farm":
		return fmt.Errorf("--game: %q is neither arena nor farm", d.Game)
	case d.Game != "farm" && d.Data != "":
		return errors.New("--data goes with --game farm: the arena saves nothing")
	}
	return nil
}

func (d *demoCommand) runFarm(ctx context.Context, cli *kong.Context, log *slog.Logger) (err error) {
	pages := http.NewServeMux()
	options := server.Options{Handler: pages, Authenticate: farm.Authenticate, Degrade: d.degrade, Logger: log}
	if d.Data != "" {
		file, openErr := filestore.Open(filepath.Join(d.Data, "farm.db"), filestore.Options{Logger: log})
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		options.Store = file
	} else if d.NATS == "" {
		options.Store = new(store.Memory)
	}
	s, leave, err := d.newServer(ctx, farm.Rules(), options)
	if err != nil {
		return err
	}
	defer leave()
	pages.Handle("/", farm.Page())
	pages.Handle("/metrics", localOnly(s.Metrics()))
	return s.ListenAndServe(ctx, server.ListenOptions{Addr: d.Addr, NoUDP: d.NoUDP, OnListen: func(url string) {
		fmt.Fprintln(cli.Stdout, "Play at", url)
	}})
}
