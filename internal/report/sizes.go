package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

// mostFigures bounds the charts of a section, and the rows of the chart of changes.
const mostFigures = 60

var measureTitles = map[work.Measure]string{
	work.Bandwidth: "Bandwidth", work.MessageRate: "Operations a second", work.RoundTrip: "Round trip (p50)",
}

// sizeCharts draws each measure against the size of an operation.
func sizeCharts(v *view) section {
	var charts []*chart
	for _, g := range v.groups {
		for _, s := range g.steps {
			if s.Size <= 0 || g.layout == services || measureTitles[s.Measure] == "" || len(g.steps) > mostRows || !result.Passed(s.Result) || s.Speed().Samples == 0 {
				continue
			}
			title := qualified(measureTitles[s.Measure], result.Under{Iface: s.Iface})
			if !slices.Contains([]string{"bandwidth", "rate", "latency"}, g.name) {
				title += ": " + g.name
			}
			if s.Work != nil && s.Work.Bidirectional {
				title += ", " + bothWays
			}
			if unverified(s) {
				title += " (unverified)"
			}
			name := cmp.Or(s.Op, "write")
			if under := strings.TrimSpace(s.AskedProvider + " " + s.Library); under != "" {
				title, name = title+", "+name, under // the lines are the variants
			}
			at := slices.IndexFunc(charts, func(c *chart) bool { return c.title == title && (c.line(name) >= 0 || len(c.series) < len(markers)) })
			if at < 0 {
				at, charts = len(charts), append(charts, &chart{title: title, measure: s.Measure, logarithmic: true})
			}
			charts[at].addSized(name, s)
		}
	}
	s := section{Title: "Speed against size"}
	for _, c := range charts[:min(len(charts), mostFigures)] {
		slices.SortFunc(c.columns, func(a, b tick) int { return cmp.Compare(a.At, b.At) })
		for _, line := range c.series {
			slices.SortStableFunc(line.points, func(a, b point) int { return cmp.Compare(a.at, b.at) })
		}
		c.columns = slices.Compact(c.columns)
		if len(c.columns) > 1 {
			s.Figures = append(s.Figures, c.figure())
			s.Paragraphs = []string{"Each point is a median. Its whisker runs from the lowest sample to the highest."}
		}
	}
	return s
}

func (c *chart) line(name string) int {
	return slices.IndexFunc(c.series, func(s series) bool { return s.name == name })
}

func (c *chart) addSized(name string, s *result.Step) {
	i := c.line(name)
	if i < 0 {
		i, c.series = len(c.series), append(c.series, series{name: name})
	}
	at := math.Log2(float64(s.Size))
	c.columns = append(c.columns, tick{at, text.FormatSize(s.Size)})
	c.series[i].points = append(c.series[i].points, point{at, s.Speed(), label(s)})
}
