package sim

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

func TestThePageStandsAloneAndIsBounded(t *testing.T) {
	for _, o := range []Options{
		{Link: named(t, "awful"), Duration: 6 * sec},
		{Duration: 6 * sec, Rate: 1, Client: netsim.ClientOptions{FPS: 1}},
		{Link: named(t, "awful"), Duration: 30 * time.Minute, Rate: 3, Client: netsim.ClientOptions{FPS: 3}},
	} {
		o.Name, o.Plot = "<script>.csv", true
		var page strings.Builder
		if err := run(t, o).WritePage(&page); err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(`<script|src=|href=|url\(|NaN|Inf|ZgotmplZ`).FindString(page.String()); found != "" {
			t.Errorf("%v: the page has %q", o.Duration, found)
		}
		if plots := strings.Count(page.String(), "<svg"); plots != 6 || page.Len() > 250_000 || !strings.Contains(page.String(), "&lt;script&gt;.csv") {
			t.Errorf("%v: %d plots in %d bytes", o.Duration, plots, page.Len())
		}
	}
}

func total(columns []columnStats) (all columnStats) {
	all.low, all.high = math.Inf(1), math.Inf(-1)
	for _, c := range columns {
		if c.count > 0 {
			all = columnStats{all.count + c.count, all.sum + c.sum, min(all.low, c.low), max(all.high, c.high)}
		}
	}
	return all
}

func TestThePlotsShowWhatTheSummarySays(t *testing.T) {
	r := run(t, Options{Link: netsim.Link{Up: 30 * ms, Down: 50 * ms, Loss: 0.1, Burst: 4}, Duration: 30 * sec, Plot: true})
	measured := func(series int) columnStats { return total(r.history.series[series][r.history.column(warmUp):]) }
	mean := func(series int) float64 { return measured(series).sum / measured(series).count }
	for what, pair := range map[string][3]float64{
		"bad frames":       {measured(badFrames).sum, r.BadFrames * float64(r.Frames), 0.01},
		"late inputs":      {measured(lateInputs).sum, r.LateInputs * float64(r.Inputs), 1},
		"the delay up":     {measured(upDelay).low, 30, 0},
		"the delay down":   {measured(downDelay).low, 50, 0},
		"the render clock": {-mean(renderOffset), millis(r.ViewDelay), 0.5},
		"the estimate":     {-mean(clockOffset), 10, 0.5},
		"the drawn speed":  {mean(drawnSpeed), 1, 0.01},
	} {
		if got, want := pair[0], pair[1]; want == 0 || math.Abs(got-want) > pair[2] {
			t.Errorf("%s: plotted %v, want %v", what, got, want)
		}
	}
}

func TestASteadyShipIsDrawnSteadilyOnABadLink(t *testing.T) {
	for name, allowed := range map[string]float64{"wifi": 0.03, "mobile": 0.06} {
		// At this length a column is four frames.
		r := run(t, Options{Link: named(t, name), Seed: 1, Duration: time.Minute, Plot: true})
		columns, uneven := r.history.series[drawnSpeed][r.history.column(warmUp):], 0.0
		for _, c := range columns {
			if c.low < 0.85 || c.high > 1.15 {
				uneven++
			}
		}
		if share := uneven / float64(len(columns)); share > allowed || total(columns).low < 0 {
			t.Errorf("%s: %.1f%% of the run is uneven, and the least speed is %v", name, 100*share, total(columns).low)
		}
	}
}
