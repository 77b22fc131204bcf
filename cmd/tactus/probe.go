package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/cli/probe"
	"github.com/tactus-netcode/tactus/netsim"
)

func init() {
	register[probeCommand]("probe", "Join any game, and show what its link and its server are doing.")
}

const probeFPS = 60

type probeCommand struct {
	URL      string           `arg:"" help:"The game's address, as a client would dial it."`
	Duration optionalDuration `placeholder:"D" help:"How long to stay, such as 30s (default: until interrupted)."`
	Record   string           `placeholder:"FILE" help:"Write the link's delays and losses, for tactus sim --trace."`
	JSON     bool             `help:"Print a line of JSON each second, and a final one for the whole run."`
	Zone     string           `placeholder:"NAME" help:"The zone or room to join (default: the game's default zone)."`
	Token    string           `env:"TACTUS_TOKEN" placeholder:"TOKEN" help:"What the server turns into an account."`
}

// Validate is called by the parser, so that a bad value is a usage error.
func (c *probeCommand) Validate() error {
	switch {
	case c.Duration.given && c.Duration.Duration < time.Second:
		return fmt.Errorf("--duration: %v is under a second", c.Duration.Duration)
	case c.Record == "-":
		return errors.New("--record takes a file's name: the readings have the standard output")
	}
	return nil
}

func (c *probeCommand) Run(ctx context.Context, cli *kong.Context) error {
	var p *probe.Probe
	player, err := client.Dial(ctx, c.URL, nil, client.Options{
		Zone: c.Zone, Token: c.Token, Setup: func(r *tactus.Replica) { p = probe.Attach(r) },
	})
	if err != nil {
		return err
	}
	defer player.Close()
	// What was measured before the server went away is still worth keeping.
	var endedEarly error
	err = withOutputFile("--record", c.Record, func(record io.Writer) error {
		show := c.printer(cli.Stdout)
		endedEarly = c.watch(ctx, player, p, show)
		var final probe.Report
		player.Do(func(*tactus.Replica) { final = p.Final() })
		player.Close()
		show(final)
		if record == nil {
			return nil
		}
		trace, err := p.Trace()
		if err != nil {
			return err
		}
		return netsim.WriteTrace(record, trace)
	})
	return cmp.Or(endedEarly, err)
}

// watch returns an error only if the game ended the run.
func (c *probeCommand) watch(ctx context.Context, player *client.Client, p *probe.Probe, show func(probe.Report)) error {
	ctx, stop := context.WithTimeout(ctx, cmp.Or(c.Duration.Duration, 1<<62))
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- player.Run(ctx, probeFPS, p.OnFrame) }()
	for seconds := time.Tick(time.Second); ; {
		select {
		case <-ended:
			return player.Err()
		case <-seconds:
			var report probe.Report
			player.Do(func(*tactus.Replica) { report = p.Live() })
			show(report)
		}
	}
}

func (c *probeCommand) printer(out io.Writer) func(probe.Report) {
	terminal := isTerminal(out)
	shown := 0 // the lines of the last table
	return func(r probe.Report) {
		switch {
		case c.JSON:
			_ = json.NewEncoder(out).Encode(r)
		case !terminal && !r.Final:
			fmt.Fprint(out, r.Line())
		case !terminal:
			fmt.Fprint(out, r.Table())
		default:
			// Each table is drawn over the last. Wrapping is off for all but the final one, so lines can be counted.
			const up, clear, noWrap, wrap = "\x1b[A", "\r\x1b[J", "\x1b[?7l", "\x1b[?7h"
			text := r.Table()
			if !r.Final {
				text = noWrap + text + wrap
			}
			fmt.Fprint(out, strings.Repeat(up, shown), clear, text)
			shown = strings.Count(text, "\n")
		}
	}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
