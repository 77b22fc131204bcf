package load

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// saturatedAt is the share of frames that the generator may miss before its figures say more of it than of the server.
const saturatedAt = 0.02

// A Report is what a fleet's clients went through between two readings. Rates are means for one client.
type Report struct {
	Clients int `json:"clients"`
	Joined  int `json:"joined"`
	// Closed counts those that joined and were later put out. Failures counts them and the failed joins, by reason.
	Closed       int            `json:"closed"`
	Failures     map[string]int `json:"failures"`
	Transports   map[string]int `json:"transports"`
	JoinMedianMs float64        `json:"join_median_ms"`
	JoinWorstMs  float64        `json:"join_worst_ms"`
	Reconnects   uint64         `json:"reconnects"`

	Seconds            float64 `json:"seconds"`
	SnapshotsPerSecond float64 `json:"snapshots_per_second"`
	// WorstSnapshotsPerSecond is that of the client that got the fewest.
	WorstSnapshotsPerSecond float64 `json:"worst_snapshots_per_second"`
	InputsPerSecond         float64 `json:"inputs_per_second"`
	BytesDownPerSecond      float64 `json:"bytes_down_per_second"`
	BytesUpPerSecond        float64 `json:"bytes_up_per_second"`
	Entities                float64 `json:"entities"`

	// BadFrames and LateInputs are shares, from 0 to 1.
	BadFrames  float64 `json:"bad_frames"`
	LateInputs float64 `json:"late_inputs"`
	// MissedFrames is the share of its frames that the generator had no processor for.
	MissedFrames float64 `json:"missed_frames"`
	Saturated    bool    `json:"generator_saturated"`
}

// Report sums up the time between two of the fleet's readings, for a run that wanted so many clients.
func (f *Fleet) Report(wanted int, before, after []Reading) Report {
	r := Report{
		Clients: wanted, Joined: len(f.bots), Failures: maps.Clone(f.failures), Transports: map[string]int{},
		WorstSnapshotsPerSecond: math.Inf(1),
	}
	joins := make([]time.Duration, len(f.bots))
	var drawn, bad, inputs, late, ran, due float64
	n := float64(len(after))
	for i, now := range after {
		then := before[i]
		seconds := max(now.at.Sub(then.at).Seconds(), 1e-9)
		rate := func(now, then uint64) float64 { return float64(now-then) / seconds }
		joins[i] = f.bots[i].joinTime
		r.Transports[now.Transport]++
		r.Reconnects += now.Reconnects
		r.Seconds += seconds / n
		r.SnapshotsPerSecond += rate(now.Snapshots, then.Snapshots) / n
		r.WorstSnapshotsPerSecond = min(r.WorstSnapshotsPerSecond, rate(now.Snapshots, then.Snapshots))
		r.InputsPerSecond += rate(now.Inputs, then.Inputs) / n
		r.BytesDownPerSecond += rate(now.BytesIn, then.BytesIn) / n
		r.BytesUpPerSecond += rate(now.BytesOut, then.BytesOut) / n
		r.Entities += float64(now.Entities) / n
		inputs += float64(now.Inputs - then.Inputs)
		late += float64(now.LateInputs - then.LateInputs)
		// The view's counters start afresh in each session.
		if now.View.Frames < then.View.Frames || now.View.BadFrames < then.View.BadFrames {
			then.View.Frames = 0
			then.View.BadFrames = 0
		}
		drawn += float64(now.View.Frames - then.View.Frames)
		bad += float64(now.View.BadFrames - then.View.BadFrames)
		if now.Err != nil {
			r.Closed++
			r.Failures[now.Err.Error()]++
		} else {
			ran += float64(now.frames - then.frames)
			due += math.Floor(seconds * FPS)
		}
	}
	slices.Sort(joins)
	r.JoinMedianMs = 1000 * joins[len(joins)/2].Seconds()
	r.JoinWorstMs = 1000 * joins[len(joins)-1].Seconds()
	r.BadFrames = bad / max(drawn, 1)
	r.LateInputs = late / max(inputs, 1)
	r.MissedFrames = max(0, due-ran) / max(due, 1)
	r.Saturated = r.MissedFrames > saturatedAt
	return r
}

// String lays the report out for people.
func (r Report) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "joined\t%d of %d; median %.0f ms, worst %.0f ms\n", r.Joined, r.Clients, r.JoinMedianMs, r.JoinWorstMs)
	for _, name := range slices.Sorted(maps.Keys(r.Transports)) {
		fmt.Fprintf(w, "transport\t%d on %s\n", r.Transports[name], cmp.Or(name, "none"))
	}
	for _, reason := range slices.Sorted(maps.Keys(r.Failures)) {
		fmt.Fprintf(w, "failed\t%d: %q\n", r.Failures[reason], reason)
	}
	fmt.Fprintf(w, "measured\t%.1f s; %d reconnects, %d clients closed\n", r.Seconds, r.Reconnects, r.Closed)
	fmt.Fprintf(w, "snapshots\t%.1f a second, %.1f for the worst client; %.0f entities in view\n", r.SnapshotsPerSecond, r.WorstSnapshotsPerSecond, r.Entities)
	fmt.Fprintf(w, "bytes\t%.0f down and %.0f up, a client a second\n", r.BytesDownPerSecond, r.BytesUpPerSecond)
	fmt.Fprintf(w, "bad frames\t%.2f%%\n", 100*r.BadFrames)
	fmt.Fprintf(w, "late inputs\t%.2f%% of %.1f a second\n", 100*r.LateInputs, r.InputsPerSecond)
	_ = w.Flush()
	if r.Saturated {
		fmt.Fprintf(&text, "The load generator was the bottleneck: it missed %.0f%% of its frames, so these figures understate the server.\n", 100*r.MissedFrames)
		text.WriteString("Use fewer clients, or spread them over more machines.\n")
	}
	return text.String()
}
