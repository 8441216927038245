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

func words(c result.Change) string { return strings.ReplaceAll(string(c), "-", " ") }

func tally(c *result.Comparison) map[result.Change]int {
	counts := map[result.Change]int{}
	for i := range c.Steps {
		counts[c.Steps[i].Change]++
	}
	return counts
}

// comparisonLine sums a comparison up: "1 regression: 1 slower, 14 unchanged".
func comparisonLine(c *result.Comparison) string {
	counts := tally(c)
	var parts []string
	for _, change := range result.Changes {
		switch n := counts[change]; {
		case n == 0:
		case change == result.TooFewSamples:
			parts = append(parts, fmt.Sprintf("%d with too few samples", n))
		case change == result.OtherWorkload:
			parts = append(parts, fmt.Sprintf("%d with another workload", n))
		default:
			parts = append(parts, fmt.Sprintf("%d %s", n, words(change)))
		}
	}
	return text.Plural(c.Regressions(), "regression") + ": " + strings.Join(parts, ", ")
}

func changeCell(d *result.Difference) cell {
	c := cell{Text: words(d.Change), Tone: warning}
	switch {
	case d.Regression:
		c.Text, c.Tone = c.Text+" (regression)", bad
	case d.Change == result.Fixed || d.Change == result.Faster:
		c.Tone = good
	case d.Change == result.Unchanged || d.Change == result.TooFewSamples || d.Change == result.Inconclusive:
		c.Tone = ""
	}
	return c
}

// ifRegressed lets a format place a part by whether it has a regression to tell of.
func ifRegressed(regressed bool, p part) part {
	return func(v *view) section {
		if v.doc.Comparison.Regressed() != regressed {
			return section{}
		}
		return p(v)
	}
}

func comparison(v *view) section {
	c := v.doc.Comparison
	if c == nil {
		return section{}
	}
	s := section{Title: "Comparison", Paragraphs: []string{"Base: " + c.Base, "New: " + c.New}}
	if !v.comparing {
		s.Paragraphs = append(s.Paragraphs, comparisonLine(c)+".")
	}
	if n := tally(c)[result.TooFewSamples]; n > 0 {
		s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("Too few samples to judge the speed of %s.", text.Plural(n, "step")),
			fmt.Sprintf("%d on each side would do: run both with --repeat %[1]d.", c.SamplesNeeded))
	}
	if tally(c)[result.Inconclusive] > 0 {
		s.Paragraphs = append(s.Paragraphs, "Inconclusive means over the threshold, but within the noise. More samples may tell.")
	}
	tables := []table{speedChanges(c), resultChanges(c), settingChanges(c)}
	if !slices.ContainsFunc(c.Steps, slower) || slices.ContainsFunc(c.Steps, func(d result.Difference) bool { return d.Regression && !slower(d) }) {
		tables[0], tables[1] = tables[1], tables[0]
	}
	for _, t := range tables {
		if len(t.Rows) > 0 {
			s.Tables = append(s.Tables, t.bounded())
		}
	}
	if v.comparing {
		s.Items = v.briefly("still failing: ", v.alike(func(s *result.Step) bool { return v.difference(s).Change == result.StillFailing }))
	}
	if slices.ContainsFunc(c.Steps, func(d result.Difference) bool { return d.Gross }) {
		s.Paragraphs = append(s.Paragraphs, "A change without a p is so far beyond the noise that it needs no more samples.")
	}
	if len(c.Environment) == 0 {
		s.Paragraphs = append(s.Paragraphs, "The two environments are the same, as far as they were recorded.")
	}
	return s
}

func slower(d result.Difference) bool { return d.Change == result.Slower }

