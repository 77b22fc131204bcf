package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

func init() {
	register[demoCommand]("demo", "Run a game to play in a browser: the arena, or the farm.")
}

const maxDemoBots = 500

type demoCommand struct {
	Game  string `default:"arena" placeholder:"NAME" help:"Which game: arena, or farm, a world that lasts. The default is ${default}."`
	Data  string `type:"path" placeholder:"DIR" help:"The folder for the farm's saves, in farm.db. Without one they end with the process."`
	Addr  string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen. The default is ${default}; 0.0.0.0:8080 is open to other machines."`
	Bots  int    `default:"3" placeholder:"N" help:"How many bots play in the arena. The default is ${default}."`
	Link  string `placeholder:"NAME" help:"Degrade each connection: lan, broadband, wifi, mobile, satellite, awful, or a round trip such as 150ms. A client's ?link=NAME overrides it."`
	NoUDP bool   `name:"no-udp" help:"Serve WebSocket alone, as where UDP is blocked."`
	Debug bool   `help:"Log each join, repair and refusal too."`
	nodeFlags
}

// Validate is called by the parser, so that a bad value is a usage error.
func (d *demoCommand) Validate() (err error) {
	d.Addr, err = listenAddress(d.Addr)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.validateGame(), d.validateCluster()); err != nil {
		return err
	}
	if d.Bots < 0 || d.Bots > maxDemoBots {
		return fmt.Errorf("--bots: %d is not in 0 to %d", d.Bots, maxDemoBots)
	}
	if _, err := demoLink(d.Link); err != nil {
		return fmt.Errorf("--link: %w", err)
	}
	return nil
}

func (d *demoCommand) Run(ctx context.Context, cli *kong.Context) error {
	level := slog.LevelWarn
	if d.Debug {
		level = slog.LevelDebug
	}
	log := slog.New(slog.NewTextHandler(cli.Stderr, &slog.HandlerOptions{Level: level}))
	if d.Game == "farm" {
		return d.runFarm(ctx, cli, log)
	}
	fleet := arena.NewFleet(d.Bots, log)
	pages := http.NewServeMux()
	s, leave, err := d.newServer(ctx, arena.Rules(fleet.Send), server.Options{Handler: pages, Degrade: d.degrade, Logger: log})
	if err != nil {
		return err
	}
	defer leave()
	pages.Handle("/", arena.Page())
	pages.Handle("/metrics", localOnly(s.Metrics()))

	var bots sync.WaitGroup
	defer bots.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return s.ListenAndServe(ctx, server.ListenOptions{Addr: d.Addr, NoUDP: d.NoUDP, OnListen: func(url string) {
		fmt.Fprintln(cli.Stdout, "Play at", url)
		bots.Go(func() { fleet.Run(ctx, url) })
	}})
}

func (d *demoCommand) degrade(r *http.Request) (netsim.Link, error) {
	if name := r.URL.Query().Get("link"); name != "" {
		return demoLink(name)
	}
	return demoLink(d.Link)
}

// demoLink returns the perfect link for an empty name.
func demoLink(name string) (netsim.Link, error) {
	if name == "" {
		return netsim.Link{}, nil
	}
	return readLink(name)
}

// listenAddress also takes the URL that the demo prints, and a bare port, which stays on loopback.
func listenAddress(typed string) (string, error) {
	addr := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), "http://"), "/")
	if _, err := strconv.ParseUint(addr, 10, 16); err == nil {
		addr = "127.0.0.1:" + addr
	}
	if _, _, err := net.SplitHostPort(addr); err != nil || strings.Contains(addr, "/") {
		return "", fmt.Errorf("--addr is %q: want HOST:PORT, such as 127.0.0.1:8080", typed)
	}
	return addr, nil
}
