package sweep

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
)

// A lost packet holds a round trip up until it is sent again. A tail is lossy beyond
// tailRatio times the usual one, within bounds in seconds: a busy processor can delay
// a trip by the lesser, and TCP waits longer than the greater.
const (
	tailRatio           = 10
	leastTail, mostTail = 0.02, 0.15
	// tripsPerLoss keeps the node's other traffic, which the counters also see, from counting.
	tripsPerLoss = 10_000
)

// dropped reports whether counters show a loss in a test of latency, which congests nothing.
func (o Observation) dropped() bool {
	var rise int64
	for _, c := range o.Counters {
		for _, counters := range []map[string]int64{c.Loss, c.Errors} {
			for _, n := range counters {
				rise += n
			}
		}
	}
	return rise > 0 && rise*tripsPerLoss >= o.Sample.Latency.RoundTrips
}

// lost is what one node's counters of loss rose by.
func (o Observation) lost(node string) (rise int64) {
	for _, c := range o.Counters {
		for _, n := range c.Loss {
			if c.Node == node {
				rise += n
			}
		}
	}
	return rise
}

// partnersLost is evidence if that stands out. What a node fails to receive is counted by the senders.
func (r *rail) partnersLost(node int) []string {
	own, usual := r.lostWith[node], quantile(slices.Clone(r.lostWith), 0.5)
	if own < 2*usual+minPartners {
		return nil
	}
	return []string{fmt.Sprintf("in the rounds its partners' counters of loss rose by %.0f, against a median of %.0f for the partners of any node", own, usual)}
}

func (g *graph) doubtShortTests() {
	if !g.tails {
		return
	}
	lossy := make([]int, g.nodes)
	g.eachLink(func(l link) {
		if g.reading(l) == result.LinkLossy {
			lossy[l.from]++
			lossy[l.to]++
		}
	})
	g.doubted = make([]bool, g.nodes)
	for node, links := range lossy {
		// In a sample of the rounds, one may be all that a node has to show.
		g.doubted[node] = links >= max(2, len(g.partners[node])/4) || g.sparse && links > 0
	}
}

func (g *graph) describeLoss(links []link, tail float64) string {
	var signs []string
	if tail > g.norm.limit {
		signs = append(signs, fmt.Sprintf("the slowest round trips took %s, against a median of %s", g.figureOf(tail), g.figureOf(g.norm.median)))
	}
	if signs == nil || slices.ContainsFunc(links, func(l link) bool { return g.at(l).dropped }) {
		signs = append(signs, "counters showed lost packets")
	}
	return strings.Join(signs, ", and ")
}
