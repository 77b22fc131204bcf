package main

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/examples/farm"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/filestore"
)

func (d *demoCommand) runFarm(ctx context.Context, cli *kong.Context, log *slog.Logger) (err error) {
	options := server.Options{Authenticate: farm.Authenticate, Logger: log}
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
	return d.serve(ctx, cli, demoGame{rules: farm.Rules(), page: farm.Page()}, options)
}
