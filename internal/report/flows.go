package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
)

func flows(v *view) section {
	s := section{Title: "Flows", Folded: v.gridLeads()}
	for i := range v.doc.Steps {
		step := &v.doc.Steps[i]
		if line := flowLine(step); line != "" && len(s.Items) < mostRows {
			s.Items = append(s.Items, item{label(step), line})
		}
	}
	return s
}

// mostFlows bounds the flows that a line lists. The fastest are left out.
const mostFlows = 32

// flowLine tells of the middle sample. Medians of each flow would not add up to the total.
func flowLine(s *result.Step) string {
	samples := slices.DeleteFunc(slices.Clone(s.Samples), func(x result.Sample) bool { return len(x.Flows) < 2 })
	if len(samples) == 0 || !result.Passed(s.Result) {
		return ""
	}
	slices.SortFunc(samples, func(a, b result.Sample) int { return cmp.Compare(a.BytesPerSecond, b.BytesPerSecond) })
	middle := &samples[(len(samples)-1)/2]
	all := slices.Clone(middle.Flows)
	slices.SortStableFunc(all, func(a, b result.Flow) int { return cmp.Compare(a.BytesPerSecond, b.BytesPerSecond) })
	var parts []string
	for _, f := range all[:min(len(all), mostFlows)] {
		part := fmt.Sprintf("%s %s", bracketed(f.From+"->"+f.To, f.Device), significant(f.BytesPerSecond/1e6))
		if s.Scenario.IsLoad() {
			part += fmt.Sprintf(" (%.1f%%)", 100*f.Share)
		}
		parts = append(parts, part)
	}
	if more := len(all) - mostFlows; more > 0 {
		parts = append(parts, fmt.Sprintf("and %d faster", more))
	}
	total := significant(middle.BytesPerSecond/1e6) + " MB/s in all"
	if s.Scenario.IsLoad() {
		total += fmt.Sprintf(", fairness %.2f", middle.Fairness)
	}
	return total + ": " + strings.Join(parts, ", ")
}