// gravestFirst returns the wanted differences: regressions, then by kind of change, then by slowdown.
func gravestFirst(c *result.Comparison, wanted func(*result.Difference) bool) []*result.Difference {
	var found []*result.Difference
	for i := range c.Steps {
		if wanted(&c.Steps[i]) {
			found = append(found, &c.Steps[i])
		}
	}
	rank := func(d *result.Difference) int {
		if d.Regression {
			return slices.Index(result.Changes, d.Change) - len(result.Changes)
		}
		return slices.Index(result.Changes, d.Change)
	}
	slices.SortStableFunc(found, func(a, b *result.Difference) int {
		if slower(*a) && slower(*b) {
			return cmp.Compare(b.Slowdown, a.Slowdown)
		}
		return rank(a) - rank(b)
	})
	return found
}

func resultChanges(c *result.Comparison) table {
	t := table{Caption: "Results", Prose: true, Columns: []column{{Title: "step"}, {Title: "base"}, {Title: "new"}, {Title: "change"}, {Title: "detail"}}}
	changed := func(d *result.Difference) bool {
		return d.Measure == "" && d.Change != result.Unchanged && d.Change != result.StillFailing
	}
	for _, d := range gravestFirst(c, changed) {
		row := cells(qualified(d.Name, d.Under), cmp.Or(string(d.BaseResult), none), cmp.Or(string(d.NewResult), none))
		t.Rows = append(t.Rows, append(row, changeCell(d), cell{Text: cmp.Or(d.Detail, none)}))
	}
	return t
}

func speedChanges(c *result.Comparison) table {
	t := table{
		Caption:  fmt.Sprintf("Speed, as medians. A change is over %.4g%% in time for the same work, with p at most %g.", c.Threshold*100, c.Alpha),
		Optional: []string{"spread", "samples", "p"},
		Columns:  append(columns("step", "base", "spread", "new", "spread", "samples", "by", "p"), column{Title: "change"}),
	}
	if c.Alpha == 0 {
		t.Caption = fmt.Sprintf("Speed, as medians. A change is over %.4g%% in time for the same work, and beyond the noise.", c.Threshold*100)
	}
	for _, d := range gravestFirst(c, func(d *result.Difference) bool { return d.Measure != "" }) {
		row := cells(timedLabel(d), quantity(d.Measure, d.Base.Median), spread(d.Base),
			quantity(d.Measure, d.New.Median), spread(d.New), fmt.Sprintf("%d+%d", d.Base.Samples, d.New.Samples),
			percentChange(d), pValue(d))
		t.Rows = append(t.Rows, append(row, changeCell(d)))
	}
	return t
}

// ownChange is the change of the figure itself, as a fraction: 222 to 171 MB/s is -0.23.
func ownChange(d *result.Difference) float64 {
	if d.Base.Median <= 0 || d.New.Median <= 0 {
		return 0
	}
	return d.New.Median/d.Base.Median - 1
}

func percentChange(d *result.Difference) string {
	if d.Base.Median <= 0 || d.New.Median <= 0 {
		return none
	}
	return fmt.Sprintf("%+.1f%%", ownChange(d)*100)
}

// speedChange reads like "171 MB/s, was 222 MB/s (-23.0%)".
func speedChange(d *result.Difference) string {
	return fmt.Sprintf("%s, was %s (%s)", quantity(d.Measure, d.New.Median), quantity(d.Measure, d.Base.Median), percentChange(d))
}

func timedLabel(d *result.Difference) string {
	if d.Measure == work.TransferTime {
		return qualified(d.Name, d.Under) + " (transfer)"
	}
	return qualified(d.Name, d.Under)
}

func pValue(d *result.Difference) string {
	switch {
	case d.Change == result.TooFewSamples || d.Gross:
		return none
	case d.P < 0.001:
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", d.P)
}

func settingChanges(c *result.Comparison) table {
	t := table{Caption: "Environment", Prose: true, Columns: []column{{Title: "setting"}, {Title: "base"}, {Title: "new"}}}
	for _, s := range c.Environment {
		t.Rows = append(t.Rows, cells(s.Name, cmp.Or(s.Base, "(not set)"), cmp.Or(s.New, "(not set)")))
	}
	return t
}
