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
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
)

const (
	// mostInTable is the largest cluster whose heat map is a table of figures. A
	// larger one gets an image, with one pixel for each link.
	mostInTable = 32
	// mapSide is the overview's side, in the drawing's units.
	mapSide = 880
	// mostTicks bounds the names along each axis, and mostPins the marked suspects.
	mostTicks, mostPins = 32, 100
)

var (
	//go:embed heat.html
	heatSource string
	//go:embed heat.css
	heatStyle string

	heatTemplate = newTemplate(heatSource)
)

// shade is a colour of the heat map. Faults differ from the rest in brightness
// as well as hue.
type shade struct {
	Label string
	state result.LinkState
	// least is the lowest speed that gets the shade, against the median.
	least float64
	color color.NRGBA
}

var shades = []shade{
	{"not tested", result.LinkUntested, 0, color.NRGBA{}},
	{"5% faster or more", result.LinkOK, 1.05, color.NRGBA{0xa8, 0xcc, 0xee, 0xff}},
	{"near the median", result.LinkOK, 0.95, color.NRGBA{0xd3, 0xe5, 0xf5, 0xff}},
	{"5% slower", result.LinkOK, 0.9, color.NRGBA{0xec, 0xee, 0xe2, 0xff}},
	{"10% slower or more", result.LinkOK, 0, color.NRGBA{0xf7, 0xe2, 0x9e, 0xff}},
	{"slow", result.LinkSlow, 0, color.NRGBA{0xe0, 0x6c, 0x00, 0xff}},
	{"down", result.LinkDown, 0, color.NRGBA{0xa3, 0x10, 0x1c, 0xff}},
	{"corrupt", result.LinkCorrupt, 0, color.NRGBA{0x62, 0x1a, 0xb0, 0xff}},
}

// CSS spells the shade's colour.
func (s shade) CSS() template.CSS {
	return template.CSS(fmt.Sprintf("#%02x%02x%02x%02x", s.color.R, s.color.G, s.color.B, s.color.A))
}

func (g grid) shade(from, to int) int {
	state, speed := g.state(from, to), g.percent(from, to)/100
	if g.Measure == work.RoundTrip && speed > 0 {
		speed = 1 / speed
	}
	return max(slices.IndexFunc(shades, func(s shade) bool { return s.state == state && speed >= s.least }), 0)
}

// heat is what the template draws: Rows, or else Image with its Ticks and Pins.
type heat struct {
	ID     string
	Nodes  []string
	Shades []shade
	Rows   [][]spot

	Image template.URL
	// Step is one node's share of the overview's side.
	Side, Step float64
	Ticks      []tick
	Pins       []pin
}

type spot struct {
	Text, Title string
	Shade       shade
	Bad         bool
}

// pin marks a suspect, which may be a single pixel. A node's is on the diagonal.
type pin struct {
	Title       string
	Row, Column int
	X, Y        float64
}

// heatMaps shows the sweep's matrices as figures.
func heatMaps(v *view) section {
	s := sweepMatrices(v)
	for i, g := range s.Grids {
		h := heat{ID: fmt.Sprint("heat", i), Nodes: g.nodes, Shades: shades}
		if len(g.nodes) <= mostInTable {
			h.Rows = g.spots()
		} else {
			h.paint(g, v.doc.Suspects)
		}
		s.Figures = append(s.Figures, figure{Caption: g.caption(), Body: draw(heatTemplate, h), Wide: true})
	}
	s.Grids = nil
	return s
}

func (g grid) spots() [][]spot {
	rows := make([][]spot, len(g.nodes))
	for from, sender := range g.nodes {
		for to, receiver := range g.nodes {
			s := spot{Text: strings.Trim(g.figure(from, to), " *"), Shade: shades[g.shade(from, to)], Bad: stateTone(g.state(from, to)) != ""}
			s.Title = sender + " -> " + receiver + ": " + s.Shade.Label
			if g.Value(from, to) > 0 {
				s.Title += ", " + g.Figure(g.Value(from, to))
			}
			rows[from] = append(rows[from], s)
		}
	}
	return rows
}

func (h *heat) paint(g grid, suspects []result.Suspect) {
	n := len(g.nodes)
	h.Image, h.Side, h.Step = g.image(), mapSide, mapSide/float64(n)
	middle := func(node int) float64 { return (float64(node) + 0.5) * h.Step }
	for node := 0; node < n; node += (n + mostTicks - 1) / mostTicks {
		h.Ticks = append(h.Ticks, tick{middle(node), g.nodes[node]})
	}
	for _, s := range suspects {
		if len(s.Nodes) == 0 || len(s.Nodes) > 2 || s.Device != "" && s.Device != g.Device || len(h.Pins) == mostPins {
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
