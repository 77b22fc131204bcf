package sim

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sizes of a plot's area, in pixels.
const (
	plotWidth  = 900
	lineHeight = 180
	barHeight  = 50
)

// A chart is one plot of the page, ready for its template.
type chart struct {
	Title, About string
	Height       float64
	Marks        []mark
	Curves       []curve
}

// A mark is a labelled place on an axis.
type mark struct {
	At    float64
	Label string
}

// A curve is a series as SVG paths: a line through each column's mean, and a stroke from its least to its most.
type curve struct {
	Name, Colour string
	Line, Band   string
	Bars         string
	Column       float64 // the width of one
	columns      []columnStats
}

type scale struct{ low, high, step float64 }

// roundScale covers a range in about this many round steps.
func roundScale(low, high float64, steps int) scale {
	rough := max(high-low, 1) / float64(steps)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	// This rounds the step up to 1, 2, 5 or 10 times a power of ten.
	for _, by := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= by
		}
	}
	low = step * math.Floor(low/step)
	return scale{low, max(step*math.Ceil(high/step), low+step), step}
}

// y returns a value's distance from the top of a plot. One that is off the scale is drawn at the edge.
func (s scale) y(v, height float64) float64 {
	return height * min(max((s.high-v)/(s.high-s.low), 0), 1)
}

func (s scale) marks(height float64) (marks []mark) {
	for i := range int(math.Round((s.high-s.low)/s.step)) + 1 {
		v := s.low + float64(i)*s.step
		marks = append(marks, mark{s.y(v, height), strconv.FormatFloat(v, 'f', -1, 32)})
	}
	return marks
}

// fit returns a scale with zero and nearly every column in it, so that one long outage does not flatten the rest.
func fit(curves []curve) *scale {
	var low, high float64
	for _, c := range curves {
		var lows, highs []float64
		for _, s := range c.columns {
			lows = append(lows, s.low)
			highs = append(highs, s.high)
		}
		slices.Sort(lows)
		slices.Sort(highs)
		// The scale reaches the extremes, but at most three times as far as the 5th and 95th percentiles.
		last, rare := len(highs)-1, len(highs)/20
		low = min(low, max(lows[0], 3*lows[rare]))
		high = max(high, min(highs[last], 3*highs[last-rare]))
	}
	s := roundScale(low, high, 6)
	return &s
}

// lineChart fits a scale to the curves unless it is given one.
func lineChart(title, about string, s *scale, curves ...curve) chart {
	if s == nil {
		s = fit(curves)
	}
	for i := range curves {
		c := &curves[i]
		c.Column = plotWidth / float64(len(c.columns))
		var line, band strings.Builder
		pen := 'M'
		for n, column := range c.columns {
			if column.count == 0 {
				pen = 'M'
				continue
			}
			x := (float64(n) + 0.5) * c.Column
			fmt.Fprintf(&line, "%c%.1f %.1f", pen, x, s.y(column.sum/column.count, lineHeight))
			fmt.Fprintf(&band, "M%.1f %.1fV%.1f", x, s.y(column.low, lineHeight), s.y(column.high, lineHeight))
			pen = 'L'
		}
		c.Line = line.String()
		c.Band = band.String()
	}
	return chart{title, about, lineHeight, s.marks(lineHeight), curves}
}

// barChart shows the sum in each column.
func barChart(title, about string, c curve) chart {
	most := 1.0
	for _, column := range c.columns {
		most = max(most, column.sum)
	}
	s := scale{high: most, step: most}
	c.Column = plotWidth / float64(len(c.columns))
	var bars strings.Builder
	for n, column := range c.columns {
		if column.sum > 0 {
			fmt.Fprintf(&bars, "M%.1f %dV%.1f", (float64(n)+0.5)*c.Column, barHeight, min(s.y(column.sum, barHeight), barHeight-2))
		}
	}
	c.Bars = bars.String()
	return chart{title, about, barHeight, s.marks(barHeight), []curve{c}}
}

func timeMarks(d time.Duration) (marks []mark) {
	unit, name := time.Second, "s"
	if d >= 10*time.Hour {
		unit, name = time.Hour, "h"
	} else if d >= 10*time.Minute {
		unit, name = time.Minute, "min"
	}
	length := float64(d) / float64(unit)
	step := roundScale(0, length, 10).step
	for t := 0.0; t <= length; t += step {
		marks = append(marks, mark{plotWidth * t / length, fmt.Sprintf("%g %s", t, name)})
	}
	return marks
}

// Box returns the chart's height with room for its labels.
func (c chart) Box() float64 { return c.Height + 38 }
