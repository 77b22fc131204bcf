package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/examples/football"
	"github.com/tactus-netcode/tactus/examples/horde"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

func init() {
	register[demoCommand]("demo", "Run a game to play in a browser: the arena, football, the horde or the farm.")
}

const maxDemoBots = 500

type demoCommand struct {
	Game  string `default:"arena" placeholder:"NAME" help:"Which game: arena; football, where the ball is predicted too; horde, a crowd on a byte budget; or farm, a world that lasts. The default is ${default}."`
	Data  string `type:"path" placeholder:"DIR" help:"The folder for the farm's saves, in farm.db. Without one they end with the process."`
	Addr  string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to listen. The default is ${default}; 0.0.0.0:8080 is open to other machines."`
	Bots  int    `default:"3" placeholder:"N" help:"How many bots play in the arena, or at most in each football team. The default is ${default}."`
	Link  string `placeholder:"NAME" help:"Degrade each connection: lan, broadband, wifi, mobile, thin, satellite, awful, or a round trip such as 150ms. A client's ?link=NAME overrides it."`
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

func (d *demoCommand) validateGame() error {
	d.Game = strings.ToLower(strings.TrimSpace(d.Game))
	switch {
	case !slices.Contains([]string{"arena", "football", "horde", "farm"}, d.Game):
		return fmt.Errorf("--game: %q is not arena, football, horde or farm", d.Game)
	case d.Game != "farm" && d.Data != "":
		return errors.New("--data goes with --game farm: the other games save nothing")
	}
	return nil
}

func (d *demoCommand) Run(ctx context.Context, cli *kong.Context) error {
	level := slog.LevelWarn
	if d.Debug {
		level = slog.LevelDebug
	}
	log := slog.New(slog.NewTextHandler(cli.Stderr, &slog.HandlerOptions{Level: level}))
	switch d.Game {
	case "farm":
		return d.runFarm(ctx, cli, log)
	case "football":
		return d.serve(ctx, cli, demoGame{rules: football.Rules(d.Bots), page: football.Page()}, server.Options{Logger: log})
	case "horde":
		return d.serve(ctx, cli, demoGame{rules: horde.Rules(), page: horde.Page()}, server.Options{Logger: log})
	default:
		return d.runArena(ctx, cli, log)
	}
}

func (d *demoCommand) runArena(ctx context.Context, cli *kong.Context, log *slog.Logger) error {
	fleet := arena.NewFleet(d.Bots, log)
	return d.serve(ctx, cli, demoGame{rules: arena.Rules(fleet.Send), page: arena.Page(), clients: fleet.Run}, server.Options{Logger: log})
}

// A demoGame is what the demo serves.
type demoGame struct {
	rules tactus.Rules
	page  http.Handler
	// clients, if there are any, play on the server until the context ends.
	clients func(ctx context.Context, url string)
}

func (d *demoCommand) serve(ctx context.Context, cli *kong.Context, game demoGame, options server.Options) error {
	pages := http.NewServeMux()
	options.Handler = pages
	options.Degrade = d.degrade
	s, leave, err := d.newServer(ctx, game.rules, options)
	if err != nil {
		return err
	}
	defer leave()
	pages.Handle("/", game.page)
	pages.Handle("/metrics", localOnly(s.Metrics()))

	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return s.ListenAndServe(ctx, server.ListenOptions{Addr: d.Addr, NoUDP: d.NoUDP, OnListen: func(url string) {
		fmt.Fprintln(cli.Stdout, "Play at", url)
		if game.clients != nil {
			clients.Go(func() { game.clients(ctx, url) })
		}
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
