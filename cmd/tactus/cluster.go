package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store/filestore"
)

// clusterFlags say which cluster on a NATS server is meant, and how to get in.
type clusterFlags struct {
	Cluster    string `placeholder:"NAME" help:"The cluster's name, where games share a NATS account. The default is tactus."`
	Creds      string `name:"nats-creds" type:"existingfile" placeholder:"FILE" help:"A NATS credentials file. A user and password go in the URL."`
	CA         string `name:"nats-ca" type:"existingfile" placeholder:"FILE" help:"The certificate authority of the NATS servers, as PEM."`
	AllowLossy bool   `name:"nats-allow-lossy" help:"Write to NATS servers that may lose acknowledged saves, or that cannot be asked."`
}

func (f clusterFlags) options(natsURL string, log *slog.Logger) cluster.Options {
	o := cluster.Options{NATS: natsURL, Name: f.Cluster, AllowLossy: f.AllowLossy, Logger: log}
	if f.Creds != "" {
		o.NATSOptions = append(o.NATSOptions, nats.UserCredentials(f.Creds))
	}
	if f.CA != "" {
		o.NATSOptions = append(o.NATSOptions, nats.RootCAs(f.CA))
	}
	return o
}

func isNATS(typed string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(strings.TrimSpace(typed)), "://")
	return found && (scheme == "nats" || scheme == "tls")
}

// nodeFlags make the demo one node of a cluster.
type nodeFlags struct {
	NATS string `name:"nats" placeholder:"URL" help:"Join the cluster on this NATS server, or on several with commas between."`
	URL  string `placeholder:"URL" help:"With --nats, where players reach this very node. The default is http:// and --addr."`
	clusterFlags
}

// newServer returns a server that has joined the cluster, if there is one. Call leave once it has stopped.
func (d *demoCommand) newServer(ctx context.Context, rules tactus.Rules, o server.Options) (s *server.Server, leave func(), err error) {
	leave = func() {}
	if d.NATS != "" {
		options := d.options(d.NATS, o.Logger)
		options.URL = cmp.Or(d.URL, d.Addr)
		node, err := cluster.Join(ctx, options)
		if err != nil {
			return nil, nil, err
		}
		o.Cluster = node
		leave = node.Close
	}
	s, err = server.New(rules, o)
	if err != nil {
		leave()
	}
	return s, leave, err
}

func (d *demoCommand) validateCluster() error {
	switch {
	case d.NATS == "" && d.nodeFlags != nodeFlags{}:
		return errors.New("--url, --cluster, --nats-creds, --nats-ca and --nats-allow-lossy go with --nats")
	case d.NATS != "" && d.Data != "":
		return errors.New("--data does not go with --nats: a cluster keeps its saves in NATS, and tactus save --copy-to puts them there")
	}
	return nil
}

func (c *saveCommand) inCluster(ctx context.Context, out io.Writer) error {
	if c.CopyTo != "" {
		return errors.New("--copy-to takes its saves from a file")
	}
	options := c.options(c.File, nil)
	options.MustExist = true
	// Reading acknowledges nothing that could be lost.
	options.AllowLossy = options.AllowLossy || !c.writes()
	s, err := cluster.OpenStore(ctx, options)
	if err != nil {
		return err
	}
	defer s.Close()
	if c.Delete != "" {
		if err := refuseInUse(ctx, s, c.Delete); err != nil {
			return err
		}
	}
	return c.act(ctx, out, s)
}

// refuseInUse spares a running zone the conflict that would end it. One that takes the key a moment later is fenced
// out by the key's revision, so it never writes the deleted value back.
func refuseInUse(ctx context.Context, s *cluster.Store, key string) error {
	used, err := s.InUse(ctx, key)
	switch {
	case !used:
		return err
	case key == storekey.Game:
		return fmt.Errorf("%q is in use, so it was not deleted: stop every node first", key)
	}
	return fmt.Errorf("%q is in use on a node, so it was not deleted: wait until its zone has closed or its player has left", key)
}

func (c *saveCommand) copyToCluster(ctx context.Context, out io.Writer) error {
	from, err := filestore.Open(c.File, filestore.Options{ReadOnly: true})
	if errors.Is(err, filestore.ErrLocked) {
		return fmt.Errorf("%w: stop the server first", err)
	} else if err != nil {
		return err
	}
	defer from.Close()
	to, err := cluster.OpenStore(ctx, c.options(c.CopyTo, nil))
	if err != nil {
		return err
	}
	defer to.Close()
	saves, err := to.Import(ctx, from)
	if err == nil {
		fmt.Fprintf(out, "The cluster has all %d saves.\n", saves)
	}
	return err
}
