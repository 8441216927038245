package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
)

// mostRows bounds a table. A larger group is counted instead of listed.
const mostRows = 500

// bounded cuts a table at mostRows, and says so.
func (t table) bounded() table {
	if len(t.Rows) > mostRows {
		t.Caption += fmt.Sprintf(" (the first %d of %d)", mostRows, len(t.Rows))
		t.Rows = t.Rows[:mostRows]
	}
	return t
}

// results has a table for each group, and one that counts the rest.
func results(v *view) section { return v.resultTables(false) }

// textResults opens without a title, as fabtsuite's report does.
func textResults(v *view) section {
	s := v.resultTables(true)
	s.Title = ""
	return s
}

// resultTables keeps the rows of fabtsuite's own steps to its words, if they are to be parsed.
func (v *view) resultTables(parsed bool) section {
	s := section{Title: "Results", Folded: v.gridLeads()}
	if s.Folded {
		s.Title = "Results of each variant"
	}
	var counted []*group
	for _, g := range v.groups {
		switch {
		case g.counted():
			counted = append(counted, g)
		case v.doc.Table:
			s.Tables = append(s.Tables, g.sizeTables()...)
		case g.layout == rated:
			s.Tables = append(s.Tables, g.table(false, rateRow, g.name+" step", "MB/s", "operations/s", "spread", "samples"))
		case g.layout == services:
			s.Tables = append(s.Tables, g.serviceTable())
		case g.layout == fuzzed:
			s.Tables = append(s.Tables, g.fuzzTable())
		case g.layout == loads:
			s.Tables = append(s.Tables, g.table(false, loadRow, g.loadTitle(), "total (MB/s)", "flows", "fairness", "slowest", "fastest", "spread"))
		case g.layout == victims:
			s.Tables = append(s.Tables, g.table(false, victimRow, g.loadTitle(), "total (MB/s)", "p50 quiet -> loaded", "impact", "p99 quiet -> loaded", "impact"))
		case g.layout == latencies:
			s.Tables = append(s.Tables, g.table(false, latencyRow, g.name+" step", "p50 (us)", "p99 (us)", "p99.9 (us)", "spread", "samples"))
		default:
			s.Tables = append(s.Tables, g.table(parsed, g.timedRow(), g.name+" parameter set", "duration (s)", "duration/default (%)"))
		}
	}
	if len(counted) > 0 {
		s.Tables = append(s.Tables, countTable(counted))
	}
	return s
}

func (g *group) counted() bool { return g.layout == cases || len(g.steps) > mostRows }

// table lists each step's name, figures and result.
func (g *group) table(parsed bool, figures func(*result.Step) []cell, first string, titles ...string) table {
	t := table{Caption: variant(g.Under), Columns: append(columns(first, titles...), column{Title: "result"})}
	for _, s := range g.steps {
		_, rest := splitName(s.Name)
		row := cells(strings.ReplaceAll(rest, ",", " "))
		if result.Passed(s.Result) {
			row = append(row, figures(s)...)
		} else {
			row = append(row, slices.Repeat(cells(none), len(titles))...)
		}
		word := s.Result
		if word == result.NotRun {
			word = result.Fail // as fabtsuite's parsers expect
		}
		last := cell{Text: string(word), Tone: toneOf(word)}
		if !parsed || s.Side == "" || unverified(s) {
			last = marked(last, s)
		}
		t.Rows = append(t.Rows, append(row, last))
	}
	return t
}

// columns makes one column of text followed by numeric ones.
func columns(first string, numeric ...string) []column {
	all := []column{{Title: first}}
	for _, title := range numeric {
		all = append(all, column{Title: title, Numeric: true})
	}
	return all
}

func elapsed(s *result.Step) float64 {
	if !result.Passed(s.Result) {
		return 0
	}
	return result.Summarize(s.Values(result.Figure(work.Duration))).Median
}

func (g *group) timedRow() func(*result.Step) []cell {
	var standard *result.Step
	var base, longest float64
	for _, s := range g.steps {
		if _, rest := splitName(s.Name); rest == "default" {
			standard, base = s, elapsed(s)
		}
		longest = max(longest, elapsed(s))
	}
	return func(s *result.Step) []cell {
		seconds := elapsed(s)
		if seconds == 0 {
			return cells(none, none)
		}
		ratio := none
		if s != standard && base > 0 {
			// Rounded down, as fabtsuite does; the addend keeps 0.29/1.00 at 29.
			ratio = fmt.Sprintf("%.0f", math.Floor(seconds/base*100+1e-9))
		}
		return []cell{{Text: fmt.Sprintf("%.2f", seconds), Bar: seconds / longest, Mark: base / longest}, {Text: ratio}}
	}
}

// operationRate counts operations of the step's size, and so agrees with its bandwidth.
// The calls to the provider differ, since one may be short or split.
func operationRate(s *result.Step) func(*result.Sample) float64 {
	if s.Size <= 0 || s.Measure == work.MessageRate || s.Scenario == work.ServiceScenario {
		return result.Figure(work.MessageRate)
	}
	return func(x *result.Sample) float64 { return x.BytesPerSecond / float64(s.Size) }
}

// transferRate leaves out the programs' start.
func transferRate(x *result.Sample) float64 {
	switch {
	case len(x.Flows) > 1: // each sender timed only its own stretch
		return x.BytesPerSecond
	case x.TransferSeconds <= 0:
		return 0
	}
	return float64(x.Bytes) / x.TransferSeconds
}

// transferRates stands apart, since fabtsuite's tables can take no other column.
func transferRates(v *view) section {
	s := section{Title: "Transfer rate", Folded: v.gridLeads()}
	for _, g := range v.groups {
		if g.layout != timed || g.counted() {
			continue
		}
		for _, step := range g.steps {
			rates := step.Values(transferRate)
			if step.Measure != "" && result.Passed(step.Result) && len(rates) > 0 && len(s.Items) < mostRows {
				s.Items = append(s.Items, item{label(step), median(rates, 1e-6) + " MB/s"})
			}
		}
	}
	return s
}

func rateRow(s *result.Step) []cell {
	return cells(median(s.Values(result.Figure(work.Bandwidth)), 1e-6), median(s.Values(operationRate(s)), 1),
		spread(s.Speed()), strconv.Itoa(len(s.Samples)))
}

func latencyRow(s *result.Step) []cell {
	return cells(median(s.Values(result.Figure(work.RoundTrip)), 1e6),
		median(s.Values(func(x *result.Sample) float64 { return x.Latency.P99 }), 1e6),
		median(s.Values(func(x *result.Sample) float64 { return x.Latency.P999 }), 1e6),
		spread(s.Speed()), strconv.Itoa(len(s.Samples)))
}

// countTable stands in for groups too large to list. The sections on failures
// and skips name every step of theirs that is not ok.
func countTable(groups []*group) table {
	t := table{Columns: columns("group", "steps", "succeeded", "failed", "skipped", "flaky", "xfail", "xpass")}
	for _, g := range groups {
		var c result.Counts
		for _, s := range g.steps {
			c.Add(s.Result)
		}
		row := cells(qualified(g.name, g.Under))
		for _, n := range []int{c.Tests, c.OK, c.Failed + c.NotRun, c.Skipped, c.Flaky, c.XFail, c.XPass} {
			row = append(row, cell{Text: strconv.Itoa(n)})
		}
		row[2] = marked(row[2], g.steps...)
		if c.Failed+c.NotRun > 0 {
			row[3].Tone = bad
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
