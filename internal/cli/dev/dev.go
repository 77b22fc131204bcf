// Package dev runs a game while it is being written, for `tactus dev`.
//
// A proxy puts Vite and the game's server on one URL. Each save is translated and compiled while the old server plays
// on. Only once the new server listens does the page get the new step, which makes Vite reload it.
package dev

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/linkspec"
)

// Options are the choices of [Run].
type Options struct {
	// Dir is the folder of the game's server, or one below it.
	Dir string
	// Addr is where to listen.
	Addr string
	// Link degrades each connection, unless it is zero.
	Link linkspec.Link
	// Windows is how many copies of a native client to run.
	Windows int
	// Generate runs for a game that has a //go:generate line for `tactus generate`.
	Generate Generator
	// Output gets the messages, and what the game's programs print.
	Output io.Writer
}

// Run runs the game until ctx ends, and returns once all that it started has gone. A mistake in the game's Go is
// printed, and is no error.
func Run(ctx context.Context, o Options) error {
	p, err := findProject(o.Dir)
	if err != nil {
		return err
	}
	tcp, udp, err := transport.Listen(o.Addr, "")
	if err != nil {
		return fmt.Errorf("%w: choose another address with --addr", err)
	}
	defer tcp.Close()
	defer udp.Close()
	host, port, err := net.SplitHostPort(tcp.Addr().String())
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "tactus-dev-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	c := &console{out: o.Output}
	w, err := watch(p.root, c)
	if err != nil {
		return err
	}
	defer w.close()

	parts, running := errgroup.WithContext(ctx)
	front := proxy{game: new(upstream)}
	front.game.hold()
	if o.Link != (linkspec.Link{}) {
		front.link, err = newRelay(running, udp, front.game, o.Link)
		if err != nil {
			return err
		}
		defer front.link.Close()
	}
	if p.page != "" {
		front.page = new(upstream)
		front.page.hold()
		parts.Go(func() error { return servePage(running, p.page, front.page, c) })
	}
	web := &http.Server{Handler: front, ReadHeaderTimeout: 10 * time.Second}
	parts.Go(func() error { return web.Serve(tcp) })

	url := "http://" + net.JoinHostPort(dialHost(host), port)
	l := loop{
		builder: builder{project: p, generate: o.Generate, temp: temp},
		runner:  &runner{root: p.root, host: host, url: url, windows: o.Windows, behind: front.game, console: c},
		watcher: w,
		console: c,
	}
	parts.Go(func() error {
		l.run(running)
		return web.Close()
	})
	parts.Go(func() error {
		announce(running, front, url, c)
		return nil
	})
	if err := parts.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// announce prints the URL once the page is served, and the game has started or failed to.
func announce(ctx context.Context, front proxy, url string, c *console) {
	if front.page != nil {
		_, _ = front.page.await(ctx)
	}
	_, err := front.game.await(ctx)
	switch {
	case ctx.Err() != nil:
	case err != nil:
		c.say("The game will be at %s (Ctrl-C stops)", url)
	default:
		c.say("Play at %s (Ctrl-C stops)", url)
	}
}
