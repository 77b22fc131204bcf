package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

type key struct{ workload, contender string }

// results holds each round of each cell.
type results map[key][]result

// A spread is the median and the range of some rounds.
type spread struct{ median, least, most float64 }

func spreadOf(values []float64) spread {
	slices.Sort(values)
	n := len(values)
	return spread{median: (values[(n-1)/2] + values[n/2]) / 2, least: values[0], most: values[n-1]}
}

func (s spread) text(decimals int) string {
	if math.IsNaN(s.median) {
		return "–"
	}
	return fmt.Sprintf("%.*f (%.*f–%.*f)", decimals, s.median, decimals, s.least, decimals, s.most)
}

type measure func(result) float64

func cpu(r result) float64    { return r.CPU }
func kBDown(r result) float64 { return r.BytesDown / 1000 }
func memory(r result) float64 { return r.MemoryMB }

var (
	viewDelay  = ofDelays(func(d *delays) float64 { return d.ViewMs })
	inputDelay = ofDelays(func(d *delays) float64 { return d.InputMs })
	lateInputs = ofDelays(func(d *delays) float64 { return d.LatePercent })
)

// ofDelays makes a measure that is NaN for a server whose delays are not measured.
func ofDelays(pick func(*delays) float64) measure {
	return func(r result) float64 {
		if r.Delays == nil {
			return math.NaN()
		}
		return pick(r.Delays)
	}
}

func (all results) spread(k key, of measure) spread {
	var values []float64
	for _, r := range all[k] {
		values = append(values, of(r))
	}
	return spreadOf(values)
}

// A comparison is a ratio or a difference between two contenders, taken within each round.
type comparison struct {
	name         string
	of           measure
	ours, theirs string
	difference   bool
	goals        []float64 // the most that it should be, for each workload
}

var comparisons = []comparison{
	{name: "CPU on WebSocket against Colyseus on Node", of: cpu, ours: tactusWS, theirs: colyseusWS, goals: []float64{0.5, 0.45, 0.4}},
	{name: "CPU on WebSocket against Colyseus on Bun", of: cpu, ours: tactusWS, theirs: colyseusBun, goals: []float64{0.8, 1, 1}},
	{name: "CPU on WebSocket with TLS against Colyseus on Node with TLS", of: cpu, ours: tactusTLS, theirs: colyseusTLS},
	{name: "CPU on WebTransport against Colyseus on Node with TLS", of: cpu, ours: tactusWT, theirs: colyseusTLS, goals: []float64{1.25, 0.95, 0.9}},
	{name: "CPU on WebSocket against the floor on TCP", of: cpu, ours: tactusWS, theirs: floorTCP},
	{name: "CPU on WebTransport against the floor on UDP", of: cpu, ours: tactusWT, theirs: floorUDP},
	{name: "Bytes down against Colyseus on Node", of: kBDown, ours: tactusWS, theirs: colyseusWS, goals: []float64{0.6, 0.2, 0.3}},
	{name: "Peak memory against Colyseus on Node", of: memory, ours: tactusWS, theirs: colyseusWS, goals: []float64{0.4, 0.5, 0.5}},

	{name: "CPU on WebSocket against before", of: cpu, ours: tactusWS, theirs: beforeWS},
	{name: "View delay on WebSocket, ms more than before", of: viewDelay, ours: tactusWS, theirs: beforeWS, difference: true},
	{name: "Input delay on WebSocket, ms more than before", of: inputDelay, ours: tactusWS, theirs: beforeWS, difference: true},
	{name: "CPU on WebTransport against before", of: cpu, ours: tactusWT, theirs: beforeWT},
	{name: "View delay on WebTransport, ms more than before", of: viewDelay, ours: tactusWT, theirs: beforeWT, difference: true},
	{name: "Input delay on WebTransport, ms more than before", of: inputDelay, ours: tactusWT, theirs: beforeWT, difference: true},
}

func (c comparison) between(ours, theirs result) float64 {
	if c.difference {
		return c.of(ours) - c.of(theirs)
	}
	return c.of(ours) / c.of(theirs)
}

func (all results) compare(c comparison, workload int) string {
	name := workloads[workload].name
	ours, theirs := all[key{name, c.ours}], all[key{name, c.theirs}]
	if len(ours) == 0 || len(theirs) == 0 {
		return ""
	}
	values := make([]float64, len(ours))
	for round := range ours {
		values[round] = c.between(ours[round], theirs[round])
	}
	s := spreadOf(values)
	if c.difference {
		return fmt.Sprintf("%+.1f (%+.1f to %+.1f)", s.median, s.least, s.most)
	}
	if c.goals != nil && s.median > c.goals[workload] {
		return fmt.Sprintf("%s, **over the goal of %g**", s.text(2), c.goals[workload])
	}
	return s.text(2)
}

// write prints the ratios and the figures as Markdown.
func (all results) write(w io.Writer) {
	fmt.Fprint(w, "| Tactus's | rooms | crowd | views |\n|---|---|---|---|\n")
	for _, c := range comparisons {
		if rooms, crowd, views := all.compare(c, 0), all.compare(c, 1), all.compare(c, 2); rooms+crowd+views != "" {
			fmt.Fprintf(w, "| %s | %s | %s | %s |\n", c.name, rooms, crowd, views)
		}
	}
	fmt.Fprint(w, "\n| Workload | Server | CPU, µs | Down, kB/s | Memory, MB | View delay, ms | Input delay, ms | Late inputs, % | Late ticks, ms | Wake-ups | In view |\n")
	fmt.Fprint(w, "|---|---|---|---|---|---|---|---|---|---|---|\n")
	for _, load := range workloads {
		for _, c := range contenders {
			if k := (key{load.name, c.name}); all[k] != nil {
				fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %s | %s | %s | %.2f | %.0f |\n", load.name, c.name,
					all.spread(k, cpu).text(1), all.spread(k, kBDown).text(1), all.spread(k, memory).text(0),
					all.spread(k, viewDelay).text(1), all.spread(k, inputDelay).text(1), all.spread(k, lateInputs).text(1),
					all.spread(k, func(r result) float64 { return r.LateMs }).text(1),
					all.spread(k, func(r result) float64 { return r.WakeUps }).median,
					all.spread(k, func(r result) float64 { return r.Entities }).median)
			}
		}
	}
}

// faults names the runs in which a client went without its state, whose figures are therefore too low.
func (all results) faults() (err error) {
	for k, rounds := range all {
		for round, r := range rounds {
			if r.Fault != "" {
				err = errors.Join(err, fmt.Errorf("round %d of %s on %s: %s", round+1, k.workload, k.contender, r.Fault))
			}
		}
	}
	return err
}
