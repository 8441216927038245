package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"fabt/internal/result"
)

// trend follows each step through the earlier runs and this one.
func trend(v *view) section {
	if len(v.History) == 0 {
		return section{}
	}
	runs := append(slices.Clone(v.History), v.doc)
	slices.SortStableFunc(runs, func(a, b *result.Document) int { return a.Started.Compare(b.Started) })
	// A pattern such as runs/*.json may well take in this run too.
	runs = slices.CompactFunc(runs, func(a, b *result.Document) bool {
		return !a.Started.IsZero() && a.Started.Equal(b.Started) && a.RunID == b.RunID
	})
	s := section{Title: "Trend", Tables: []table{runTable(runs)}, Paragraphs: []string{
		"Each step through the runs in the table below: the median, with a whisker from the lowest sample to the highest. A cross is a failure.",
	}}
	steps := make([]map[result.StepKey]*result.Step, len(runs))
	for i, run := range runs {
		steps[i] = map[result.StepKey]*result.Step{}
		for j := range run.Steps {
			steps[i][run.Key(&run.Steps[j])] = &run.Steps[j]
		}
	}
	for i := range v.doc.Steps {
		step := &v.doc.Steps[i]
		if step.Measure == "" {
			continue
		}
		if len(s.Figures) == mostFigures {
			s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("Only the first %d steps are drawn.", mostFigures))
			break
		}
		if c := trendChart(step, v.doc.Key(step), steps); slices.ContainsFunc(c.series[0].points, func(p point) bool { return p.Samples > 0 }) {
			s.Figures = append(s.Figures, c.figure())
		}
	}
	return s
}

func trendChart(step *result.Step, key result.StepKey, runs []map[result.StepKey]*result.Step) *chart {
	c := &chart{title: label(step), measure: step.Measure}
	var points []point
	for i, run := range runs {
		c.columns = append(c.columns, tick{float64(i), strconv.Itoa(i + 1)})
		p := point{at: float64(i), note: fmt.Sprint("run ", i+1)}
		switch s := run[key]; {
		case s == nil || s.Measure != step.Measure:
		case failed(s) || s.Result == result.XFail:
			p.note += ": " + result.Because(s.Cause, s.Detail)
			points = append(points, p)
		case s.Speed().Samples > 0:
			p.Summary = s.Speed()
			points = append(points, p)
		}
	}
	c.series = []series{{points: points}}
	return c
}

func runTable(runs []*result.Document) table {
	t := table{Columns: []column{{Title: "run"}, {Title: "started"}, {Title: "what ran"}, {"succeeded", true}, {"failed", true}, {Title: "verdict"}}}
	for i, run := range runs {
		started, counts := none, result.Count(run.Steps)
		if !run.Started.IsZero() {
			started = run.Started.UTC().Format("2006-01-02 15:04 UTC")
		}
		t.Rows = append(t.Rows, append(cells(fmt.Sprintf("%d: %s", i+1, cmp.Or(run.RunID, "no id")), started, subject(run),
			strconv.Itoa(counts.OK), strconv.Itoa(counts.Failed+counts.NotRun)), cell{Text: string(run.Verdict), Tone: verdictTone(run.Verdict == result.VerdictPass)}))
	}
	return t
}
