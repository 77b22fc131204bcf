// Bench runs one game on Tactus and on Colyseus, and its traffic on one loop of raw calls, and compares what they cost.
// It needs Linux. Run it with `make bench`, from the root of the repository; docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/prometheus/procfs"
)

type flags struct {
	Workloads []string      `default:"rooms,crowd,views" enum:"rooms,crowd,views" help:"Which workloads to run: ${enum}."`
	Servers   []string      `default:"${servers}" enum:"${servers}" help:"Which servers: ${enum}. A floor needs the Tactus that it copies."`
	Rounds    int           `default:"3" help:"Runs of each server on each workload."`
	WarmUp    time.Duration `default:"3s" help:"Time from the last join to the window."`
	Window    time.Duration `default:"4s" help:"Time measured."`
	Capacity  bool          `help:"In place of the comparison, find how many players Tactus holds."`
	Plot      string        `placeholder:"FILE" help:"Draw the comparison in this .svg or .png file."`
	Node      string        `default:"node" env:"NODE" help:"Node 22 or later, for Colyseus."`
	Bun       string        `default:"bun" env:"BUN" help:"Bun, for colyseus-bun."`
	Before    string        `type:"existingfile" placeholder:"PATH" help:"Also run this build of bench/tactus, as before-ws and before-wt."`
}

func main() {
	log.SetFlags(0)
	var f flags
	var servers []string
	for _, c := range contenders {
		if c.precedes == "" {
			servers = append(servers, c.name)
		}
	}
	kong.Parse(&f, kong.Name("bench"), kong.Vars{"servers": strings.Join(servers, ",")})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := f.run(ctx)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

// Validate is called by the parser.
func (f *flags) Validate() error {
	if f.Rounds < 1 || f.Window < time.Second {
		return errors.New("there must be at least one round, with a window of at least 1s")
	}
	for _, c := range f.contenders() {
		if c.copies != "" && !slices.Contains(f.Servers, c.copies) {
			return fmt.Errorf("%s copies the traffic of %s, so name that too", c.name, c.copies)
		}
	}
	return nil
}

func (f *flags) contenders() []contender {
	var chosen []contender
	for _, c := range contenders {
		if slices.Contains(f.Servers, c.name) || f.Before != "" && slices.Contains(f.Servers, c.precedes) {
			chosen = append(chosen, c)
		}
	}
	return chosen
}

func (f *flags) run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "tactus-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r := &rig{warmUp: f.WarmUp, window: f.Window, node: f.Node, bun: f.Bun, before: f.Before}
	if err := r.prepare(ctx, dir); err != nil {
		return err
	}
	fmt.Printf("%d cores, %s; windows of %v after %v; load average before: %s\n\n", runtime.NumCPU(), runtime.Version(), f.Window, f.WarmUp, loadAverage())
	defer func() { fmt.Println("\nLoad average after:", loadAverage()) }()
	if f.Capacity {
		return r.capacity(ctx, f.contenders(), os.Stdout)
	}
	all, err := f.compare(ctx, r)
	if err != nil {
		return err
	}
	all.write(os.Stdout)
	if f.Plot != "" {
		err = all.plot(f.Plot)
	}
	return errors.Join(err, all.faults())
}

// compare takes the servers in turn within each round, so that a slow spell of the machine falls on all of them.
func (f *flags) compare(ctx context.Context, r *rig) (results, error) {
	all := results{}
	for round := range f.Rounds {
		for _, w := range workloads {
			if !slices.Contains(f.Workloads, w.name) {
				continue
			}
			for _, who := range f.contenders() {
				c := cell{rig: r, workload: w, contender: who}
				if who.copies != "" {
					c.model = all[key{w.name, who.copies}][round]
				}
				got, err := c.run(ctx)
				if err != nil {
					return nil, fmt.Errorf("%s on %s: %w", w.name, who.name, err)
				}
				log.Printf("round %d, %s, %s: %s", round+1, w.name, who.name, got.summary())
				all[key{w.name, who.name}] = append(all[key{w.name, who.name}], got)
			}
		}
	}
	return all, nil
}

func loadAverage() string {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return err.Error()
	}
	average, err := fs.LoadAvg()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%.2f", average.Load1)
}
