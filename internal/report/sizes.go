package report

import (
	"cmp"
	"math"
	"slices"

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
			if s.Size <= 0 || measureTitles[s.Measure] == "" || len(g.steps) > mostRows || !result.Passed(s.Result) || s.Speed().Samples == 0 {
				continue
			}
			title := qualified(measureTitles[s.Measure], s.Iface, "")
			if !slices.Contains([]string{"bandwidth", "rate", "latency"}, g.name) {
				title += ": " + g.name
			}
			if s.Library != "" { // the lines are the two libraries
				title += ", " + cmp.Or(s.Op, "write")
			}
			at := slices.IndexFunc(charts, func(c *chart) bool { return c.title == title })
			if at < 0 {
				at, charts = len(charts), append(charts, &chart{title: title, measure: s.Measure, logarithmic: true})
			}
			charts[at].addSized(s)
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

func (c *chart) addSized(s *result.Step) {
	name := cmp.Or(s.Library, s.Op, "write")
	i := slices.IndexFunc(c.series, func(line series) bool { return line.name == name })
	if i < 0 {
		if len(c.series) == len(markers) {
			return
		}
		i, c.series = len(c.series), append(c.series, series{name: name})
	}
	at := math.Log2(float64(s.Size))
	c.columns = append(c.columns, tick{at, text.FormatSize(s.Size)})
	c.series[i].points = append(c.series[i].points, point{at, s.Speed(), label(s)})
}
