package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// mostCases is how many conformance cases get a row each. More are folded into their groups.
const mostCases = 12

// gridRow is a step, or a folded group, with its steps under each variant.
type gridRow struct {
	name  string
	under [][]*result.Step
}

// variantGrid sets the variants side by side, and sums each up in a line.
func variantGrid(v *view) section {
	if len(v.variants) < 2 {
		return section{}
	}
	t := table{Banded: true, Columns: columns("step")}
	for _, h := range v.variants {
		t.Columns = append(t.Columns, column{Title: h.title, Numeric: true})
	}
	all, wins := make([][]*result.Step, len(v.variants)), make([]int, len(v.variants))
	rows := v.gridRows()
	for _, row := range rows {
		drawn, best := row.draw()
		t.Rows = append(t.Rows, drawn)
		for i, steps := range row.under {
			all[i] = append(all[i], steps...)
		}
		for _, i := range best {
			wins[i]++
		}
	}
	if slices.Max(wins) > 0 {
		t.Caption = "Figures are medians of steps that are ok. * marks the best of a row, however small its lead."
	}
	s := section{Title: "Variants", Tables: []table{t.bounded()}}
	if costs := serviceCosts(t.Columns, rows); len(costs.Rows) > 0 {
		s.Tables = append(s.Tables, costs.bounded())
	}
	for i, h := range v.variants {
		line := countCell(all[i]).Text
		if wins[i] > 0 {
			line += "; best in " + text.Plural(wins[i], "row")
		}
		s.Items = append(s.Items, item{h.title, line})
	}
	for _, h := range v.variants {
		legend := item{"libfabric " + h.libraryTitle, h.Library}
		if h.Library != "" && !slices.Contains(s.Items, legend) {
			s.Items = append(s.Items, legend)
		}
	}
	return s
}

func (v *view) gridRows() []*gridRow {
	var conformance []*result.Step
	for _, g := range v.groups {
		if g.layout == cases {
			conformance = append(conformance, g.steps...)
		}
	}
	few := len(distinct(conformance, func(s *result.Step) string { return s.Name })) <= mostCases
	// A folded group and a step may have one name.
	type rowKey struct {
		name   string
		folded bool
	}
	var rows []*gridRow
	index := map[rowKey]*gridRow{}
	for _, g := range v.groups {
		at := slices.IndexFunc(v.variants, func(h heading) bool { return h.Under == g.Under })
		for _, s := range g.steps {
			key := rowKey{s.Name, false}
			if g.counted() && len(g.steps) > 1 && (g.layout != cases || !few) {
				key = rowKey{fmt.Sprintf("%s/* (%d)", g.name, len(g.steps)), true}
			}
			if index[key] == nil {
				index[key] = &gridRow{key.name, make([][]*result.Step, len(v.variants))}
				rows = append(rows, index[key])
			}
			index[key].under[at] = append(index[key].under[at], s)
		}
	}
	return rows
}

// draw also returns the variants with the best figure. The unit is the row's, so that its figures compare at a glance.
func (r *gridRow) draw() (row []cell, best []int) {
	row = cells(r.name)
	figures := map[int]float64{}
	var leader *result.Step
	for i, steps := range r.under {
		row = append(row, countCell(steps))
		if len(steps) != 1 {
			continue
		}
		s := steps[0]
		row[i+1] = cell{Text: string(s.Result), Tone: toneOf(s.Result)}
		if x := s.Speed().Median; s.Result == result.OK && x > 0 {
			figures[i] = x
			if leader == nil || s.Measure.Slowdown(leader.Speed().Median, x) < 0 {
				leader = s
			}
		}
	}
	var notes []string
	if leader != nil {
		top := leader.Speed().Median
		scaled, unit := leader.Measure.Scale(top)
		notes = append(notes, unit)
		for i, x := range figures {
			row[i+1] = cell{Text: significant(x / top * scaled)}
			if len(figures) > 1 && row[i+1].Text == significant(scaled) {
				row[i+1], best = cell{Text: "*" + row[i+1].Text, Tone: good}, append(best, i)
			}
		}
	}
	notes = append(notes, gaps(slices.Concat(r.under...)...)...)
	if len(notes) > 0 {
		row[0].Text += " (" + strings.Join(notes, ", ") + ")"
	}
	return row, best
}

// countCell reads like "12 ok, 1 fail". Its short form keeps the gravest count.
func countCell(steps []*result.Step) cell {
	var n result.Counts
	for _, s := range steps {
		n.Add(s.Result)
	}
	var c cell
	var parts []string
	for _, kind := range []struct {
		n    int
		word result.Result
	}{
		{n.OK, result.OK}, {n.Failed, result.Fail}, {n.NotRun, result.NotRun}, {n.Flaky, result.Flaky},
		{n.XFail, result.XFail}, {n.XPass, result.XPass}, {n.Skipped, result.Skip},
	} {
		if kind.n == 0 {
			continue
		}
		part := fmt.Sprintf("%d %s", kind.n, kind.word)
		parts = append(parts, part)
		if c.Short == "" || c.Tone == good && kind.word != result.Skip {
			c.Short, c.Tone = part, toneOf(kind.word)
		}
	}
	c.Text = cmp.Or(strings.Join(parts, ", "), none)
	return c
}
