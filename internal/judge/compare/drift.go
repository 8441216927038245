package compare

import (
	"math"
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
)

// drifts estimates, for each measure, by what fraction two separate runs differ
// through the machine's state alone.
//
// A rank test takes samples to be independent, but those of one run share its
// load and its clock speed. How far a run's pace moved from one repetition to
// another is the best evidence of how far it moves between runs.
func drifts(timings []*timing) map[work.Measure]float64 {
	bases, nexts := map[work.Measure][][]float64{}, map[work.Measure][][]float64{}
	for _, t := range timings {
		bases[t.Measure], nexts[t.Measure] = append(bases[t.Measure], t.base), append(nexts[t.Measure], t.next)
	}
	drift := map[work.Measure]float64{}
	for measure := range bases {
		drift[measure] = math.Expm1(math.Hypot(paceDeviation(bases[measure]), paceDeviation(nexts[measure])))
	}
	return drift
}

// paceDeviation is about one standard deviation of the logarithm of a run's pace. A
// repetition's pace is the median over the steps, in which their own noise cancels.
func paceDeviation(steps [][]float64) float64 {
	var repetitions [][]float64
	for _, samples := range steps {
		median := result.Summarize(samples).Median
		for i, x := range samples {
			if i == len(repetitions) {
				repetitions = append(repetitions, nil)
			}
			repetitions[i] = append(repetitions[i], math.Log(x)-math.Log(median))
		}
	}
	if len(repetitions) < 3 {
		return 0
	}
	paces := make([]float64, len(repetitions))
	for i, offsets := range repetitions {
		paces[i] = result.Summarize(offsets).Median
	}
	slices.Sort(paces)
	// The ends are left out, so that one stalled sample hides no slowdown.
	trim := max(1, len(paces)/7)
	return (paces[len(paces)-1-trim] - paces[trim]) / 2
}
