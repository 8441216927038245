package sweep

import (
	"math/bits"
	"slices"

	"fabt/internal/result"
)

// mostFitted is the most nodes whose groups are found by fitting. In a small cluster few flows
// share an uplink at a time, so most links across it never show that.
const mostFitted = 32

// notePhase tells a round's two directions apart by which was tested first.
func (r *rail) notePhase(l link, round int) {
	phase := 2 * round
	if r.bandwidth.at(l.reversed()).state != unread {
		phase++
	}
	for len(r.phases) <= phase {
		r.phases = append(r.phases, nil)
	}
	r.phases[phase] = append(r.phases[phase], l)
}

// bandwidth is the graph of that plane.
func (d *diagnosis) bandwidth() *graph {
	return d.graphs[slices.IndexFunc(d.graphs, (*graph).directed)]
}

// contended reports whether the link was slow in the rounds, and has nothing else against it.
func (d *diagnosis) contended(g *graph, l link) bool {
	state := g.state(l)
	return !d.out[l.from] && !d.out[l.to] && (state == result.LinkOK || state == result.LinkShared) && g.slowedInRounds(l)
}

// inferGroups finds the nodes that share uplinks by which flows held each other back in the rounds.
func (d *diagnosis) inferGroups() *group {
	g, root := d.bandwidth(), &group{}
	var parts [][]int
	switch {
	case g.sparse:
	case g.nodes <= mostFitted:
		parts = d.fit(g)
	default:
		parts = newClustering(g.plane, d.out, func(l link) int8 {
			// A link within a group is seldom slowed, but one between two may well not be.
			if d.contended(g, l) || d.contended(g, l.reversed()) {
				return -3
			}
			return 1
		}).members
	}
	for _, nodes := range parts {
		if len(nodes) > 1 {
			root.children = append(root.children, &group{nodes: nodes, parent: root, depth: 1})
		}
	}
	if len(root.children) < 2 {
		root.children = nil
	}
	return root
}

// standsAlone reports whether the inferred group is the small part of a fabric that has no other bottleneck.
func (d *diagnosis) standsAlone(of *group) bool {
	if len(of.parent.children) != 2 || 3*len(of.nodes) > len(d.out) {
		return false
	}
	g := d.bandwidth()
	// The shortfall of the links that cross its uplink, and of the others.
	var shortfall, links [2]float64
	g.eachLink(func(l link) {
		side := 0
		if of.has(l.from) == of.has(l.to) {
			side = 1
		}
		links[side]++
		if d.contended(g, l) {
			shortfall[side] += 1 - float64(g.at(l).loaded)/g.norm.median
		}
	})
	return shortfall[0] >= minPartners && shortfall[0]/links[0] > 5*shortfall[1]/links[1]
}

// flow is a reading of the rounds, as a share of the full speed, and what the groups found so far predict of it.
type flow struct {
	from, to         nodeSet
	share, predicted float64
}

// nodeSet has a bit for each node.
type nodeSet uint32

// model explains the rounds' readings by groups, each with an uplink that its flows share equally.
type model struct{ phases [][]flow }

// fit takes one group after another, while each explains a good part of what is left.
func (d *diagnosis) fit(g *graph) [][]int {
	var m model
	var free nodeSet
	slowed := 0
	for _, links := range d.rail.phases {
		var flows []flow
		for _, l := range links {
			f := flow{1 << l.from, 1 << l.to, 1, 1}
			if d.contended(g, l) {
				f.share, slowed = float64(g.at(l).loaded)/g.norm.median, slowed+1
			}
			if f.share < 1 || g.state(l) == result.LinkOK && !d.out[l.from] && !d.out[l.to] {
				flows, free = append(flows, f), free|f.from|f.to
			}
		}
		m.phases = append(m.phases, flows)
	}
	if slowed < minPartners {
		return nil
	}
	var parts [][]int
	all, total := free, m.misfit(0, false)
	for left := total; left > total/20; {
		best, misfit := m.bestGroup(free, all)
		// One phase may have been a hiccup.
		if best == 0 || misfit > 0.85*left || m.adopt(best) < 2 && parts != nil {
			break
		}
		left, free, parts = misfit, free&^best, append(parts, best.nodes())
	}
	if m.misfit(0, false) > total/2 {
		return nil
	}
	return append(parts, free.nodes())
}

