package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/cli/inspect"
	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/filestore"
)

func init() {
	register[saveCommand]("save", "List, show, verify, restore or delete the saves in a store file or a cluster.")
}

type saveCommand struct {
	File     string `arg:"" help:"The store file, or a cluster's nats:// or tls:// URL."`
	Show     string `xor:"action" placeholder:"KEY" help:"Print one zone or profile as JSON."`
	Previous bool   `help:"With --show, print the save before the last."`
	Verify   bool   `xor:"action" help:"Check the file and every save in it."`
	Restore  string `xor:"action" placeholder:"KEY" help:"Go back to a zone's previous save, with the profiles that were committed with it, or bring back a deleted key. Stop the server first."`
	Force    bool   `help:"With --restore, go on although some of those profiles have been saved since. Items may be doubled or lost."`
	Delete   string `xor:"action" placeholder:"KEY" help:"Delete one key, such as profile/ada, unless a server is using it. --restore brings it back."`
	CopyTo   string `xor:"action" placeholder:"URL" help:"Copy the file's saves into the cluster on this NATS server, before any node starts."`
	clusterFlags
}

func (c *saveCommand) Run(ctx context.Context, k *kong.Context) error {
	switch {
	case c.Previous && c.Show == "":
		return errors.New("--previous goes with --show")
	case c.Force && c.Restore == "":
		return errors.New("--force goes with --restore")
	case isNATS(c.File):
		return c.inCluster(ctx, k.Stdout)
	case c.CopyTo != "":
		return c.copyToCluster(ctx, k.Stdout)
	case c.writes():
		return c.write(ctx, k.Stdout)
	}
	s, err := c.read(k.Stderr)
	if err != nil {
		return err
	}
	defer s.Close()
	return c.act(ctx, k.Stdout, s)
}

func (c *saveCommand) writes() bool { return c.Restore != "" || c.Delete != "" }

func (c *saveCommand) act(ctx context.Context, out io.Writer, s store.Store) error {
	switch {
	case c.Show != "":
		return inspect.Show(ctx, out, s, c.Show, c.Previous)
	case c.Delete != "":
		return inspect.Delete(ctx, out, s, c.Delete)
	case c.Verify:
		return inspect.Verify(ctx, out, s)
	case c.Restore != "":
		err := inspect.Restore(ctx, out, s, c.Restore, c.Force)
		if errors.Is(err, store.ErrWrittenSince) {
			err = fmt.Errorf("%w; --force goes back without them", err)
		}
		return err
	}
	return inspect.List(ctx, out, s)
}

func (c *saveCommand) read(notes io.Writer) (*filestore.Store, error) {
	s, err := filestore.Open(c.File, filestore.Options{ReadOnly: true})
	if !errors.Is(err, filestore.ErrLocked) {
		return s, err
	}
	fmt.Fprintf(notes, "tactus: a server has %s open, so this is from %[1]s.copy, which may be some minutes behind\n", c.File)
	return filestore.Open(c.File+".copy", filestore.Options{ReadOnly: true})
}

func (c *saveCommand) write(ctx context.Context, out io.Writer) error {
	// Opening to write would create a file whose name was mistyped.
	s, err := filestore.Open(c.File, filestore.Options{ReadOnly: true})
	if err == nil {
		_ = s.Close()
		s, err = filestore.Open(c.File, filestore.Options{})
	}
	if errors.Is(err, filestore.ErrLocked) {
		return fmt.Errorf("%w: stop the server first", err)
	} else if err != nil {
		return err
	}
	return errors.Join(c.act(ctx, out, s), s.Close())
}
