package sweep

import (
	"math/bits"
	"slices"

	"fabt/internal/result"
)

// flow is a reading of the rounds, as a share of the full speed, and what the groups found so far predict of it.
type flow struct {
	from, to         nodeSet
	share, predicted float64
}

// nodeSet has a bit for each node.
type nodeSet uint32

// model explains the rounds' readings by groups, each with an uplink that its flows share equally.
type model struct {
	phases [][]flow
	// known has the misfit of each set that the present search has tried.
	known map[nodeSet]float64
}

// fitted remembers a fit, which is slow, and holds for as long as no link is read and no node is blamed.
type fitted struct {
	readings int
	out      []bool
	groups   [][]int
}

func (d *diagnosis) fitOnce(g *graph) [][]int {
	last := &d.rail.fitted
	if last.readings != g.readings || !slices.Equal(last.out, d.out) {
		*last = fitted{g.readings, slices.Clone(d.out), d.fit(g)}
	}
	return last.groups
}

// fit finds the groups of a small cluster. Loading their uplinks will show whether it was right.
func (d *diagnosis) fit(g *graph) [][]int {
	var m model
	var free nodeSet
	slowed := 0
	for _, phase := range d.rail.phases {
		var flows []flow
		for _, l := range phase.links {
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
	total := m.misfit(0, false)
	parts := m.search(free)
	left := m.misfit(0, false)
	if left > total/2 {
		parts, left = nil, 0.7*total
	}
	// A few noisy readings may misplace a node, so a usual layout wins if it does nearly as well.
	left += total / 5
	leaves := len(parts)
	for _, layout := range usualLayouts(g.nodes, free) {
		misfit := m.try(layout)
		if misfit < left && (leaves == 0 || len(layout) == leaves) {
			parts, left = layout, misfit
		}
	}
	groups := make([][]int, len(parts))
	for i, part := range parts {
		groups[i] = part.nodes()
	}
	return groups
}

// usualLayouts lists the ways to fill equal leaves in the order of the nodes, or by dealing them out in turn.
func usualLayouts(nodes int, present nodeSet) [][]nodeSet {
	var layouts [][]nodeSet
	for leaves := 2; leaves <= nodes/2; leaves++ {
		if nodes%leaves != 0 {
			continue
		}
		filled, dealt := make([]nodeSet, leaves), make([]nodeSet, leaves)
		for _, node := range present.nodes() {
			filled[node*leaves/nodes] |= 1 << node
			dealt[node%leaves] |= 1 << node
		}
		layouts = append(layouts, filled, dealt)
	}
	return layouts
}

// try starts afresh with the given groups, and returns the misfit that they leave.
func (m *model) try(parts []nodeSet) (misfit float64) {
	for _, flows := range m.phases {
		for i := range flows {
			flows[i].predicted = 1
		}
	}
	for _, part := range parts {
		misfit = m.misfit(part, true)
	}
	return misfit
}

// search takes one group after another, while each explains a good part of what is left.
func (m *model) search(free nodeSet) []nodeSet {
	var parts []nodeSet
	all, total := free, m.misfit(0, false)
	for left := total; left > total/20; {
		best, misfit := m.bestGroup(free, all)
		// One phase may have been a hiccup.
		if best == 0 || misfit > 0.85*left || m.adopt(best) < 2 && parts != nil {
			break
		}
		left, free, parts = misfit, free&^best, append(parts, best)
	}
	return append(parts, free)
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
	m.known = map[nodeSet]float64{}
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
	misfit := m.misfitOnce(set)
	for set != 0 && !seen[set] {
		seen[set] = true
		best := set
		for _, node := range free.nodes() {
			other := set ^ 1<<node
			otherMisfit := m.misfitOnce(other)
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

func (m *model) misfitOnce(set nodeSet) float64 {
	misfit, known := m.known[set]
	if !known {
		misfit = m.misfit(set, false)
		m.known[set] = misfit
	}
	return misfit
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
	var counts [2 * (mostFitted + 1)][4]int
	for i, flows := range m.phases {
		var totals [4]float64
		for j := range flows {
			w := way(&flows[j])
			counts[i][w], totals[w] = counts[i][w]+1, totals[w]+flows[j].share
		}
		for w := 1; w <= 2; w++ {
			if short := float64(counts[i][w]) - totals[w]; counts[i][w] > 1 {
				sum, weight = sum+short*totals[w], weight+short
			}
		}
	}
	misfit := 0.0
	for i, flows := range m.phases {
		most := [4]float64{1, 1, 1, 1}
		for w := 1; w <= 2 && weight > 0; w++ {
			most[w] = max(sum/weight, 1) / float64(counts[i][w])
		}
		for j := range flows {
			f := &flows[j]
			predicted := min(f.predicted, most[way(f)])
			misfit += (f.share - predicted) * (f.share - predicted)
			if adopt {
				f.predicted = predicted
			}
		}
	}
	return misfit
}