func (s nodeSet) size() int { return bits.OnesCount32(uint32(s)) }

func (s nodeSet) nodes() []int {
	var nodes []int
	for node := range mostFitted {
		if s&(1<<node) != 0 {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// bestGroup climbs from the nodes that sent, or received, slowly at the same time.
func (m *model) bestGroup(free, all nodeSet) (best nodeSet, least float64) {
	seen := map[nodeSet]bool{}
	for _, flows := range m.phases {
		var senders, receivers nodeSet
		for _, f := range flows {
			if f.share < f.predicted/leastShownRatio {
				senders, receivers = senders|f.from, receivers|f.to
			}
		}
		for _, set := range []nodeSet{senders & free, receivers & free} {
			set, misfit := m.climb(set, free, seen)
			if free == all && 2*set.size() > all.size() {
				set = all &^ set
			}
			if set.size() > 1 && (best == 0 || misfit < least) {
				best, least = set, misfit
			}
		}
	}
	return best, least
}

// climb moves one node in or out while that helps. It gives up on a path already taken.
func (m *model) climb(set, free nodeSet, seen map[nodeSet]bool) (nodeSet, float64) {
	misfit := m.misfit(set, false)
	for set != 0 && !seen[set] {
		seen[set] = true
		best := set
		for _, node := range free.nodes() {
			other := set ^ 1<<node
			otherMisfit := m.misfit(other, false)
			if otherMisfit < misfit-1e-9 {
				best, misfit = other, otherMisfit
			}
		}
		if best == set {
			return set, misfit
		}
		set = best
	}
	return 0, 0
}

// adopt gives the set an uplink, and counts the phases in which that explains two flows or more.
func (m *model) adopt(set nodeSet) (explained int) {
	unexplained := func(flows []flow) int {
		return len(slices.DeleteFunc(slices.Clone(flows), func(f flow) bool { return f.share >= f.predicted/leastBandwidthRatio }))
	}
	before := make([]int, len(m.phases))
	for i, flows := range m.phases {
		before[i] = unexplained(flows)
	}
	m.misfit(set, true)
	for i, flows := range m.phases {
		if unexplained(flows) < before[i]-1 {
			explained++
		}
	}
	return explained
}

// misfit is the squared error that is left if the set has an uplink, and adopt keeps that prediction.
func (m *model) misfit(set nodeSet, adopt bool) float64 {
	way := func(f *flow) int { // 0 and 3 do not cross
		return int(min(f.from&set, 1) | min(f.to&set, 1)<<1)
	}
	// What the slowed flows carried together tells the uplink's capacity.
	var sum, weight float64
	counts := make([][4]float64, len(m.phases))
	for i, flows := range m.phases {
		var totals [4]float64
		for j := range flows {
			w := way(&flows[j])
			counts[i][w], totals[w] = counts[i][w]+1, totals[w]+flows[j].share
		}
		for w := 1; w <= 2; w++ {
			if short := counts[i][w] - totals[w]; counts[i][w] > 1 {
				sum, weight = sum+short*totals[w], weight+short
			}
		}
	}
	misfit := 0.0
	for i, flows := range m.phases {
		for j := range flows {
			f, w := &flows[j], way(&flows[j])
			predicted := f.predicted
			if weight > 0 && (w == 1 || w == 2) {
				predicted = min(predicted, max(sum/weight, 1)/counts[i][w])
			}
			misfit += (f.share - predicted) * (f.share - predicted)
			if adopt {
				f.predicted = predicted
			}
		}
	}
	return misfit
}
