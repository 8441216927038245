package report

import (
	"bytes"
	_ "embed" // for the heat map's template and style
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"slices"

	"fabt/internal/result"
)

const (
	// mostInTable is the largest cluster whose heat map is a table of figures. A
	// larger one gets an image, with one pixel for each link.
	mostInTable = 32
	// mapSide is the overview's side, in the drawing's units.
	mapSide = 880
	// mostTicks bounds the names along each axis, and mostPins the marked suspects.
	mostTicks, mostPins = 32, 100
	// tickGap keeps the switches' names apart.
	tickGap = 13
)

var (
	//go:embed heat.html
	heatSource string
	//go:embed heat.css
	heatStyle string

	heatTemplate = newTemplate(heatSource)
)

// heat is what the template draws: Rows, or else Image with its Ticks and Pins.
type heat struct {
	ID     string
	Nodes  []string
	Legend legend
	// Unit is that of the legend and of Rows.
	Unit string
	Rows []heatRow
	// Bands covers every row, or is empty.
	Bands []band

	Image template.URL
	// Step is one node's share of the overview's side.
	Side, Step float64
	Ticks      []tick
	Pins       []pin
	Boxes      []box
}

type heatRow struct {
	Node string
	// Band is set in the first row of one.
	Band  *band
	Spots []spot
}

// box outlines the links among one switch's nodes.
type box struct {
	Title    string
	At, Side float64
	Blamed   bool
}

type spot struct {
	Text, Title string
	Shade       shade
	// Edge marks the first column of a band.
	Edge bool
}

// pin marks a suspect, which may be a single pixel. A node's is on the diagonal.
type pin struct {
	Title       string
	Row, Column int
	X, Y        float64
}

// heatMaps shows the sweep's matrices as figures.
func heatMaps(v *view) section {
	s := sweepSummary(v)
	for i, g := range sweepGrids(v.doc.Sweep, true) {
		h := heat{ID: fmt.Sprint("heat", i), Nodes: g.nodes, Legend: g.legend()}
		h.Unit, _ = g.unit()
		if len(g.nodes) <= mostInTable {
			h.tabulate(g)
		} else {
			h.paint(g, v.doc.Suspects)
		}
		s.Figures = append(s.Figures, figure{Caption: g.caption(), Body: draw(heatTemplate, h), Wide: h.Rows == nil})
	}
	return s
}

func (h *heat) tabulate(g grid) {
	h.Bands = g.bands
	if len(g.bands) > 0 && g.bands[0].First > 0 {
		h.Bands = slices.Concat([]band{{Name: "others", Size: g.bands[0].First}}, g.bands)
	}
	starts := map[int]*band{}
	for i, b := range h.Bands {
		starts[b.First] = &h.Bands[i]
	}
	for from, sender := range g.nodes {
		row := heatRow{Node: sender, Band: starts[from]}
		for to, receiver := range g.nodes {
			state, value := g.state(from, to), g.Value(from, to)
			s := spot{Shade: shades[g.shade(from, to)], Edge: starts[to] != nil, Title: sender + " -> " + receiver + ": " + stateWords[state]}
			switch {
			case value > 0 && state != result.LinkUntested:
				s.Text = g.inUnit(value)
				s.Title += fmt.Sprintf(", %s, %.0f%% of the median", g.Figure(value), g.percent(from, to))
			case from != to:
				s.Text = string(state)
			}
			row.Spots = append(row.Spots, s)
		}
		h.Rows = append(h.Rows, row)
	}
}

func (h *heat) paint(g grid, suspects []result.Suspect) {
	n := len(g.nodes)
	h.Image, h.Side, h.Step = g.image(), mapSide, mapSide/float64(n)
	middle := func(node int) float64 { return (float64(node) + 0.5) * h.Step }
	for _, b := range g.bands {
		at, side := float64(b.First)*h.Step, float64(b.Size)*h.Step
		h.Boxes = append(h.Boxes, box{Title: b.Name, At: at, Side: side})
		if len(h.Ticks) == 0 || at+side/2-h.Ticks[len(h.Ticks)-1].At >= tickGap {
			h.Ticks = append(h.Ticks, tick{at + side/2, b.Name})
		}
	}
	for node := 0; node < n && (len(g.bands) == 0 || node < g.bands[0].First); node += (n + mostTicks - 1) / mostTicks {
		h.Ticks = append(h.Ticks, tick{middle(node), g.nodes[node]})
	}
	for _, s := range suspects {
		if len(s.Nodes) == 0 || s.Device != "" && s.Device != g.Device || len(h.Pins) == mostPins {
			continue
		}
		if s.Kind == result.KindUplink || s.Kind == result.KindSwitch {
			first := slices.IndexFunc(g.nodes, func(name string) bool { return slices.Contains(s.Nodes, name) })
			h.Boxes = append(h.Boxes, box{suspectTitle(&s), float64(max(first, 0)) * h.Step, float64(len(s.Nodes)) * h.Step, true})
			continue
		}
		if len(s.Nodes) > 2 {
			continue
		}
		if row, column := slices.Index(g.nodes, s.Nodes[0]), slices.Index(g.nodes, s.Nodes[len(s.Nodes)-1]); row >= 0 && column >= 0 {
			h.Pins = append(h.Pins, pin{suspectTitle(&s), row, column, middle(column), middle(row)})
		}
	}
}

func (g grid) image() template.URL {
	var palette color.Palette
	for _, s := range shades {
		palette = append(palette, s.color)
	}
	picture := image.NewPaletted(image.Rect(0, 0, len(g.nodes), len(g.nodes)), palette)
	for from := range g.nodes {
		for to := range g.nodes {
			picture.SetColorIndex(to, from, uint8(g.shade(from, to)))
		}
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // it fails only for an empty picture or a failing writer
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes()))
}
