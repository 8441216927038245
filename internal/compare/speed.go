package compare

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/perf/benchmath"

	"fabt/internal/result"
)

// alpha bounds the chance that noise alone makes any step of a comparison significant.
const alpha = 0.05

// timing is a step that both sides timed on the same workload.
type timing struct {
	*result.Difference
	base, next []float64
}

// timing fills in d's figures, or says in d why there are none to compare.
func (p pair) timing(d *result.Difference) (timing, bool) {
	measure := measureOf(p.next)
	if measure == "" && p.base.Measure == "" {
		return timing{}, false
	}
	if was, is := workload(p.base), workload(p.next); was != is {
		d.Change, d.Detail = result.OtherWorkload, fmt.Sprintf("was %s, is %s", was, is)
		return timing{}, false
	}
	t := timing{d, p.base.Values(measure.Of), p.next.Values(measure.Of)}
	d.Measure, d.Base, d.New = measure, result.Summarize(t.base), result.Summarize(t.next)
	if len(t.base) > 0 && len(t.next) > 0 {
		d.Slowdown = measure.Slowdown(d.Base.Median, d.New.Median)
	}
	return t, true
}

// measureOf knows that a step which ran for a set time shows its speed in the bytes that it moved.
func measureOf(s *result.Step) result.Measure {
	if s.Measure == result.Duration && slices.ContainsFunc(s.Samples, func(x result.Sample) bool { return x.Bytes != s.Samples[0].Bytes }) {
		return result.Bandwidth
	}
	return s.Measure
}

// workload words all that must be equal for two speeds to be compared.
func workload(s *result.Step) string {
	text := string(cmp.Or(measureOf(s), "untimed"))
	if measureOf(s) == result.Duration && len(s.Samples) > 0 {
		text += fmt.Sprintf(" of %d bytes", s.Samples[0].Bytes)
	}
	if s.Size > 0 {
		text += fmt.Sprintf(" in %ss of %d bytes", cmp.Or(s.Op, "write"), s.Size)
	}
	return text
}

// judgeSpeed gives each step a Mann-Whitney U test, which assumes nothing about
// the shape of the noise, and allows for their number by Holm's method.
func judgeSpeed(c *result.Comparison, timings []timing) {
	steps := len(timings)
	for _, t := range timings {
		t.P = 1
		if leastP(len(t.base), len(t.next))*float64(steps) > alpha {
			t.Change, c.SamplesNeeded = result.TooFewSamples, samplesNeeded(steps)
			continue
		}
		t.P = benchmath.AssumeNothing.Compare(sample(t.base), sample(t.next)).P
	}
	slices.SortStableFunc(timings, func(a, b timing) int { return cmp.Compare(a.P, b.P) })
	adjusted := 0.0
	for rank, t := range timings {
		adjusted = max(adjusted, min(1, t.P*float64(steps-rank)))
		switch t.P = adjusted; {
		case t.P > alpha:
		case exceeds(t.Slowdown, c.Threshold):
			t.Change, t.Regression = result.Slower, true
		case exceeds(1/(1+t.Slowdown)-1, c.Threshold):
			t.Change = result.Faster
		}
	}
}

// exceeds keeps rounding from making 1.1/1.0 more than 10%.
func exceeds(slowdown, threshold float64) bool { return slowdown > threshold+1e-9 }

func sample(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

// leastP is the p-value when every sample of one side beats all of the other:
// two orders out of (a+b choose a).
func leastP(a, b int) float64 {
	p := 2.0
	for i := 1; i <= a; i++ {
		p *= float64(i) / float64(b+i)
	}
	return p
}

// samplesNeeded is the fewest samples a side with which one step of so many can be significant.
func samplesNeeded(steps int) int {
	n := 1
	for leastP(n, n)*float64(steps) > alpha {
		n++
	}
	return n
}
