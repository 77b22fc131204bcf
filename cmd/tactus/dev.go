package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/cli/dev"
	"github.com/tactus-netcode/tactus/internal/generate/output"
)

func init() {
	register[devCommand]("dev", "Run a game, and rebuild it on each save.")
}

const maxWindows = 16

type devCommand struct {
	Dir     string `arg:"" optional:"" type:"path" default:"." help:"The game's folder. The default is the current one."`
	Addr    string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen. The default is ${default}; 0.0.0.0:8080 is open to other machines."`
	Link    string `placeholder:"NAME" help:"Degrade each connection: lan, broadband, wifi, mobile, thin, satellite, awful, or a round trip such as 150ms."`
	Windows int    `default:"1" placeholder:"N" help:"How many windows to open, for an Ebitengine game. The default is ${default}."`
}

// Validate is called by the parser, so that a bad value is a usage error.
func (d *devCommand) Validate() (err error) {
	d.Addr, err = listenAddress(d.Addr)
	if err != nil {
		return err
	}
	if d.Windows < 0 || d.Windows > maxWindows {
		return fmt.Errorf("--windows: %d is not in 0 to %d", d.Windows, maxWindows)
	}
	if _, err := demoLink(d.Link); err != nil {
		return fmt.Errorf("--link: %w", err)
	}
	return nil
}

func (d *devCommand) Run(ctx context.Context, cli *kong.Context) error {
	link, err := demoLink(d.Link)
	if err != nil {
		return err
	}
	// A second Ctrl-C, a closed terminal or a closed pipe must not end this program before those that it started.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)
	return dev.Run(ctx, dev.Options{
		Dir: d.Dir, Addr: d.Addr, Link: link, Windows: d.Windows, Generate: output.Generate, Output: cli.Stdout,
	})
}
