package sim

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// A line is one subject of the summary.
type line struct{ Subject, Text string }

func (r *Result) transport() string {
	if r.Options.Client.Transport == "websocket" {
		return "stream"
	}
	return "datagram"
}

func (r *Result) title() string {
	o := r.Options
	parts := []string{
		o.Name, fmt.Sprint("seed ", o.Seed), o.Duration.Round(time.Millisecond).String(),
		fmt.Sprint(o.Rate, " Hz"), fmt.Sprint(o.Client.FPS, " frames a second"), r.transport(),
	}
	if o.Crowd != 0 {
		parts = append(parts, fmt.Sprint("a crowd of ", o.Crowd))
	}
	if o.Client.SkewPPM != 0 {
		parts = append(parts, fmt.Sprintf("skew %g ppm", o.Client.SkewPPM))
	}
	if o.Client.TimerResolution != 0 {
		parts = append(parts, fmt.Sprint("timer rounded to ", o.Client.TimerResolution))
	}
	return strings.Join(parts, ", ")
}

func (r *Result) lines() []line {
	how := func(fixed time.Duration, what string) string {
		if fixed == 0 {
			return "adaptive"
		}
		return fmt.Sprintf("fixed %s of %v", what, fixed.Round(10*time.Microsecond))
	}
	return []line{
		{"link", fmt.Sprintf("median round trip %.1f ms, %.2f%% of packets lost", millis(r.RTT), 100*r.Loss)},
		{"view", fmt.Sprintf("%.1f ms behind the server (%s), %.2f%% of %d frames bad, resets: %d",
			millis(r.ViewDelay), how(r.Options.Client.View.Delay, "delay"), 100*r.BadFrames, r.Frames, r.Resets)},
		{"input", fmt.Sprintf("%.1f ms to its step (%s), %.2f%% of %d inputs late, snaps: %d, corrections: %s",
			millis(r.InputDelay), how(r.Options.Client.Lead.Fixed, "lead"), 100*r.LateInputs, r.Inputs, r.Snaps, r.corrections())},
		{"key", fmt.Sprintf("%.1f ms to the player's own screen, %.1f ms to another's", millis(r.KeyToOwnScreen), millis(r.KeyToOtherScreen))},
		{"clock", fmt.Sprintf("error %.2f ms at the 99th percentile, inside its bound in %.2f%% of frames",
			millis(r.ClockErrorP99), math.Floor(1e4*r.ClockBoundHeld)/100)},
		{"state", fmt.Sprintf("%.1f entities deferred, %.1f ms old; bytes a second: %s", r.Deferred, millis(r.DeferredAge), r.kindRates())},
	}
}

// WriteText writes the short report.
func (r *Result) WriteText(w io.Writer) error {
	text := r.title() + "\n"
	for _, l := range r.lines() {
		text += fmt.Sprintf("  %-6s %s\n", l.Subject, l.Text)
	}
	_, err := io.WriteString(w, text)
	return err
}

// WriteJSON writes the report as one object.
func (r *Result) WriteJSON(w io.Writer) error {
	ms := func(d time.Duration) float64 { return millis(d.Round(time.Microsecond)) }
	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(struct {
		Link              string  `json:"link"`
		Seed              uint64  `json:"seed"`
		Duration          float64 `json:"duration_ms"`
		Rate              int     `json:"rate"`
		FPS               float64 `json:"fps"`
		Crowd             int     `json:"crowd"`
		Transport         string  `json:"transport"`
		RTT               float64 `json:"rtt_median_ms"`
		Loss              float64 `json:"loss"`
		Frames            int     `json:"frames"`
		BadFrames         float64 `json:"bad_frames"`
		BackwardFrames    int     `json:"backward_frames"`
		ViewDelay         float64 `json:"view_delay_ms"`
		Inputs            int     `json:"inputs"`
		LateInputs        float64 `json:"late_inputs"`
		InputDelay        float64 `json:"input_delay_ms"`
		KeyToOwn          float64 `json:"key_to_own_screen_ms"`
		KeyToOther        float64 `json:"key_to_other_screen_ms"`
		ClockError        float64 `json:"clock_error_p99_ms"`
		ClockBoundHeld    float64 `json:"clock_bound_held"`
		Resets            uint64  `json:"resets"`
		Snaps             uint64  `json:"snaps"`
		Corrections       uint64  `json:"corrections"`
		MeanCorrection    float64 `json:"mean_correction"`
		LargestCorrection float64 `json:"largest_correction"`
		Deferred          float64 `json:"deferred"`
		DeferredAge       float64 `json:"deferred_age_ms"`

		KindRates map[string]float64 `json:"bytes_per_second_by_kind"`
	}{
		r.Options.Name, r.Seed, ms(r.Options.Duration), r.Options.Rate, r.Options.Client.FPS, r.Options.Crowd, r.transport(), ms(r.RTT), r.Loss,
		r.Frames, r.BadFrames, r.BackwardFrames, ms(r.ViewDelay), r.Inputs, r.LateInputs, ms(r.InputDelay),
		ms(r.KeyToOwnScreen), ms(r.KeyToOtherScreen),
		ms(r.ClockErrorP99), r.ClockBoundHeld, r.Resets, r.Snaps, r.Corrections, r.MeanCorrection, r.LargestCorrection,
		r.Deferred, ms(r.DeferredAge), r.KindRates,
	})
}

func (r *Result) corrections() string {
	if r.Corrections == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (mean %.3g, largest %.3g)", r.Corrections, r.MeanCorrection, r.LargestCorrection)
}

func (r *Result) kindRates() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(r.KindRates)) {
		parts = append(parts, fmt.Sprintf("%s %.0f", kind, r.KindRates[kind]))
	}
	return strings.Join(parts, ", ")
}
