// Command figures prints the tables of docs/tuning.md and docs/simulator.md. All of them follow from the seed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/internal/cli/sim"
	"github.com/tactus-netcode/tactus/netsim"
)

const ms = time.Millisecond

var (
	seed     = flag.Uint64("seed", 1, "the seed of every run")
	duration = flag.Duration("duration", sim.DefaultDuration, "the length of every run")
	fps      = flag.Float64("fps", 59.94, "frames a second")
)

// A dial is one of the two delays that a game can fix.
type dial struct {
	fix   func(*netsim.ClientOptions, time.Duration)
	price func(*netsim.ClientOptions, time.Duration)
	read  func(netsim.Report) (delay time.Duration, faults float64)
	// usual is the default price.
	usual time.Duration
}

var (
	view = dial{
		fix:   func(o *netsim.ClientOptions, d time.Duration) { o.View.Delay = d },
		price: func(o *netsim.ClientOptions, d time.Duration) { o.View.Price = d },
		read:  func(r netsim.Report) (time.Duration, float64) { return r.ViewDelay, r.BadFrames },
		usual: 20 * ms,
	}
	lead = dial{
		fix:   func(o *netsim.ClientOptions, d time.Duration) { o.Lead.Fixed = d },
		price: func(o *netsim.ClientOptions, d time.Duration) { o.Lead.Price = d },
		read:  func(r netsim.Report) (time.Duration, float64) { return r.InputDelay, r.LateInputs },
		usual: 10 * ms,
	}
)

func (d dial) cost(r netsim.Report) float64 {
	delay, faults := d.read(r)
	return (delay.Seconds() + 100*faults*d.usual.Seconds()) * 1000
}

func (d dial) outcome(r netsim.Report) string {
	delay, faults := d.read(r)
	return fmt.Sprintf("%.0f ms, %.1f%%", delay.Seconds()*1000, 100*faults)
}

func (d dial) priced(r netsim.Report) string {
	return fmt.Sprintf("%s: **%.0f**", d.outcome(r), d.cost(r))
}

func (d dial) fixed(link string, at time.Duration) netsim.Report {
	return run(link, func(o *netsim.ClientOptions) { d.fix(o, at) })
}

// hindsight sweeps in steps of 10 ms until the delay alone costs more than the best, then in steps of 1 ms around that.
func (d dial) hindsight(link string) (at time.Duration, best netsim.Report) {
	least := math.Inf(1)
	try := func(setting time.Duration) (delay time.Duration) {
		r := d.fixed(link, setting)
		if d.cost(r) < least {
			at, best, least = setting, r, d.cost(r)
		}
		delay, _ = d.read(r)
		return delay
	}
	for setting := 10 * ms; setting < sim.MaxLead && try(setting).Seconds()*1000 < least; {
		setting += 10 * ms
	}
	for setting, last := max(at-15*ms, ms), at+15*ms; setting <= last; setting += ms {
		try(setting)
	}
	return at, best
}

func run(name string, change func(*netsim.ClientOptions)) netsim.Report {
	link, err := netsim.Named(name)
	if err != nil {
		log.Fatal(err)
	}
	o := sim.Options{Link: link, Seed: *seed, Duration: *duration, Client: netsim.ClientOptions{FPS: *fps}}
	change(&o.Client)
	result, err := sim.Run(context.Background(), o)
	if err != nil {
		log.Fatal(err)
	}
	return result.Report
}

func defaults(*netsim.ClientOptions) {}

func main() {
	flag.Parse()
	for i, d := range []dial{view, lead} {
		fmt.Printf("| %s | Adaptive | Fixed 100 ms | Best fixed, in hindsight | Its setting |\n|---|---|---|---|---|\n", []string{"View", "Input"}[i])
		for _, link := range netsim.Names() {
			at, best := d.hindsight(link)
			fmt.Printf("| `%s` | %s | %s | %s | %d ms |\n", link, d.priced(run(link, defaults)), d.priced(d.fixed(link, 100*ms)), d.priced(best), at/ms)
		}
		fmt.Println()
	}

	fmt.Println("| Price | View on `wifi` | View on `mobile` | Input on `wifi` | Input on `mobile` |\n|---|---|---|---|---|")
	for _, price := range []time.Duration{2 * ms, 10 * ms, 20 * ms, 100 * ms} {
		fmt.Printf("| %d ms |", price/ms)
		for _, d := range []dial{view, lead} {
			for _, link := range []string{"wifi", "mobile"} {
				fmt.Printf(" %s |", d.outcome(run(link, func(o *netsim.ClientOptions) { d.price(o, price) })))
			}
		}
		fmt.Println()
	}

	fmt.Println("\n| Link | Clock error, 99th percentile | Frames inside the bound |\n|---|---|---|")
	for _, link := range netsim.Names() {
		r := run(link, func(o *netsim.ClientOptions) { o.SkewPPM = 200 })
		fmt.Printf("| `%s` | %.2f ms | %g%% |\n", link, r.ClockErrorP99.Seconds()*1000, 100*r.ClockBoundHeld)
	}
}
