package report

import (
	"fmt"
	"math"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// chart is lines through medians, with a whisker from each lowest sample to the highest.
type chart struct {
	title   string
	measure work.Measure
	// logarithmic suits figures that span orders of magnitude. Otherwise the scale starts at zero.
	logarithmic bool
	// columns lie along the bottom, at rising positions.
	columns []tick
	series  []series
}

type series struct {
	name   string
	points []point
}

// point is a step's samples. Without any, it marks the place with its note.
type point struct {
	at float64
	result.Summary
	note string
}

type tick struct {
	At   float64
	Text string
}

// The plot's edges in a drawing of 340 by 200, and the width of a character of its labels.
const (
	plotLeft, plotRight, plotTop, plotBottom = 62.0, 336.0, 8.0, 176.0
	characterWidth                           = 6.2
)

// markers tell the series apart without colour. A chart has no more series than these.
var markers = []string{
	"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-2.8-2.8h5.6v5.6h-5.6z", "m0-3.6l3.4 6h-6.8z", "m0-3.8l3.4 3.8l-3.4 3.8l-3.4-3.8z",
	"m0 3.6l3.4-6h-6.8z", "m-3-3h6l-6 6h6z",
}

const cross = "m-4-4l8 8m0-8l-8 8"

var chartTemplate = newTemplate(`<svg class="chart" viewBox="0 0 340 200" role="img" aria-label="{{plain .Title}}">
{{- range .Rows}}<path class="grid" d="M62 {{px .At}}H336"/><text x="56" y="{{px .At}}" dy="4" text-anchor="end">{{.Text}}</text>{{end -}}
<path class="axis" d="M62 176H336"/>
{{- range .Columns}}<text x="{{px .At}}" y="193" text-anchor="middle">{{plain .Text}}</text>{{end}}
{{- range $i, $s := .Series}}<g class="series series{{$i}}"><polyline points="{{.Line}}"/>
{{- range .Marks}}<path d="{{.Path}}"{{if .Failed}} class="series bad"{{end}}><title>{{plain .Title}}</title></path>{{end}}</g>{{end -}}
</svg><ul class="legend">{{range $i, $s := .Series}}{{if .Name}}<li><svg width="34" height="12" class="series series{{$i}}" aria-hidden="true">
<polyline points="0,6 34,6"/><path d="M17 6{{.Marker}}"/></svg>{{plain .Name}}</li>{{end}}{{end}}</ul>`)

type drawnSeries struct {
	Name, Line, Marker string
	Marks              []mark
}

type mark struct {
	Path, Title string
	Failed      bool
}

// scale maps low..high to from..to.
type scale struct{ low, high, from, to float64 }

func (s scale) of(x float64) float64 {
	if s.high == s.low {
		return (s.from + s.to) / 2
	}
	return s.from + (x-s.low)/(s.high-s.low)*(s.to-s.from)
}

func (c *chart) figure() figure {
	x := scale{c.columns[0].At, c.columns[len(c.columns)-1].At, plotLeft + 20, plotRight - 20}
	y, rows := c.vertical()
	var drawn []drawnSeries
	for i, s := range c.series {
		// Series stand a little apart, so that their whiskers do not hide each other.
		aside := 4 * (float64(i) - float64(len(c.series)-1)/2)
		d := drawnSeries{Name: s.name, Marker: markers[i]}
		for _, p := range s.points {
			at := x.of(p.at) + aside
			if p.Samples == 0 {
				d.Marks = append(d.Marks, mark{fmt.Sprintf("M%.1f %.1f%s", at, plotBottom-8, cross), p.note, true})
				continue
			}
			d.Line += fmt.Sprintf("%.1f,%.1f ", at, y(p.Median))
			d.Marks = append(d.Marks, mark{
				Path: fmt.Sprintf("M%.1f %.1fV%.1fM%.1f %.1f%s", at, y(p.Min), y(p.Max), at, y(p.Median), d.Marker),
				Title: fmt.Sprintf("%s: %s (%s to %s, %s)", p.note, quantity(c.measure, p.Median),
					quantity(c.measure, p.Min), quantity(c.measure, p.Max), text.Plural(p.Samples, "sample")),
			})
		}
		drawn = append(drawn, d)
	}
	return figure{Caption: c.title, Body: draw(chartTemplate, struct {
		Title         string
		Rows, Columns []tick
		Series        []drawnSeries
	}{c.title, rows, legible(c.columns, x), drawn})}
}

// legible places the ticks, and leaves out those that would overlap.
func legible(ticks []tick, x scale) []tick {
	var placed []tick
	free := math.Inf(-1)
	for _, t := range ticks {
		at, half := x.of(t.At), float64(len(t.Text))*characterWidth/2
		if at-half >= free {
			placed, free = append(placed, tick{at, t.Text}), at+half+characterWidth
		}
	}
	return placed
}

// vertical returns where a figure is drawn, and the lines of the grid.
func (c *chart) vertical() (func(float64) float64, []tick) {
	low, high := math.Inf(1), 0.0
	for _, s := range c.series {
		for _, p := range s.points {
			if p.Samples > 0 {
				low, high = min(low, p.Min), max(high, p.Max)
			}
		}
	}
	// The bounds keep an edited document's figures from making endless ticks.
	high = min(max(high, 1e-12), 1e18)
	levels, warp := evenLevels(high), func(x float64) float64 { return x }
	low = max(low, 1e-12)
	if c.logarithmic && high/low > 20 {
		levels, warp = decades(low, high), math.Log
	}
	s := scale{warp(levels[0]), warp(levels[len(levels)-1]), plotBottom, plotTop}
	y := func(value float64) float64 { return s.of(warp(value)) }
	var rows []tick
	for _, level := range levels {
		rows = append(rows, tick{y(level), roundQuantity(c.measure, level)})
	}
	return y, rows
}

// evenLevels goes from zero to high or beyond, in a few round steps.
func evenLevels(high float64) []float64 {
	step := roundUp(high / 5)
	levels := []float64{0}
	for levels[len(levels)-1] < high {
		levels = append(levels, float64(len(levels))*step)
	}
	return levels
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that reaches x.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

func decades(low, high float64) []float64 {
	var levels []float64
	for power := math.Floor(math.Log10(low)); power <= math.Ceil(math.Log10(high)); power++ {
		levels = append(levels, math.Pow(10, power))
	}
	return levels
}

// roundQuantity is quantity without trailing zeros.
func roundQuantity(m work.Measure, x float64) string {
	if x == 0 {
		return "0"
	}
	number, unit, _ := strings.Cut(quantity(m, x), " ")
	if strings.Contains(number, ".") {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number + " " + unit
}
