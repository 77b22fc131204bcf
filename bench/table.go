package main

import (
	"errors"
	"fmt"
	"io"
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
	return fmt.Sprintf("%.*f (%.*f–%.*f)", decimals, s.median, decimals, s.least, decimals, s.most)
}

type measure func(result) float64

func cpu(r result) float64    { return r.CPU }
func kBDown(r result) float64 { return r.BytesDown / 1000 }
func memory(r result) float64 { return r.MemoryMB }

func (all results) spread(k key, of measure) spread {
	var values []float64
	for _, r := range all[k] {
		values = append(values, of(r))
	}
	return spreadOf(values)
}

// A comparison is a ratio between two contenders, taken within each round.
type comparison struct {
	name         string
	of           measure
	ours, theirs string
	goals        []float64 // the most that it should be, for each workload
}

var comparisons = []comparison{
	{"CPU against Colyseus, on WebSocket", cpu, tactusWS, colyseusWS, []float64{1, 0.9, 0.6}},
	{"Bytes down against Colyseus", kBDown, tactusWS, colyseusWS, []float64{0.75, 0.4, 0.6}},
	{"Peak memory against Colyseus", memory, tactusWS, colyseusWS, []float64{0.4, 0.5, 0.5}},
	{"CPU against the floor, on WebSocket", cpu, tactusWS, floorWS, []float64{1.15, 1.4, 1.5}},
	{"CPU against the floor, on WebTransport", cpu, tactusWT, floorWT, []float64{1.15, 1.4, 1.5}},
	{"CPU on WebTransport against Colyseus on TLS", cpu, tactusWT, colyseusTLS, nil},
}

func (all results) ratio(c comparison, workload int) string {
	name := workloads[workload].name
	ours, theirs := all[key{name, c.ours}], all[key{name, c.theirs}]
	if len(ours) == 0 || len(theirs) == 0 {
		return ""
	}
	ratios := make([]float64, len(ours))
	for round := range ours {
		ratios[round] = c.of(ours[round]) / c.of(theirs[round])
	}
	s := spreadOf(ratios)
	if c.goals != nil && s.median > c.goals[workload] {
		return fmt.Sprintf("%s, **over the goal of %g**", s.text(2), c.goals[workload])
	}
	return s.text(2)
}

// write prints the ratios and the figures as Markdown.
func (all results) write(w io.Writer) {
	fmt.Fprint(w, "| Tactus's | rooms | crowd | views |\n|---|---|---|---|\n")
	for _, c := range comparisons {
		if rooms, crowd, views := all.ratio(c, 0), all.ratio(c, 1), all.ratio(c, 2); rooms+crowd+views != "" {
			fmt.Fprintf(w, "| %s | %s | %s | %s |\n", c.name, rooms, crowd, views)
		}
	}
	fmt.Fprint(w, "\n| Workload | Server | CPU, µs | Down, kB/s | Memory, MB | Late, ms | Wake-ups | In view |\n|---|---|---|---|---|---|---|---|\n")
	for _, load := range workloads {
		for _, c := range contenders {
			if k := (key{load.name, c.name}); all[k] != nil {
				fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %.2f | %.0f |\n", load.name, c.name,
					all.spread(k, cpu).text(1), all.spread(k, kBDown).text(1), all.spread(k, memory).text(0),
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
