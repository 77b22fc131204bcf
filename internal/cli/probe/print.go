package probe

import (
	"fmt"
	"strings"
)

func (r Report) verdict() (sentences []string) {
	for _, f := range r.Findings {
		sentences = append(sentences, f.Text)
	}
	switch {
	case sentences != nil:
		return sentences
	case r.Pings == 0:
		return []string{"No round trip has been measured yet."}
	}
	return []string{"Nothing is wrong."}
}

// Line gives the report in one line.
func (r Report) Line() string {
	return fmt.Sprintf("%4.0f s  round trip %.0f ms, jitter %.0f, loss %.1f%% up %.1f%% down, view delay %.0f, lead %.0f, server lag %.0f. %s\n",
		r.Elapsed/1000, r.RTT, r.Jitter, 100*r.LossUp, 100*r.LossDown, r.ViewDelay, r.Lead, r.ServerLag, strings.Join(r.verdict(), " "))
}

// Table gives the report in several lines.
func (r Report) Table() string {
	var b strings.Builder
	span := fmt.Sprintf("the last %.0f s of", min(r.Elapsed, Window)/1000)
	quiet := ""
	if r.Final {
		span = "all"
	}
	if r.Quiet {
		quiet = ", quiet"
	}
	fmt.Fprintf(&b, "zone %q over %s, %s %.0f s\n", r.Zone, r.Transport, span, r.Elapsed/1000)
	fmt.Fprintf(&b, "  link    median round trip %.1f ms, least %.1f ms, jitter %.1f ms\n", r.RTT, r.LeastRTT, r.Jitter)
	fmt.Fprintf(&b, "  loss    %.2f%% up, %.2f%% down; repairs: %d, full syncs: %d, reconnects: %d\n",
		100*r.LossUp, 100*r.LossDown, r.Repairs, r.FullSyncs, r.Reconnects)
	fmt.Fprintf(&b, "  server  at %.2f s ± %.1f ms; a tick every %.1f ms, sent up to %.0f ms late%s\n",
		r.ServerTime/1000, r.ClockBound, r.TickInterval, r.ServerLag, quiet)
	fmt.Fprintf(&b, "  input   %.1f ms ahead; late: %d, snaps: %d, corrections: %d\n", r.Lead, r.LateInputs, r.Snaps, r.Corrections)
	fmt.Fprintf(&b, "  view    %.1f ms behind; waits for data: %d, resets: %d\n", r.ViewDelay, r.Waits, r.Resets)
	fmt.Fprintf(&b, "  frames  %.1f ms, slow ones %.1f ms\n", r.Frame, r.SlowFrame)
	fmt.Fprintf(&b, "  bytes   %.1f kB/s in, %.1f kB/s out\n", r.BytesIn/1000, r.BytesOut/1000)
	return b.String() + strings.Join(r.verdict(), "\n") + "\n"
}
