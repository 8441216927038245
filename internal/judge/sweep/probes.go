package sweep

import (
	"cmp"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

const (
	// apartAfter is how many bad tests it takes to keep two clusters apart, and for each good link between them.
	apartAfter = 4
	// mostMeetings bounds the bad tests of one lone node with others. Dozens of bad nodes need not all meet.
	mostMeetings = 12
	// probesPerNode bounds a plane's probes, beyond soloBase.
	probesPerNode = 32
	// Up to mostSeparated clusters are all tried against each other alone, and more against two each.
	mostSeparated = 4
)

// prober pairs up clusters. Nodes that are bad with the rest but good with each
// other are behind one uplink, and clusters that load alone kept apart join up.
type prober struct {
	*graph
	*clustering
	main int
	busy []bool
	// shared counts the flows planned that may share an uplink.
	shared int
	// waves has the tests of one direction, then those of the other.
	waves [2][]Test
}

// probe proposes the next probes, and reports whether there are any.
func (d *diagnosis) probe(g *graph, c *clustering) bool {
	if g.probes > soloBase+probesPerNode*g.nodes {
		return false
	}
	p := &prober{graph: g, clustering: c, main: c.largest(), busy: make([]bool, g.nodes)}
	order := make([]int, len(c.members))
	for i := range order {
		order[i] = i
	}
	rank := func(cluster int) int { return g.tree.rank[c.members[cluster][0]] }
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	// When not all can run at once, those that do are spread over the cluster.
	stride := 1
	if g.width > 0 {
		stride = max(len(order)/g.width, 1)
	}
	for start := range stride {
		for i := start; i < len(order); i += stride {
			p.seek(order, i)
		}
	}
	tests := slices.Concat(p.waves[0], p.waves[1])
	if len(tests) > 0 {
		d.propose("probing "+text.Plural(len(tests), "link")+" between groups of nodes", tests...)
	}
	return len(tests) > 0
}

// seek plans one meeting of order[at], with the nearest cluster that it knows least about.
func (p *prober) seek(order []int, at int) {
	cluster := order[at]
	if cluster == p.main || !slices.ContainsFunc(p.members[cluster], func(node int) bool { return !p.busy[node] }) {
		return
	}
	borders := p.borders(p.clustering, cluster)
	met := 0
	for other, b := range borders {
		if len(p.members[other]) == 1 {
			met += max(b[0].weight, b[1].weight)
		}
	}
	single := len(p.members[cluster]) == 1
	for known := range 2 {
		for step := 1; step < len(order); step++ {
			other := order[(at+step)%len(order)]
			b := cmp.Or(borders[other], &border{})
			switch bad := b[0].bad+b[1].bad > 0; {
			case bad != (known == 1) || b.apart():
			case single && len(p.members[other]) == 1 && met >= mostMeetings:
			case single && other == p.main && bad && len(p.members[other]) > 1: // its own retests come next
			case p.meet(cluster, other, max(b[0].bad, b[1].bad)):
				return
			}
		}
	}
}

func (b *border) apart() bool {
	return slices.ContainsFunc(b[:], func(c crossing) bool { return c.weight >= apartAfter*(1+c.good) })
}

// meet plans the test of one pair, and reports whether it found one. Each turn
// begins with other nodes, since one bad link says little of an uplink.
func (p *prober) meet(cluster, other, turn int) bool {
	ours, theirs := p.members[cluster], p.members[other]
	for i := range ours {
		for j := range theirs {
			a, b := ours[(turn+i)%len(ours)], theirs[(turn+j)%len(theirs)]
			if p.busy[a] {
				break
			}
			if !p.busy[b] && p.plan(link{a, b}) {
				return true
			}
		}
	}
	return false
}

func (p *prober) plan(l link) bool {
	directions := []link{l}
	if p.directed() {
		directions = append(directions, l.reversed())
	}
	wanted := func(l link) bool {
		c := p.at(l)
		return c.state != skipped && c.tries < apartAfter && p.state(l) != result.LinkOK
	}
	near := p.tree.known() && p.tree.hops(l) == 0
	if p.zones.across(l) != result.LinkOK || !slices.ContainsFunc(directions, wanted) || !near && p.width > 0 && p.shared >= p.width {
		return false
	}
	for wave, l := range directions {
		if wanted(l) {
			p.waves[wave] = append(p.waves[wave], p.test(l, probe))
		}
	}
	p.busy[l.from], p.busy[l.to] = true, true
	if !near {
		p.shared++
	}
	return true
}

// separate makes sure that the load of the probes has not split one group in two. It
// proposes a test alone between two such, and reports whether there is one.
func (d *diagnosis) separate(g *graph, c *clustering, main int) bool {
	var groups []int
	for cluster, members := range c.members {
		if cluster != main && len(members) > 1 {
			groups = append(groups, cluster)
		}
	}
	if !g.directed() {
		return false
	}
	for i, from := range groups {
		borders, others := g.borders(c, from), groups
		if len(groups) > mostSeparated {
			others = []int{groups[(i+1)%len(groups)], groups[(i+len(groups)/2)%len(groups)]}
		}
		for _, to := range others {
			b := borders[to]
			if b == nil || b[0].passes() || b[0].confirmed+b[1].confirmed > 0 {
				continue
			}
			bad, _ := g.between(c.members[from], c.members[to])
			if len(bad) > 0 && g.state(bad[0]) == result.LinkSlow && g.mayRetest(bad[0]) {
				d.propose("retesting "+d.sweep.arrow(bad[0]), g.test(bad[0], alone))
				return true
			}
		}
	}
	return false
}
