// Package probe is a benchmarked server's side of its talk with the harness. The server prints its URL, answers each
// line of its input with the timing of the ticks since the last, and exits when its input ends. Each line is JSON.
package probe

import (
	"bufio"
	"encoding/json"
	"os"
	"sync"
	"time"
)

// Rate is the ticks a second of every workload.
const Rate = 30

// Ticks holds, for each zone, when each tick ran less when it was due, in milliseconds from any origin.
type Ticks [][]float64

// A Probe records a server's ticks. Its zero value works.
type Probe struct {
	mu    sync.Mutex
	ticks Ticks
}

// Watch adds a zone, and returns what it must call at each tick.
func (p *Probe) Watch() func(tick uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	zone := len(p.ticks)
	origin := time.Now()
	p.ticks = append(p.ticks, nil)
	return func(tick uint64) {
		offset := 1000 * (time.Since(origin).Seconds() - float64(tick)/Rate)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ticks[zone] = append(p.ticks[zone], offset)
	}
}

// Answer talks to the harness until it has gone.
func (p *Probe) Answer(url string) error {
	out := json.NewEncoder(os.Stdout)
	err := out.Encode(url)
	for in := bufio.NewScanner(os.Stdin); err == nil && in.Scan(); {
		p.mu.Lock()
		ticks := p.ticks
		p.ticks = make(Ticks, len(ticks))
		p.mu.Unlock()
		err = out.Encode(ticks)
	}
	return err
}
