package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

const bothWays = "both ways added up"

// methods explains what each way of timing a round trip consists of.
var methods = []item{
	{string(result.PingPong), "a message, and an answer of the same size"},
	{string(result.ReadCompletion), "a read, from its post to its completion"},
	{string(result.WriteData), "a write with remote CQ data, and a short answer"},
	{string(result.WriteOrdered), "a write with a report behind it, and a short answer"},
	{string(result.WriteDelivered), "a write, and once that is delivered a report and its answer: two trips of the link"},
}

// sizeTables lays a group out with sizes down and operations across.
func (g *group) sizeTables() []table {
	ops := distinct(g.steps, func(s *result.Step) string { return s.Op })
	if t := g.sizeTable(ops); len(ops) <= 2 || t.without(t.Optional).width() <= textWidth {
		return []table{t}
	}
	return []table{g.sizeTable(ops[:2]), g.sizeTable(ops[2:])}
}

func (t table) without(titles []string) table {
	return t.keep(func(i int) bool { return !slices.Contains(titles, t.Columns[i].Title) })
}

func (g *group) sizeTable(ops []string) table {
	t := table{Caption: "Bandwidth in MB/s", Columns: []column{{Title: "size", Numeric: true}}, Optional: []string{"op/s"}}
	more, figures := []column{{Title: "op/s", Numeric: true}, {Title: "limit"}}, bandwidthCells
	switch first := g.steps[0]; {
	case g.layout == latencies:
		t.Caption, t.Optional = "Round trip in microseconds (p50)", []string{"p99"}
		more, figures = []column{{Title: "half", Numeric: true}, {Title: "p99", Numeric: true}, {Title: "method"}}, latencyCells
	case first.Work != nil && first.Work.Bidirectional:
		t.Caption += ", " + bothWays
	}
	t.Caption = bracketed(marked(cell{Text: t.Caption}, g.steps...).Text, variant(g.Under))
	for _, op := range ops {
		t.Columns = append(append(t.Columns, column{Title: op, Numeric: true}), more...)
	}
	var sizes []int64
	for _, s := range g.steps {
		sizes = append(sizes, s.Size)
	}
	slices.Sort(sizes)
	for _, size := range slices.Compact(sizes) {
		row := cells(text.FormatSize(size))
		for _, op := range ops {
			part := slices.Repeat(cells(none), 1+len(more))
			at := slices.IndexFunc(g.steps, func(s *result.Step) bool { return s.Op == op && s.Size == size })
			if at >= 0 && result.Passed(g.steps[at].Result) && len(g.steps[at].Samples) > 0 {
				part = figures(g.steps[at])
			} else if at >= 0 {
				part[0] = cell{Text: string(g.steps[at].Result), Tone: toneOf(g.steps[at].Result)}
			}
			row = append(row, part...)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func bandwidthCells(s *result.Step) []cell {
	middle := s.Middle()
	limit := cmp.Or(string(middle.Limit), none)
	if middle.LinkShare > 0 {
		limit += fmt.Sprintf(" %.0f%%", 100*middle.LinkShare)
	}
	if s.Work != nil && s.Work.Sessions > 1 {
		limit += fmt.Sprintf(" x%d", s.Work.Sessions)
	}
	return cells(median(s.Values(result.Figure(work.Bandwidth)), 1e-6), median(s.Values(operationRate(s)), 1), limit)
}

func latencyCells(s *result.Step) []cell {
	trips := s.Values(result.Figure(work.RoundTrip))
	return cells(median(trips, 1e6), median(trips, 1e6/2), median(s.Values(func(x *result.Sample) float64 { return x.Latency.P99 }), 1e6),
		cmp.Or(string(s.Samples[0].Latency.Method), none))
}

// tableKey explains the columns of the size tables.
func (v *view) tableKey() []item {
	items := []item{
		{"MB/s", "millions of payload bytes a second, after warm-up; the median of the samples"},
		{"limit", "what held the figure back; processor says nothing about the link"},
		{"N%, xN", "the share of the link's speed where that is known, and the sessions if several"},
		{"half", "half the round trip, which other tools print as the latency"},
	}
	for _, method := range methods {
		if slices.ContainsFunc(v.doc.Steps, func(s result.Step) bool { return string(methodOf(&s)) == method.Term }) {
			items = append(items, method)
		}
	}
	return items
}

func methodOf(s *result.Step) result.Method {
	if s.Measure != work.RoundTrip || len(s.Samples) == 0 {
		return ""
	}
	return s.Samples[0].Latency.Method
}

// limitLine says what limited a step's middle sample, or how its round trips were timed.
func limitLine(s *result.Step) string {
	if !result.Passed(s.Result) || len(s.Samples) == 0 {
		return ""
	}
	if at := slices.IndexFunc(methods, func(i item) bool { return i.Term == string(methodOf(s)) }); at >= 0 {
		return "timed by " + methods[at].Term + ": " + methods[at].Text
	}
	var parts []string
	middle := s.Middle()
	if s.Work != nil && s.Work.Bidirectional {
		parts = append(parts, bothWays)
	}
	if middle.Limit != "" {
		parts = append(parts, "limited by the "+string(middle.Limit))
	}
	if middle.LinkShare > 0 {
		parts = append(parts, fmt.Sprintf("%.0f%% of %g Gbit/s", 100*middle.LinkShare, middle.LinkBitsPerSecond/1e9))
	}
	if middle.Sessions > 0 {
		parts = append(parts, fmt.Sprintf("auto chose %s at depth %d", text.Plural(middle.Sessions, "session"), middle.Depth))
	}
	return strings.Join(parts, "; ")
}

// limits has what the size tables show in their cells, for a report without them.
func limits(v *view) section {
	var b byReason
	for i := range v.doc.Steps {
		s := &v.doc.Steps[i]
		if line := limitLine(s); line != "" && !v.doc.Table {
			b.add(line, s)
		}
	}
	return section{Title: "Limits and methods", Items: b.items(v), Folded: v.gridLeads()}
}

// placements lists the ways in which workers were bound.
func placements(doc *result.Document) string {
	var all []string
	for i := range doc.Steps {
		for j := range doc.Steps[i].Samples {
			sample := &doc.Steps[i].Samples[j]
			for _, p := range []*result.Placement{&sample.Get.Placement, &sample.Put.Placement} {
				if p.By != "" && len(all) < mostEntries {
					all = result.Union(all, []string{fmt.Sprintf("processors %s on NUMA node %s, by the %s", p.CPUs, text.FormatCPUs(p.NUMANodes), p.By)})
				}
			}
		}
	}
	return strings.Join(all, "; ")
}
