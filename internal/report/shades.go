package report

import (
	"fmt"
	"html/template"
	"image/color"
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
)

// shade is a colour of the heat map. Faults differ from the rest in brightness as well as hue.
type shade struct {
	state result.LinkState
	// least is the lowest speed that gets the shade, against the median.
	least float64
	color color.NRGBA
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

// shades has each state's from the fastest to the slowest.
var shades = []shade{
	{result.LinkUntested, 0, color.NRGBA{}},
	{result.LinkOK, 2, rgb(0x1f5fa8)}, {result.LinkOK, 1.4, rgb(0x6aa6dc)}, {result.LinkOK, 1.15, rgb(0x94c1e8)},
	{result.LinkOK, 1.04, rgb(0xb7d6f0)}, {result.LinkOK, 0.96, rgb(0xdbe9f6)}, {result.LinkOK, 0.9, rgb(0xeef0e2)}, {result.LinkOK, 0, rgb(0xf7e2a4)},
	{result.LinkBound, 1.15, rgb(0xa9a4c2)}, {result.LinkBound, 0.9, rgb(0xc8c4da)}, {result.LinkBound, 0, rgb(0xe2dfec)},
	{result.LinkShared, 0.6, rgb(0xdcd6cc)}, {result.LinkShared, 0.35, rgb(0xbfb5a5)}, {result.LinkShared, 0, rgb(0xa2947e)},
	{result.LinkSlow, 0.7, rgb(0xf9b45c)}, {result.LinkSlow, 0.45, rgb(0xf08c28)}, {result.LinkSlow, 0.2, rgb(0xb84f00)}, {result.LinkSlow, 0, rgb(0x7d3200)},
	{result.LinkLossy, 0, rgb(0xb81e78)}, {result.LinkDown, 0, rgb(0xa3101c)}, {result.LinkCorrupt, 0, rgb(0x621ab0)},
}

var stateWords = map[result.LinkState]string{
	result.LinkUntested: "not tested", result.LinkOK: "good", result.LinkShared: "slowed by the load",
	result.LinkBound: "limited by the processor",
	result.LinkSlow:  "slow", result.LinkLossy: "lossy", result.LinkDown: "down", result.LinkCorrupt: "corrupt",
}

// CSS spells the shade's colour.
func (s shade) CSS() template.CSS {
	return template.CSS(fmt.Sprintf("#%02x%02x%02x%02x", s.color.R, s.color.G, s.color.B, s.color.A))
}

// Class sets the text on the shade.
func (s shade) Class() string {
	class := "light"
	switch {
	case s.state == result.LinkUntested:
		return "blank"
	case color.GrayModel.Convert(s.color).(color.Gray).Y < 0x80:
		class = "dark"
	}
	if stateTone(s.state) != "" {
		class += " fault"
	}
	return class
}

func (g grid) shade(from, to int) int {
	state, speed := g.state(from, to), g.percent(from, to)/100
	if g.Measure == work.RoundTrip && speed > 0 {
		speed = 1 / speed
	}
	return max(slices.IndexFunc(shades, func(s shade) bool { return s.state == state && speed >= s.least }), 0)
}

// legend has a scale for each state that a grid shows.
type legend []legendScale

type legendScale struct {
	Label string
	Steps []legendStep
}

// legendStep is a shade, with the reading at which the next one takes over.
type legendStep struct {
	Shade shade
	Until string
}

func (g grid) legend() legend {
	var l legend
	for _, s := range shades[1:] {
		if !g.has(s.state) {
			continue
		}
		if len(l) == 0 || l[len(l)-1].Label != stateWords[s.state] {
			l = append(l, legendScale{Label: stateWords[s.state]})
		}
		step := legendStep{Shade: s}
		if s.least > 0 && g.Measure == work.RoundTrip {
			step.Until = g.inUnit(g.Median / s.least)
		} else if s.least > 0 {
			step.Until = g.inUnit(g.Median * s.least)
		}
		l[len(l)-1].Steps = append(l[len(l)-1].Steps, step)
	}
	return l
}

// unit is the median's, which the page uses for every figure of the grid.
func (g grid) unit() (name string, size float64) {
	if g.Median <= 0 {
		return "", 1
	}
	scaled, name := g.Measure.Scale(g.Median)
	return name, g.Median / scaled
}

// inUnit keeps three digits of a reading.
func (g grid) inUnit(value float64) string {
	_, size := g.unit()
	x := value / size
	switch {
	case x >= 9995:
		return fmt.Sprintf("%.0fk", x/1000)
	case x >= 99.95:
		return fmt.Sprintf("%.0f", x)
	case x >= 9.995:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}
