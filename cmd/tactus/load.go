package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/cli/load"
)

func init() {
	register[loadCommand]("load", "Play a game with many clients and random inputs, and report how it held up.")
}

type loadCommand struct {
	URL       string        `arg:"" help:"The game's URL."`
	Clients   int           `default:"50" help:"How many clients join."`
	Zones     int           `default:"1" help:"How many zones they spread over."`
	Zone      string        `help:"The zone to join or, with several, what their names start with."`
	Duration  time.Duration `default:"10s" help:"How long to measure, once all have joined."`
	Transport string        `default:"auto" help:"auto, webtransport or websocket."`
	Token     string        `env:"TACTUS_TOKEN" help:"Each client's token; {n} stands for its number."`
	JSON      bool          `help:"Print the report as JSON."`
}

func (c *loadCommand) Run(ctx context.Context, k *kong.Context) error {
	report, err := load.Run(ctx, load.Options{
		URL: c.URL, Clients: c.Clients, Zones: c.Zones, Zone: c.Zone, Transport: c.Transport, Token: c.Token,
	}, c.Duration, k.Stderr)
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = json.NewEncoder(k.Stdout).Encode(report)
	default:
		_, err = fmt.Fprint(k.Stdout, report)
	}
	if stayed := report.Joined - report.Closed; err == nil && stayed < report.Clients {
		return fmt.Errorf("only %d of %d clients played to the end", stayed, report.Clients)
	}
	return err
}
