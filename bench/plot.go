package main

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var colours = map[string]color.Color{
	"tactus":   color.RGBA{R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
	"colyseus": color.RGBA{R: 0xe6, G: 0x9f, A: 0xff},
	"before":   color.RGBA{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff},
	"floor":    color.Gray{Y: 0xb0},
}

// plot draws the medians: a row for each workload and a column for each measure.
func (all results) plot(path string) error {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	columns := []struct {
		title string
		of    measure
	}{{"CPU, µs a client a tick", cpu}, {"down, kB a client a second", kBDown}, {"peak memory, MB", memory}}
	panels := make([][]*plot.Plot, len(workloads))
	for row, w := range workloads {
		for _, column := range columns {
			p, err := all.panel(w.name, column.of)
			if err != nil {
				return err
			}
			p.Title.Text = w.name + ": " + column.title
			panels[row] = append(panels[row], p)
		}
	}
	image, err := draw.NewFormattedCanvas(760, 560, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if err != nil {
		return err
	}
	tiles := draw.Tiles{Rows: len(workloads), Cols: len(columns), PadX: 16, PadY: 16, PadTop: 8, PadBottom: 8, PadLeft: 8, PadRight: 8}
	for row, canvases := range plot.Align(panels, tiles, draw.New(image)) {
		for column, canvas := range canvases {
			panels[row][column].Draw(canvas)
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = image.WriteTo(file)
	return err
}

func (all results) panel(workload string, of measure) (*plot.Plot, error) {
	p := plot.New()
	var names []string
	for i := range contenders {
		name := contenders[len(contenders)-1-i].name
		if all[key{workload, name}] == nil {
			continue
		}
		value, y := all.spread(key{workload, name}, of).median, float64(len(names))
		bar, err := plotter.NewBarChart(plotter.Values{value}, 13)
		if err != nil {
			return nil, err
		}
		server, _, _ := strings.Cut(name, "-")
		bar.Horizontal = true
		bar.XMin = y
		bar.Color = colours[server]
		bar.LineStyle.Width = 0
		label, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: value, Y: y}}, Labels: []string{fmt.Sprintf("%.3g", value)}})
		if err != nil {
			return nil, err
		}
		label.Offset = vg.Point{X: 3, Y: -3}
		p.Add(bar, label)
		names = append(names, name)
	}
	p.HideAxes()
	if names != nil {
		p.NominalY(names...)
		p.X.Min = 0
		p.X.Max = 1.1 * p.X.Max
	}
	return p, nil
}
