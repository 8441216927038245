package compare

import (
	"cmp"
	"slices"

	"golang.org/x/perf/benchmath"

	"fabt/internal/result"
	"fabt/internal/work"
)

// alpha bounds the chance that noise alone makes any step of a comparison a regression.
const alpha = 0.05

// startCaution is for a duration whose transfer is tested apart. All that it adds
// is the programs' start, which follows the machine's load more than anything else does.
const startCaution = 3

// timing is one figure of a step that both sides timed on the same workload.
type timing struct {
	result.Difference
	// at is the step's place in the comparison.
	at         int
	base, next []float64
	// caution multiplies the allowance for drift.
	caution float64
	// lasted is the longer of the two sides' median transfer times, or 0 if neither is known.
	lasted float64
}

func (p pair) timing(d result.Difference, at int, measure work.Measure) *timing {
	transfer := func(s *result.Step) float64 {
		return result.Summarize(s.Values(result.Figure(work.TransferTime))).Median
	}
	t := &timing{d, at, p.base.Values(result.Figure(measure)), p.next.Values(result.Figure(measure)), 1, max(transfer(p.base), transfer(p.next))}
	t.Measure, t.Base, t.New = measure, result.Summarize(t.base), result.Summarize(t.next)
	if len(t.base) > 0 && len(t.next) > 0 {
		t.Slowdown = measure.Slowdown(t.Base.Median, t.New.Median)
	}
	return t
}

// compareSpeeds judges the steps that passed on both sides.
//
// A duration includes the programs' start, which can hide a slower link, so the
// transfer alone is tested too. Only slowdowns count, which is half of each
// two-sided test: the two together stay within alpha.
func compareSpeeds(c *result.Comparison, pairs []pair, interleaved bool) {
	var own, transfers []*timing
	for i, p := range pairs {
		d := &c.Steps[i]
		if d.Change != result.Unchanged || !result.Passed(d.BaseResult) || p.base.Measure+p.next.Measure == "" {
			continue
		}
		d.Detail = p.otherWork()
		if d.Detail != "" {
			d.Change = result.OtherWorkload
			continue
		}
		p = p.withOneWindow()
		whole, transfer := p.timing(*d, i, p.next.Measure), p.timing(*d, i, work.TransferTime)
		own = append(own, whole)
		if whole.Measure == work.Duration && len(transfer.base) > 0 && len(transfer.next) > 0 {
			transfers, whole.caution = append(transfers, transfer), startCaution
		}
	}
	judge(own, len(own), c.Threshold, interleaved)
	judge(transfers, len(own), c.Threshold, interleaved)
	judgeGross(own, c.Threshold)
	judgeGross(transfers, c.Threshold)
	for _, t := range own {
		c.Steps[t.at] = t.Difference
	}
	for _, t := range transfers {
		if d := &c.Steps[t.at]; t.Regression && !d.Regression || t.Change == result.Faster && d.Change == result.Inconclusive && d.Slowdown < 0 {
			c.Steps[t.at] = t.Difference
		}
	}
	if slices.ContainsFunc(c.Steps, func(d result.Difference) bool { return d.Change == result.TooFewSamples }) {
		c.SamplesNeeded = samplesNeeded(len(own))
	}
}

// judge allows for the number of steps by Holm's method.
func judge(timings []*timing, steps int, threshold float64, interleaved bool) {
	drift := map[work.Measure]float64{}
	if !interleaved {
		drift = drifts(timings)
	}
	for _, t := range timings {
		if leastP(len(t.base), len(t.next))*float64(steps) > alpha {
			t.Change, t.P = result.TooFewSamples, 1
			continue
		}
		t.Drift = t.caution * drift[t.Measure]
		t.P = t.test()
	}
	slices.SortStableFunc(timings, func(a, b *timing) int { return cmp.Compare(a.P, b.P) })
	adjusted := 0.0
	for rank, t := range timings {
		adjusted = max(adjusted, min(1, t.P*float64(steps-rank)))
		slower, faster := exceeds(t.Slowdown, threshold), exceeds(1/(1+t.Slowdown)-1, threshold)
		t.P = adjusted
		switch {
		case t.Change == result.TooFewSamples || !slower && !faster:
		case t.P > alpha:
			t.Change = result.Inconclusive
		case slower:
			t.Change, t.Regression = result.Slower, true
		default:
			t.Change = result.Faster
		}
	}
}

// test returns the p-value of what drift does not explain, by the Mann-Whitney
// U test, which assumes nothing about the shape of the noise.
func (t *timing) test() float64 {
	low, high := sample(t.base), sample(t.next)
	lowMedian, highMedian := min(t.Base.Median, t.New.Median), max(t.Base.Median, t.New.Median)
	if lowMedian*(1+t.Drift) >= highMedian {
		return 1
	}
	if t.Base.Median > t.New.Median {
		low, high = high, low
	}
	for i := range low.Values {
		low.Values[i] *= 1 + t.Drift
	}
	return benchmath.AssumeNothing.Compare(low, high).P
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
