package sweep

import (
	"slices"
)

// The limit of bandwidth is so many deviations below the good links' median, within these ratios.
const (
	shownDeviations = 4
	leastShownRatio = 1.08
	// firstWindow is how far below the best readings the search for the good ones starts.
	firstWindow = 1.12
	// fewReadings cannot show how well they agree.
	fewReadings = 6
	// mostSorted is plenty for a quantile.
	mostSorted = 20_000
)

// shown finds what the fabric has shown that it can do: the median of the best
// cluster of readings, which a fault or a taper may have made the smaller part.
func (p *plane) shown() (median, limit float64) {
	var all, bests, values []float64
	for node := range p.nodes {
		values = p.appendValues(values[:0], node)
		if len(values) > 0 {
			all, bests = append(all, values...), append(bests, nearlyBest(values))
		}
	}
	if len(all) == 0 {
		return 0, 0
	}
	slices.Sort(bests)
	median = bests[len(bests)-1-len(bests)/4]
	all = thinned(all)
	lone := p.loneLevel()
	if lone > median*firstWindow {
		median, all = lone, append(all, lone)
	}
	slices.Sort(all)
	narrowMedian, narrowLimit := clusterAbove(all, median/firstWindow)
	limit = narrowLimit
	for range 7 { // it settles in three or four
		median, limit = clusterAbove(all, limit)
	}
	// Tapers at several levels spread the loaded readings with no gap, and the cluster slides down among them.
	if lone > median*firstWindow {
		return narrowMedian, narrowLimit
	}
	return median, limit
}

// clusterAbove gives the median of the sorted readings from a floor up, and the limit that their noise allows.
func clusterAbove(sorted []float64, floor float64) (median, limit float64) {
	start, _ := slices.BinarySearch(sorted, floor)
	good := sorted[min(start, len(sorted)-1):]
	median = good[len(good)/2]
	// Each reading is there twice, for its two nodes.
	readings := float64(len(good)) / 2
	ratio := 1 + shownDeviations*madToDeviation*spread(good)/median*(1+4/readings)
	if readings < fewReadings {
		ratio = max(ratio, leastBandwidthRatio)
	}
	return median, median / min(max(ratio, leastShownRatio), mostBandwidthRatio)
}

// nearlyBest is the second best of four or more, since one may be a burst.
func nearlyBest(values []float64) float64 {
	var best, second float64
	for _, value := range values {
		best, second = max(best, value), max(second, min(best, value))
	}
	if len(values) < 4 {
		return best
	}
	return second
}

// loneLevel is what the samples reached on an idle fabric, or 0.
func (p *plane) loneLevel() float64 {
	var values []float64
	for _, l := range p.samples[:min(len(p.samples), calibrations)] {
		if c := p.at(l); c.state == measured && !c.bound {
			values = append(values, float64(c.value))
		}
	}
	return quantile(values, 0.5)
}

// thinned keeps evenly spaced values of a long list, in place.
func thinned(values []float64) []float64 {
	if len(values) <= mostSorted {
		return values
	}
	for i := range mostSorted {
		values[i] = values[i*len(values)/mostSorted]
	}
	return values[:mostSorted]
}

// quantile sorts the values. Of none it is 0.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[min(int(share*float64(len(values))), len(values)-1)]
}
