package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/bench/internal/drift"
	"github.com/tactus-netcode/tactus/bench/internal/probe"
)

type workload struct {
	name                  string
	clients, zones, rocks int
	radius                float64
}

var workloads = []workload{
	{name: "rooms", clients: 192, zones: 12},
	{name: "crowd", clients: 100, zones: 1, rocks: 1000},
	{name: "views", clients: 100, zones: 1, rocks: 1000, radius: drift.TenthRadius},
}

// A cell is one run of one contender on one workload.
type cell struct {
	*rig
	workload
	contender contender
	model     result // for a floor, the Tactus run whose traffic it copies
}

// A result is what one cell measured over its window.
type result struct {
	CPU, WakeUps float64 // µs and count, for one client and one tick
	Cores        float64 // that the server kept busy
	HarnessCores float64 // that this process did, with the Go clients
	MemoryMB     float64 // peak resident
	LateMs       float64 // the 99th percentile

	BytesDown, BytesUp float64 // for one client and one second
	PacketsDown        float64 // for one client and one tick
	Entities           float64 // in one client's view
	Delays             *delays // nil unless the server is Tactus
	// Fault says which clients did not get their state, or is empty.
	Fault string
}

func (r result) summary() string {
	text := fmt.Sprintf("%.1f µs, %.0f B/s, %.0f MB, clients on %.2f cores", r.CPU, r.BytesDown, r.MemoryMB, r.HarnessCores)
	if d := r.Delays; d != nil {
		text += fmt.Sprintf(", view delay %.1f ms, input delay %.1f ms, %.2f%% of inputs late", d.ViewMs, d.InputMs, d.LatePercent)
	}
	if r.Fault != "" {
		text += "; " + r.Fault
	}
	return text
}

// runLimit is how long a cell may take besides its warm-up and window.
const runLimit = time.Minute

// floorWarmUp is enough for a server that has nothing to compile, and clients that have no timing to find.
const floorWarmUp = 300 * time.Millisecond

func (c cell) run(ctx context.Context) (result, error) {
	ctx, cancel := context.WithTimeout(ctx, c.warmUp+c.window+runLimit)
	defer cancel()
	server, err := c.contender.serve(ctx, c)
	if err != nil {
		return result{}, err
	}
	defer server.stop()
	clients, err := c.contender.join(ctx, c, server.greeting)
	if err != nil {
		return result{}, err
	}
	defer clients.close()

	warmUp := c.warmUp
	if c.contender.copies != "" {
		warmUp = min(warmUp, floorWarmUp)
	}
	var marks [2]mark
	for i, wait := range []time.Duration{warmUp, c.window} {
		select {
		case <-ctx.Done():
			return result{}, ctx.Err()
		case <-time.After(wait):
		}
		marks[i], err = markOf(server, clients)
		if err != nil {
			return result{}, err
		}
	}
	return c.between(marks[0], marks[1]), nil
}

type mark struct {
	server, harness usage
	report          probe.Report
	clients         []reading
}

func markOf(server *process, clients fleet) (m mark, err error) {
	var errs [4]error
	m.server, errs[0] = usageOf(server.cmd.Process.Pid)
	m.harness, errs[1] = usageOf(os.Getpid())
	errs[2] = server.ask(&m.report)
	m.clients, errs[3] = clients.read()
	return m, errors.Join(errs[:]...)
}

func (c cell) between(from, to mark) result {
	seconds := to.server.at.Sub(from.server.at).Seconds()
	ticks := seconds * probe.Rate
	clients := float64(c.clients)
	cpu := (to.server.cpu - from.server.cpu).Seconds()
	r := result{
		CPU: 1e6 * cpu / ticks / clients, WakeUps: float64(to.report.WakeUps-from.report.WakeUps) / ticks / clients,
		Cores: cpu / seconds, HarnessCores: (to.harness.cpu - from.harness.cpu).Seconds() / seconds,
		MemoryMB: float64(to.server.peakRSS) / 1e6, LateMs: lateness(to.report.Zones),
		Delays: delaysOf(to.clients, to.report.Zones),
	}
	served := 0
	for i, now := range to.clients {
		then := from.clients[i]
		r.BytesDown += (now.BytesIn - then.BytesIn) / seconds / clients
		r.BytesUp += (now.BytesOut - then.BytesOut) / seconds / clients
		r.PacketsDown += (now.PacketsIn - then.PacketsIn) / ticks / clients
		r.Entities += now.Entities / clients
		if min(now.Snapshots-then.Snapshots, now.Inputs-then.Inputs) >= leastDelivered*ticks && c.seesEnough(now.Entities) {
			served++
		}
	}
	if served < c.clients {
		r.Fault = fmt.Sprintf("%d of %d clients missed state or inputs", c.clients-served, c.clients)
	}
	return r
}

// leastDelivered is the share of the window's ticks for which each client must have sent an input and got its state.
const leastDelivered = 0.95

func (c cell) seesEnough(entities float64) bool {
	all := float64(c.rocks + c.clients/c.zones)
	switch {
	case c.contender.copies != "":
		return true
	case c.radius > 0:
		// A corner shows a quarter of the circle.
		return entities > all/80 && entities < all/5
	}
	return entities == all
}

// lateness takes each zone's most punctual tick as on time, since the servers do not share a notion of when one is due.
func lateness(zones map[string]*probe.Zone) float64 {
	var late []float64
	for _, zone := range zones {
		if len(zone.Ticks) == 0 {
			return math.MaxFloat64
		}
		best := math.Inf(1)
		for _, tick := range zone.Ticks {
			best = min(best, tick.Offset())
		}
		for _, tick := range zone.Ticks {
			late = append(late, tick.Offset()-best)
		}
	}
	slices.Sort(late)
	return late[(len(late)*99+99)/100-1]
}
