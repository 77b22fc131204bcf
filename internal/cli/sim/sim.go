// Package sim is the logic of `tactus sim`: one client of a game that is always moving, run in virtual time over a
// link, and what its player went through as text, JSON, a table of frames and a page of plots.
package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

const (
	// DefaultDuration is long enough to meet a named link's rare stalls and outages many times.
	DefaultDuration = 5 * time.Minute
	// MaxDuration bounds a run.
	MaxDuration = 30 * 24 * time.Hour
	// MaxDelay bounds a fixed view delay, well inside the snapshots that a client keeps.
	MaxDelay = 3 * time.Second
	// MaxLead bounds a fixed lead: the server refuses inputs from further ahead.
	MaxLead = time.Second
	// MaxCrowd bounds the walkers.
	MaxCrowd = 10_000

	// warmUp is what netsim leaves out of a report.
	warmUp = 5 * time.Second
	// progressInterval is the virtual time between two checks of the context, and two reports of progress.
	progressInterval = 10 * time.Second

	defaultRate = 30
	defaultFPS  = 60
)

// Options describe a run. The zero value works.
type Options struct {
	// Name is what the link is called in the result.
	Name string
	Link netsim.Link
	Seed uint64
	// Duration is by default [DefaultDuration], or for a trace one pass and at least a minute.
	Duration time.Duration
	Rate     int
	Client   netsim.ClientOptions
	// Crowd is how many walkers are in the player's view, to load the link.
	Crowd int

	// Frames, if not nil, gets a row of CSV for each frame.
	Frames io.Writer
	// Plot keeps what [Result.WritePage] needs.
	Plot bool
	// Progress, if not nil, is called as virtual time passes.
	Progress func(done, total time.Duration)
}

// A Result is a run's options, with their defaults filled in, and its outcome.
type Result struct {
	Options Options
	netsim.Report
	// KindRates has the bytes a second that came of each kind.
	KindRates map[string]float64
	history   *history
}

func (o *Options) setDefaults() {
	usual := DefaultDuration
	if o.Link.Trace != nil {
		usual = max(o.Link.Trace.Period(), time.Minute)
	}
	o.Duration = cmp.Or(o.Duration, usual)
	o.Rate = cmp.Or(o.Rate, defaultRate)
	o.Client.FPS = cmp.Or(o.Client.FPS, defaultFPS)
}

// Validate returns an error that names the first option that makes no sense.
func (o Options) Validate() error {
	o.setDefaults()
	switch {
	case o.Duration < warmUp+time.Second || o.Duration > MaxDuration:
		return fmt.Errorf("a duration of %v is not in %v to %v: the first %v are not measured", o.Duration, warmUp+time.Second, MaxDuration, warmUp)
	case o.Client.View.Delay > MaxDelay:
		return fmt.Errorf("a delay of %v is over the limit of %v", o.Client.View.Delay, MaxDelay)
	case o.Client.Lead.Fixed > MaxLead:
		return fmt.Errorf("a lead of %v is over the limit of %v", o.Client.Lead.Fixed, MaxLead)
	case o.Crowd < 0 || o.Crowd > MaxCrowd:
		return fmt.Errorf("a crowd of %d is not in 0 to %d", o.Crowd, MaxCrowd)
	}
	_, err := netsim.New(rules(o.Rate, o.Crowd), netsim.Options{})
	return cmp.Or(err, o.Link.Validate(), o.Client.Validate())
}

// Run simulates until the duration is over or the context ends.
func Run(ctx context.Context, o Options) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o.setDefaults()
	w, err := netsim.New(rules(o.Rate, o.Crowd), netsim.Options{Seed: o.Seed})
	if err != nil {
		return nil, err
	}
	// The zone is opened at time zero, so that its network time equals the simulator's time and a trace's.
	w.Zone("")
	c := w.JoinWith("player", o.Link, o.Client)
	c.OnInput(func(r *tactus.Replica) { play(r, w.Elapsed()) })
	result := &Result{Options: o}
	flush := func() error { return nil }
	if o.Frames != nil {
		flush = writeFrames(w, c, o.Frames)
	}
	if o.Plot {
		result.history = record(w, c, o)
	}
	for w.Elapsed() < o.Duration {
		w.Run(min(progressInterval, o.Duration-w.Elapsed()))
		if err := cmp.Or(ctx.Err(), w.Err(), flush()); err != nil {
			return nil, err
		}
		if err := c.Replica().Err(); err != nil {
			return nil, fmt.Errorf("the client gave up within %v: %w", w.Elapsed(), err)
		}
		if o.Progress != nil {
			o.Progress(w.Elapsed(), o.Duration)
		}
	}
	result.Report = c.Report()
	if result.Frames == 0 {
		return nil, errors.New("no snapshot reached the client: the link loses or delays too much for so short a run")
	}
	result.KindRates = map[string]float64{}
	for kind, received := range c.BytesByKind() {
		result.KindRates[kind] = float64(received) / (o.Duration - warmUp).Seconds()
	}
	return result, nil
}

func millis[T ~int64](d T) float64 { return float64(d) / float64(time.Millisecond) }
