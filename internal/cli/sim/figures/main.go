// Command figures prints the tables of docs/tuning.md and docs/simulator.md. All of them follow from the seed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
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

// A setting is one of the two delays that a game can fix.
type setting struct {
	fix   func(*netsim.ClientOptions, time.Duration)
	price func(*netsim.ClientOptions, time.Duration)
	read  func(netsim.Report) (delay time.Duration, faults float64)

	defaultPrice time.Duration
}

var (
	view = setting{
		fix:          func(o *netsim.ClientOptions, d time.Duration) { o.View.Delay = d },
		price:        func(o *netsim.ClientOptions, d time.Duration) { o.View.Price = d },
		read:         func(r netsim.Report) (time.Duration, float64) { return r.ViewDelay, r.BadFrames },
		defaultPrice: 20 * ms,
	}
	lead = setting{
		fix:          func(o *netsim.ClientOptions, d time.Duration) { o.Lead.Fixed = d },
		price:        func(o *netsim.ClientOptions, d time.Duration) { o.Lead.Price = d },
		read:         func(r netsim.Report) (time.Duration, float64) { return r.InputDelay, r.LateInputs },
		defaultPrice: 10 * ms,
	}
)

func (s setting) cost(r netsim.Report) float64 {
	delay, faults := s.read(r)
	return (delay.Seconds() + 100*faults*s.defaultPrice.Seconds()) * 1000
}

func (s setting) outcome(r netsim.Report) string {
	delay, faults := s.read(r)
	return fmt.Sprintf("%.0f ms, %.1f%%", delay.Seconds()*1000, 100*faults)
}

func (s setting) priced(r netsim.Report) string {
	return fmt.Sprintf("%s: **%.0f**", s.outcome(r), s.cost(r))
}

func (s setting) fixed(link string, at time.Duration) netsim.Report {
	return run(link, func(o *netsim.ClientOptions) { s.fix(o, at) })
}

// bestFixed finds the fixed delay that costs least on a link. It sweeps in steps of 10 ms until the delay alone costs
// more than the best so far, and then in steps of 1 ms around the best.
func (s setting) bestFixed(link string) (at time.Duration, best netsim.Report) {
	least := math.Inf(1)
	try := func(fixed time.Duration) (delay time.Duration) {
		r := s.fixed(link, fixed)
		if s.cost(r) < least {
			at = fixed
			best = r
			least = s.cost(r)
		}
		delay, _ = s.read(r)
		return delay
	}
	for fixed := 10 * ms; fixed < sim.MaxLead; fixed += 10 * ms {
		delay := try(fixed)
		if delay.Seconds()*1000 >= least {
			break
		}
	}
	first, last := max(at-15*ms, ms), at+15*ms
	for fixed := first; fixed <= last; fixed += ms {
		try(fixed)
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

// unlimitedLinks leaves out those with a bandwidth, which this small game does not fill.
func unlimitedLinks() []string {
	return slices.DeleteFunc(netsim.Names(), func(name string) bool {
		link, _ := netsim.Named(name)
		return link.Bandwidth > 0
	})
}

func main() {
	flag.Parse()
	for i, s := range []setting{view, lead} {
		fmt.Printf("| %s | Adaptive | Fixed 100 ms | Best fixed, in hindsight | Its setting |\n|---|---|---|---|---|\n", []string{"View", "Input"}[i])
		for _, link := range unlimitedLinks() {
			at, best := s.bestFixed(link)
			fmt.Printf("| `%s` | %s | %s | %s | %d ms |\n", link, s.priced(run(link, defaults)), s.priced(s.fixed(link, 100*ms)), s.priced(best), at/ms)
		}
		fmt.Println()
	}

	fmt.Println("| Price | View on `wifi` | View on `mobile` | Input on `wifi` | Input on `mobile` |\n|---|---|---|---|---|")
	for _, price := range []time.Duration{2 * ms, 10 * ms, 20 * ms, 100 * ms} {
		fmt.Printf("| %d ms |", price/ms)
		for _, s := range []setting{view, lead} {
			for _, link := range []string{"wifi", "mobile"} {
				fmt.Printf(" %s |", s.outcome(run(link, func(o *netsim.ClientOptions) { s.price(o, price) })))
			}
		}
		fmt.Println()
	}

	fmt.Println("\n| Link | Clock error, 99th percentile | Frames inside the bound |\n|---|---|---|")
	for _, link := range unlimitedLinks() {
		r := run(link, func(o *netsim.ClientOptions) { o.SkewPPM = 200 })
		fmt.Printf("| `%s` | %.2f ms | %g%% |\n", link, r.ClockErrorP99.Seconds()*1000, 100*r.ClockBoundHeld)
	}
}
