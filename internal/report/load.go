package report

import (
	"fmt"
	"strconv"

	"fabt/internal/result"
	"fabt/internal/work"
)

func fairness(x *result.Sample) float64 { return x.Fairness }

// flowCells are the total, and how it was shared.
func flowCells(s *result.Step) []cell {
	if len(s.Samples) == 0 {
		return cells(none, none, none)
	}
	return cells(median(s.Values(result.Figure(work.Bandwidth)), 1e-6), strconv.Itoa(len(s.Samples[0].Flows)),
		fmt.Sprintf("%.2f", result.Summarize(s.Values(fairness)).Median))
}

func loadRow(s *result.Step) []cell {
	flowRates := func(x *result.Sample) result.Summary {
		var rates []float64
		for i := range x.Flows {
			rates = append(rates, x.Flows[i].BytesPerSecond)
		}
		return result.Summarize(rates)
	}
	return append(flowCells(s), cells(
		median(s.Values(func(x *result.Sample) float64 { return flowRates(x).Min }), 1e-6),
		median(s.Values(func(x *result.Sample) float64 { return flowRates(x).Max }), 1e-6), spread(s.Speed()))...)
}

func victimRow(s *result.Step) []cell {
	row := flowCells(s)[:1]
	for _, percentile := range []func(result.Latency) float64{
		func(l result.Latency) float64 { return l.P50 }, func(l result.Latency) float64 { return l.P99 },
	} {
		quiet := s.Values(func(x *result.Sample) float64 { return percentile(x.QuietLatency) })
		loaded := s.Values(func(x *result.Sample) float64 { return percentile(x.Latency) })
		impact := none
		if len(quiet) > 0 && len(loaded) > 0 {
			impact = fmt.Sprintf("%.1fx", result.Summarize(loaded).Median/result.Summarize(quiet).Median)
		}
		row = append(row, cells(median(quiet, 1e6)+" -> "+median(loaded, 1e6), impact)...)
	}
	return row
}

// loadTitle heads the first column. The built-in suite's steps have no group of their own.
func (g *group) loadTitle() string {
	if g.name == ungrouped {
		return "load step"
	}
	return g.name + " step"
}

func loadKey(shown map[layout]bool) []item {
	var items []item
	if shown[loads] || shown[victims] {
		items = append(items, item{"total", "millions of payload bytes a second, of all flows over the window that they share"},
			item{"fairness", "Jain's index: 1 when all flows are equal, and 1/flows when one takes everything"})
	}
	if shown[loads] {
		items = append(items, item{"slowest, fastest", "single flows, in MB/s"})
	}
	if shown[victims] {
		items = append(items, item{"quiet -> loaded", "a round trip before the flows and among them, in microseconds"},
			item{"impact", "the loaded round trip over the quiet one"})
	}
	return items
}
