package probe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The thresholds at which a player notices.
const (
	slowFrame   = 55   // ms: three frames missed at 60 Hz
	leastLag    = 25   // ms; at slower rates, a whole tick
	longTrip    = 200  // ms
	highJitter  = 40   // ms
	highLoss    = 0.02 // of both directions together
	longSilence = 1000 // ms: four heartbeats
)

// usualFrame is in ms. A longer frame delays the reading of packets by the excess.
const usualFrame = 17

// A Finding is one thing that is wrong.
type Finding struct {
	// Cause is "link", "server", "frames" or, while the first two cannot be told apart, "silence".
	Cause string `json:"cause"`
	Text  string `json:"text"`

	severity float64 // 1 at the threshold
}

// Diagnose lists what is wrong, the worst first. The client is what draws the frames: a "page" or a "probe".
func Diagnose(r Readings, client string) []Finding {
	whole := func(ms float64) int { return int(math.Round(ms)) }
	if r.Silence >= longSilence+r.SlowFrame {
		return []Finding{{Cause: "silence", Text: fmt.Sprintf(
			"Nothing has arrived for %d s: the link is down, or the server has stopped.", whole(r.Silence/1000))}}
	}
	findings := []Finding{
		linkFinding(r),
		{"server", fmt.Sprintf("The server's tick is slow: snapshots leave up to %d ms late, and a tick has %d ms.",
			whole(r.ServerLag), whole(r.TickInterval)), r.ServerLag / max(r.TickInterval, leastLag)},
		{"frames", fmt.Sprintf("This %s is slow: frames take up to %d ms, so it also reads packets late.",
			client, whole(r.SlowFrame)), r.SlowFrame / slowFrame},
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.severity < 1 })
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.severity, a.severity) })
	return findings
}

// linkFinding does not blame the link for delays that a busy client adds by itself, to sending and to reading.
func linkFinding(r Readings) Finding {
	trip := r.LeastRTT
	jitter := r.Jitter - max(0, r.SlowFrame-usualFrame)
	loss := (r.LossUp + r.LossDown) / 2
	if r.SlowFrame >= slowFrame {
		trip -= 2 * r.SlowFrame
		jitter = 0
	}
	f := Finding{Cause: "link"}
	var faults []string
	note := func(severity float64, format string, value float64) {
		f.severity = max(f.severity, severity)
		if severity >= 1 {
			faults = append(faults, fmt.Sprintf(format, int(math.Round(value))))
		}
	}
	note(loss/highLoss, "%d%% of packets are lost", 100*loss)
	note(jitter/highJitter, "delays vary by %d ms", r.Jitter)
	note(trip/longTrip, "a round trip takes %d ms", r.RTT)
	f.Text = "The link is bad: " + strings.Join(faults, ", ") + "."
	return f
}
