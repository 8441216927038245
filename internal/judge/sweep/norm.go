package sweep

import (
	"math"
	"slices"

	"fabt/internal/result"
)

// A reading is slow when it is this many deviations worse than the median. The
// ratio is bounded: an even cluster must not make a fault of a trifle, and noise
// must not hide a link at half speed. Retests deal with the noise.
const (
	deviations = 5
	// madToDeviation scales a median absolute deviation to a standard one.
	madToDeviation = 1.4826

	leastBandwidthRatio, mostBandwidthRatio = 1.25, 1.5
	// Latency also differs with the number of switches on the path.
	leastLatencyRatio, mostLatencyRatio = 2, 3
)

// norm is what a plane's readings are held against.
type norm struct {
	median, limit float64
	// higher is true when more is better.
	higher bool
	// symptom is what a reading beyond the limit shows.
	symptom result.LinkState
	// far has the limit of latency for each number of switches on the path, in tree.
	far  []float64
	tree *tree
}

func (n *norm) judge(l link, c cell) result.LinkState {
	switch c.state {
	case unread, skipped:
		return result.LinkUntested
	case failed:
		return result.LinkDown
	case corrupted:
		return result.LinkCorrupt
	}
	beyond := n.limit > 0 && n.worse(float64(c.value), n.limit)
	if beyond && n.far != nil {
		beyond = float64(c.value) > n.far[n.tree.hops(l)]
	}
	if beyond || c.dropped {
		return n.symptom
	}
	return result.LinkOK
}

func (n *norm) worse(a, b float64) bool {
	if n.higher {
		return a < b
	}
	return a > b
}

// middle sorts the values and returns their median; of two, the better.
func (n *norm) middle(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	if n.higher {
		return values[len(values)/2]
	}
	return values[(len(values)-1)/2]
}

func (p *plane) norm() norm {
	if p.fixed != nil && !p.stale {
		return *p.fixed
	}
	n := norm{higher: p.directed(), symptom: result.LinkSlow, tree: p.tree}
	switch {
	case p.tails:
		p.typical(&n)
		n.symptom, n.limit = result.LinkLossy, min(max(tailRatio*n.median, leastTail), mostTail)
	case p.directed() && !p.plain:
		n.median, n.limit = p.shown()
	default:
		p.typical(&n)
	}
	if !p.directed() && !p.tails && !p.plain {
		n.far = p.farLimits(&n)
	}
	if p.floor > 0 && (n.limit == 0 || !n.worse(p.floor, n.limit)) {
		n.limit = p.floor
	}
	return n
}

// farLimits lets more switches add latency. The better quarter of the paths of each
// length stands for them, since a fault may own most.
func (p *plane) farLimits(n *norm) []float64 {
	if !p.tree.known() || n.median == 0 {
		return nil
	}
	byHops := make([][]float64, p.tree.mostHops()+1)
	p.eachLink(func(l link) {
		if c := p.at(l); c.state == measured {
			hops := p.tree.hops(l)
			byHops[hops] = append(byHops[hops], float64(c.value))
		}
	})
	limits := make([]float64, len(byHops))
	for hops, values := range byHops {
		limits[hops] = quantile(thinned(values), 0.25) * n.limit / n.median
		if p.floor > 0 {
			limits[hops] = min(limits[hops], p.floor)
		}
	}
	return limits
}

// typical takes the median over the nodes of each node's own median. That stays
// true while most nodes are good, even when most links touch a bad one.
func (p *plane) typical(n *norm) {
	var medians, longs, spreads, values []float64
	for node := range p.nodes {
		values = p.appendValues(values[:0], node)
		if len(values) > 0 {
			median := n.middle(values)
			medians, spreads = append(medians, median), append(spreads, spread(values)/median)
			longs = append(longs, p.longer(values))
		}
	}
	if len(medians) == 0 {
		return
	}
	n.median = n.middle(medians)
	ratio := 1 + deviations*madToDeviation*n.middle(spreads)
	n.limit = n.median * min(max(ratio, leastLatencyRatio), mostLatencyRatio)
	switch {
	case n.higher:
		n.limit = n.median / min(max(ratio, leastBandwidthRatio), mostBandwidthRatio)
	case !p.plain && !p.tree.known():
		// Paths that most nodes have several of are long, not faulty.
		n.limit = max(n.limit, leastLatencyRatio*n.middle(longs))
	}
}

// longer is the upper quartile of a node's sorted readings. It rounds up only where
// one bad node cannot have met most others.
func (p *plane) longer(sorted []float64) float64 {
	at := (len(sorted) - 1) * 3 / 4
	if p.nodes > 4*len(sorted) {
		at = len(sorted) * 3 / 4
	}
	return sorted[at]
}

// spread is the median absolute deviation of sorted values. It walks outwards
// from the middle, which spares a second sort.
func spread(sorted []float64) float64 {
	mid := len(sorted) / 2
	low, high, deviation := mid-1, mid+1, 0.0
	for range (len(sorted) - 1) / 2 {
		below, above := sorted[mid]-sorted[low], sorted[high]-sorted[mid]
		deviation = math.Min(below, above)
		if below < above {
			low--
		} else {
			high++
		}
	}
	return deviation
}

// appendValues adds the readings of the links to and from a node.
func (p *plane) appendValues(values []float64, node int) []float64 {
	for _, other := range p.partners[node] {
		l := link{node, int(other)}
		if c := p.at(l); c.state == measured {
			values = append(values, float64(c.value))
		}
		if c := p.at(l.reversed()); c.state == measured && p.directed() {
			values = append(values, float64(c.value))
		}
	}
	return values
}

// How many retests alone must all be bad before anything is blamed.
const (
	retestsOfFailure             = 2
	leastRetests, mostRetests    = 3, 12
	acceptableChanceOfFalseBlame = 1e-5
)

// retestsNeeded grows with the noise that this sweep has seen: the more bad
// readings were disproved, the longer a run of them that chance could explain.
func (p *plane) retestsNeeded(symptom result.LinkState) int {
	if !gradual(symptom) {
		return retestsOfFailure
	}
	// A few readings cannot show that a cluster is quiet, so start from two in four.
	readings := float64(p.readings + 4)
	noise := float64(p.falseAlarms+2) / readings
	run := math.Ceil(math.Log(acceptableChanceOfFalseBlame/readings) / math.Log(noise))
	// The rechecks are part of the run.
	return int(min(max(run-rechecks, leastRetests), mostRetests))
}
