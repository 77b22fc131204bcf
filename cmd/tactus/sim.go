package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/cli/sim"
	"github.com/tactus-netcode/tactus/netsim"
)

func init() {
	register[simCommand]("sim", "Run a zone and a client in virtual time, over a modelled or recorded link.")
}

// progressEvery is how often a long run says how far it is.
const progressEvery = 2 * time.Second

type simCommand struct {
	Link  *string `xor:"link" placeholder:"NAME" help:"lan, broadband, wifi (the default), mobile, thin, satellite, awful, or a round trip such as 150ms."`
	Trace *string `xor:"link" placeholder:"FILE" help:"Replay a recording: CSV with the columns t_ms, up_ms and down_ms."`

	Seed            uint64           `default:"1" placeholder:"N" help:"Decides all that is left to chance (default: 1)."`
	Duration        optionalDuration `placeholder:"D" help:"Virtual time to run for, such as 90s or 1h (default: 5m, or one pass of a trace)."`
	Rate            int              `default:"30" placeholder:"HZ" help:"Ticks a second (default: 30)."`
	FPS             float64          `default:"60" placeholder:"N" help:"Frames a second, such as 59.94 (default: 60)."`
	Crowd           int              `placeholder:"N" help:"Put this many walkers in view, to load the link (default: none)."`
	Skew            simPPM           `placeholder:"PPM" help:"How much faster the client's clock runs, in parts per million."`
	Delay           optionalDuration `placeholder:"D" help:"Fix the view delay at this long behind arrival (default: adaptive)."`
	Lead            optionalDuration `placeholder:"D" help:"Fix how far inputs run ahead of the server (default: adaptive)."`
	TimerResolution optionalDuration `placeholder:"D" help:"Round the client's clock, as browsers do, such as 1ms."`
	Transport       string           `default:"datagram" placeholder:"KIND" help:"datagram or webtransport (the default), or else stream or websocket."`

	JSON   bool   `help:"Print the report as JSON."`
	Frames string `placeholder:"FILE" help:"Write true_ms,render_ms,newest_ms for each frame."`
	HTML   string `placeholder:"FILE" help:"Write a page of plots."`
}

// An optionalDuration is a duration that knows whether it was given, since zero is a delay and a lead like any other.
type optionalDuration struct {
	time.Duration
	given bool
}

// Decode takes the next argument even if it starts with a minus, so that the error is about the value.
func (s *optionalDuration) Decode(ctx *kong.DecodeContext) (err error) {
	text := strings.TrimSpace(simValue(ctx))
	s.Duration, err = readDuration(text)
	s.given = true
	if err != nil || s.Duration < 0 {
		return fmt.Errorf("want a length of time with its unit, such as 100ms, 90s or 1h, but got %q", text)
	}
	return nil
}

// asOption returns the value for an option in which zero means the default. A zero that was typed becomes a
// microsecond, the least that the clocks count.
func (s optionalDuration) asOption() time.Duration {
	if s.given {
		return max(s.Duration, time.Microsecond)
	}
	return 0
}

// A simPPM may be negative, which would otherwise be taken for a flag.
type simPPM float64

func (p *simPPM) Decode(ctx *kong.DecodeContext) error {
	text := simValue(ctx)
	v, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.ToLower(text), "ppm")), 64)
	*p = simPPM(v)
	if err != nil {
		return fmt.Errorf("want a number of parts per million, such as 200 or -50, but got %q", text)
	}
	return nil
}

func simValue(ctx *kong.DecodeContext) string {
	text, _ := ctx.Scan.Pop().Value.(string)
	return text
}

func (c *simCommand) Run(ctx context.Context, k *kong.Context) error {
	o, err := c.options()
	if err != nil {
		return err
	}
	last := time.Now()
	o.Progress = func(done, total time.Duration) {
		if time.Since(last) >= progressEvery {
			fmt.Fprintf(k.Stderr, "simulated %v of %v (%.0f%%)\n", done, total, 100*done.Seconds()/total.Seconds())
			last = time.Now()
		}
	}
	// Both files are opened first, so that a long run is not wasted on a mistyped path.
	return withOutputFile("--html", c.HTML, func(page io.Writer) error {
		return withOutputFile("--frames", c.Frames, func(frames io.Writer) error {
			o.Frames = frames
			o.Plot = page != nil
			result, err := sim.Run(ctx, o)
			if err == nil && o.Plot {
				err = result.WritePage(page)
			}
			switch {
			case errors.Is(err, context.Canceled):
				return errors.New("interrupted")
			case err != nil:
				return err
			case c.JSON:
				return result.WriteJSON(k.Stdout)
			}
			return result.WriteText(k.Stdout)
		})
	})
}

func (c *simCommand) options() (o sim.Options, err error) {
	o = sim.Options{Seed: c.Seed, Duration: c.Duration.Duration, Rate: c.Rate, Crowd: c.Crowd, Client: netsim.ClientOptions{
		FPS: c.FPS, SkewPPM: float64(c.Skew), TimerResolution: c.TimerResolution.Duration,
		Lead: clock.LeadOptions{Fixed: c.Lead.asOption()},
	}}
	o.Client.View.Delay = c.Delay.asOption()
	if c.transportIs("stream", "websocket") {
		o.Client.Transport = "websocket"
	}
	switch {
	case o.Client.Transport == "" && !c.transportIs("datagram", "webtransport"):
		return o, fmt.Errorf("--transport is %q: want datagram, as WebTransport, or stream, as WebSocket", c.Transport)
	case c.Rate == 0 || c.FPS == 0 || c.Duration.given && o.Duration == 0:
		return o, errors.New("--rate, --fps and --duration must be above 0")
	case c.Frames == "-" || c.HTML == "-":
		return o, errors.New("--frames and --html take a file's name: the report has the standard output")
	case sameFile(c.Frames, c.HTML):
		return o, fmt.Errorf("--frames and --html both name %s", c.HTML)
	case c.Trace == nil:
		o.Name = strings.ToLower(strings.TrimSpace(*cmp.Or(c.Link, new("wifi"))))
		o.Link, err = readLink(o.Name)
	case sameFile(*c.Trace, c.Frames) || sameFile(*c.Trace, c.HTML):
		return o, fmt.Errorf("%s is the trace, and would be overwritten", *c.Trace)
	default:
		o.Name = filepath.Base(*c.Trace)
		o.Link.Trace, err = readTraceFile(*c.Trace)
	}
	return o, cmp.Or(err, o.Validate())
}

func readTraceFile(name string) (*netsim.Trace, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--trace: %w", err)
	}
	defer f.Close()
	t, err := netsim.ReadTrace(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

func sameFile(a, b string) bool {
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return a != "" && b != "" && (filepath.Clean(a) == filepath.Clean(b) || os.SameFile(infoA, infoB))
}

// withOutputFile gives write the named file, or nil if there is no name.
func withOutputFile(flag, name string, write func(io.Writer) error) error {
	if name == "" {
		return write(nil)
	}
	f, err := os.Create(name)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return cmp.Or(write(f), f.Close())
}

// transportIs takes the names that the other commands use too.
func (c *simCommand) transportIs(channel, protocol string) bool {
	return strings.EqualFold(c.Transport, channel) || strings.EqualFold(c.Transport, protocol)
}
