// Package probe is a benchmarked server's side of its talk with the harness. The server prints its URL, answers each
// line of its input with a [Report], and exits when its input ends. Each line is JSON.
package probe

import (
	"bufio"
	"encoding/json"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Rate is the ticks a second of every workload.
const Rate = 30

// Now reads the machine's monotonic clock, in milliseconds. Unlike Go's own, it has the same origin in every process.
func Now() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // fails only for a clock that does not exist
	return float64(now.Nano()) / 1e6
}

// A Report is what a server knows of itself.
type Report struct {
	Zones map[string]*Zone
	// WakeUps counts the times that a thread went to sleep by itself, threads that have ended included.
	WakeUps int64
}

// A Zone is the timing of one zone.
type Zone struct {
	// Start is when tick 0 was due. Neither the opening nor a tick is ever early, so it is the least of their offsets.
	Start float64
	// Ticks are those since the last report.
	Ticks []Tick
}

// A Tick says when one ran. A Go server gives that by [Now].
type Tick struct {
	Number uint64
	At     float64
}

// Offset returns when tick 0 was due, if this one was on time.
func (t Tick) Offset() float64 { return t.At - 1000*float64(t.Number)/Rate }

// A Probe records a server's ticks. Its zero value works.
type Probe struct {
	mu    sync.Mutex
	zones map[string]*Zone
}

// Watch adds a zone that opens now, and returns what it must call at each tick.
func (p *Probe) Watch(name string) func(tick uint64) {
	zone := &Zone{Start: Now()}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.zones == nil {
		p.zones = map[string]*Zone{}
	}
	p.zones[name] = zone
	return func(number uint64) {
		tick := Tick{Number: number, At: Now()}
		p.mu.Lock()
		defer p.mu.Unlock()
		zone.Start = min(zone.Start, tick.Offset())
		zone.Ticks = append(zone.Ticks, tick)
	}
}

func (p *Probe) takeZones() map[string]*Zone {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := map[string]*Zone{}
	for name, zone := range p.zones {
		taken[name] = new(*zone)
		zone.Ticks = nil
	}
	return taken
}

// Answer talks to the harness until it has gone.
func (p *Probe) Answer(url string) error {
	out := json.NewEncoder(os.Stdout)
	err := out.Encode(url)
	for in := bufio.NewScanner(os.Stdin); err == nil && in.Scan(); {
		var usage unix.Rusage
		err = unix.Getrusage(unix.RUSAGE_SELF, &usage)
		if err == nil {
			err = out.Encode(Report{Zones: p.takeZones(), WakeUps: usage.Nvcsw})
		}
	}
	return err
}
