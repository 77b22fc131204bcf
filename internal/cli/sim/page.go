package sim

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"time"
)

//go:embed page.html
var pageSource string

// WritePage writes a page of plots that needs no other file. The run must have had [Options.Plot].
func (r *Result) WritePage(w io.Writer) error {
	page, err := template.New("page").Parse(pageSource)
	if err != nil {
		return err
	}
	h, duration := r.history, r.Options.Duration
	line := func(name, colour string, series int) curve {
		return curve{Name: name, Colour: colour, columns: h.series[series]}
	}
	bars := func(title, about, colour string, series int) chart {
		return barChart(title, about, curve{Colour: colour, columns: h.series[series]})
	}
	per := fmt.Sprintf("In each %v.", h.width.Round(time.Millisecond))
	return page.Execute(w, map[string]any{
		"Title": r.title(), "Lines": r.lines(), "Width": plotWidth, "Times": timeMarks(duration),
		"WarmUp": plotWidth * warmUp.Seconds() / duration.Seconds(),
		"Charts": []chart{
			lineChart("Link delay", "One way, in ms.", nil, line("up", "orange", upDelay), line("down", "blue", downDelay)),
			bars("Lost packets", per, "grey", lostPackets),
			lineChart("The three timelines", "Ahead of the server's true time, in ms.", nil,
				line("pacer: inputs and prediction", "orange", pacerOffset), line("estimate of the server", "green", clockOffset),
				line("render clock: everyone else", "blue", renderOffset)),
			bars("Bad frames", per+" Render time ran at under 0.85 or over 1.15 of real time.", "blue", badFrames),
			bars("Late inputs", per+" They did not run in their own tick.", "orange", lateInputs),
			lineChart("Drawn speed of a steady ship", "Over its true speed, from frame to frame.", &scale{low: 0.5, high: 1.5, step: 0.25},
				line("", "blue", drawnSpeed)),
		},
	})
}
