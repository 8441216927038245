package compare

import (
	"math"

	"fabt/internal/result"
	"fabt/internal/work"
)

// A rank test sees only the order of the samples, so with a few it cannot tell
// 80 times slower from noise. These bounds decide by the size of a change instead.
const (
	// beyondAnyNoise is the factor that counts however much the samples scatter.
	beyondAnyNoise = 20
	// A busy machine may add so many seconds to a start or a transfer, however short they are.
	startJitter, transferJitter = 2, 0.25
	// leastWindow is the seconds below which one lost time slice sets a rate.
	leastWindow = 0.08
)

// leastFactor is the least change that counts, by the samples on the side that has fewer.
func (t *timing) leastFactor() float64 {
	factor := 1.8
	switch min(len(t.base), len(t.next)) {
	case 1:
		factor = 5
	case 2:
		factor = 3
	}
	if t.Measure == work.RoundTrip {
		// Where the scheduler puts the two programs changes a round trip severalfold.
		return factor * factor
	}
	return factor
}

// scatter is the factor between the highest and the lowest sample, on the noisier side.
func (t *timing) scatter() float64 { return max(t.Base.Max/t.Base.Min, t.New.Max/t.New.Min) }

// judgeGross decides the changes that the rank test left open, if they are far beyond noise.
func judgeGross(timings []*timing, threshold float64) {
	// A few samples may agree by luck, so the other steps tell how noisy the machine is.
	// Single samples have no scatter, but chance makes steps faster as often as slower.
	machine := map[work.Measure]float64{}
	for _, t := range timings {
		switch {
		case len(t.base) == 1 && len(t.next) == 1 && t.substantial():
			machine[t.Measure] = max(machine[t.Measure], 1/(1+t.Slowdown))
		case len(t.base) > 0 && len(t.next) > 0:
			machine[t.Measure] = max(machine[t.Measure], t.scatter())
		}
	}
	for _, t := range timings {
		open := t.Change == result.TooFewSamples || t.Change == result.Inconclusive
		apart := t.Base.Max < t.New.Min || t.New.Max < t.Base.Min
		if !open || !apart || !t.substantial() {
			continue
		}
		needed := max(t.leastFactor(), math.Pow(t.scatter(), 3), machine[t.Measure]*machine[t.Measure])
		needed = max(min(needed, beyondAnyNoise), 1+threshold)
		switch factor := 1 + t.Slowdown; {
		case factor > needed:
			t.Change, t.Regression, t.Gross = result.Slower, true, true
		case 1/factor > needed:
			t.Change, t.Gross = result.Faster, true
		}
	}
}

// substantial reports whether the figures rest on more time than the scheduler alone may take.
func (t *timing) substantial() bool {
	seconds := math.Abs(t.New.Median - t.Base.Median)
	switch {
	case len(t.base) == 0 || len(t.next) == 0:
		return false
	case t.Measure == work.Duration:
		return seconds >= startJitter
	case t.Measure == work.TransferTime:
		return seconds >= transferJitter
	}
	return t.lasted == 0 || t.lasted >= leastWindow
}
