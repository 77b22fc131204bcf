package main

import (
	"context"
	"fmt"
	"io"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
	"github.com/tactus-netcode/tactus/internal/cli/load"
)

const (
	roomSize = 16
	// lateLimitMs is half an interval.
	lateLimitMs = 1000.0 / probe.Rate / 2
)

// capacity finds, for Tactus on each transport, how many players in rooms it holds with 99% of ticks under half an
// interval late, and with every client served.
func (r *rig) capacity(ctx context.Context, among []contender, w io.Writer) error {
	fmt.Fprint(w, "| Server | Players | Late, ms | Server's cores | Clients' cores | Memory, MB | Holds |\n|---|---|---|---|---|---|---|\n")
	for _, who := range among {
		if who.name != tactusWS && who.name != tactusWT {
			continue
		}
		rooms, err := largest(24, load.MaxClients/roomSize, func(rooms int) (bool, error) {
			got, err := cell{rig: r, workload: workload{clients: rooms * roomSize, zones: rooms}, contender: who}.run(ctx)
			if err != nil {
				return false, err
			}
			verdict := "yes"
			if got.LateMs >= lateLimitMs {
				verdict = "no: ticks were late"
			} else if got.Fault != "" {
				verdict = "no: " + got.Fault
			}
			fmt.Fprintf(w, "| %s | %d | %.1f | %.2f | %.2f | %.0f | %s |\n", who.name, rooms*roomSize, got.LateMs, got.Cores, got.HarnessCores, got.MemoryMB, verdict)
			return verdict == "yes", nil
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "| **%s** | **%d** | | | | | **the most** |\n", who.name, rooms*roomSize)
	}
	return nil
}

// largest finds the greatest n up to limit that holds, to within an eighth, by doubling from first and then halving the gap.
func largest(first, limit int, holds func(n int) (bool, error)) (int, error) {
	good, bad := 0, limit+1
	for n := first; bad-good > max(1, good/8); n = min(2*n, (good+bad)/2) {
		ok, err := holds(n)
		switch {
		case err != nil:
			return 0, err
		case ok:
			good = n
		default:
			bad = n
		}
	}
	return good, nil
}
