package sweep

import (
	"cmp"
	"slices"

	"fabt/internal/result"
)

// crossing counts the links from one cluster to another.
type crossing struct {
	good, bad, shared int
	// cleared counts the good ones that were retested, and confirmed the bad ones that were so alone.
	cleared, confirmed int
	// weight is the tests that the bad ones have had.
	weight int
}

// passes lets retests outvote the rounds, whose load may have slowed any number of links.
func (c crossing) passes() bool { return c.good > c.bad || c.cleared > c.confirmed }

// border is both directions between two clusters: out, then in.
type border [2]crossing

func (b border) open() bool { return b[0].passes() && b[1].passes() }

func (g *graph) cross(c *crossing, l link) {
	switch state, cell := g.state(l), g.at(l); {
	case state == result.LinkOK:
		c.good++
		if cell.retested {
			c.cleared++
		}
	case state == result.LinkShared:
		c.shared++
	case isBad(state):
		c.bad, c.weight = c.bad+1, c.weight+int(cell.tries)
		if !gradual(state) { // each try costs a timeout, and is seldom chance
			c.weight += apartAfter
		}
		if cell.retested && g.history(l).alone > 0 {
			c.confirmed++
		}
	}
}

// clustering puts nodes together that work well with each other.
type clustering struct {
	// of has each node's cluster, or -1 for one that is out.
	of      []int
	members [][]int
}

// newClustering moves each node to where its good links most outnumber its bad ones.
// affinity is 1 for a good pair, -1 for a bad one, and 0 where nothing is known.
func newClustering(p *plane, out []bool, affinity func(link) int8) *clustering {
	c := &clustering{of: make([]int, p.nodes)}
	weights := make([][]int8, p.nodes)
	for node := range c.of {
		c.of[node], weights[node] = node, make([]int8, 0, len(p.partners[node]))
	}
	// The links come in the order of each node's partners.
	p.eachLink(func(l link) {
		var weight int8
		if l.from > l.to {
			return
		} else if !out[l.from] && !out[l.to] {
			weight = affinity(l)
		}
		weights[l.from], weights[l.to] = append(weights[l.from], weight), append(weights[l.to], weight)
	})
	const passes = 4
	unused, net := p.nodes, make([]int, (passes+1)*p.nodes)
	for pass, moved := 0, true; pass < passes && moved; pass++ {
		moved = false
		for node, partners := range p.partners {
			for i, partner := range partners {
				net[c.of[partner]] += int(weights[node][i])
			}
			own := c.of[node]
			best := own
			for _, partner := range partners {
				if net[c.of[partner]] > max(net[best], 0) {
					best = c.of[partner]
				}
			}
			if net[best] < 0 {
				best, unused = unused, unused+1
			}
			for _, partner := range partners {
				net[c.of[partner]] = 0
			}
			c.of[node], moved = best, moved || best != own
		}
	}
	for node, isOut := range out {
		if isOut {
			c.of[node] = -1
		}
	}
	c.renumber()
	return c
}

// renumber lists the clusters that are not empty, by their first nodes.
func (c *clustering) renumber() {
	numbers := map[int]int{}
	c.members = nil
	for node, old := range c.of {
		if old < 0 {
			continue
		}
		number, seen := numbers[old]
		if !seen {
			number = len(c.members)
			numbers[old], c.members = number, append(c.members, nil)
		}
		c.of[node], c.members[number] = number, append(c.members[number], node)
	}
}

func (c *clustering) merge(into, from int) {
	for _, node := range c.members[from] {
		c.of[node] = into
	}
	c.members[into], c.members[from] = append(c.members[into], c.members[from]...), nil
}

func (c *clustering) largest() int {
	best := 0
	for i := range c.members {
		if len(c.members[i]) > len(c.members[best]) {
			best = i
		}
	}
	return best
}

func (g *graph) affinity(l link) int8 {
	there, back := g.state(l), g.state(l.reversed())
	switch {
	case isBad(there) || isBad(back):
		return -1
	case there == result.LinkOK && back == result.LinkOK:
		return 1
	}
	return 0
}

// borders tells how a cluster stands with each other one that it has met.
func (g *graph) borders(c *clustering, cluster int) map[int]*border {
	borders := map[int]*border{}
	var last *border
	lastOf := -1
	for _, node := range c.members[cluster] {
		for _, partner := range g.partners[node] {
			other := c.of[partner]
			if other < 0 || other == cluster {
				continue
			}
			if other != lastOf {
				if borders[other] == nil {
					borders[other] = &border{}
				}
				last, lastOf = borders[other], other
			}
			g.cross(&last[0], link{node, int(partner)})
			g.cross(&last[1], link{int(partner), node})
		}
	}
	return borders
}

// clusters splits the nodes where the fabric does not carry as it should.
func (g *graph) clusters(out []bool) *clustering {
	c := newClustering(g.plane, out, g.affinity)
	for merged := true; merged; c.renumber() {
		merged = false
		for cluster := range c.members {
			var open []int
			for other, b := range g.borders(c, cluster) {
				if b.open() {
					open = append(open, other)
				}
			}
			if len(open) > 0 {
				into := slices.MaxFunc(open, func(a, b int) int { return cmp.Or(len(c.members[a])-len(c.members[b]), b-a) })
				c.merge(into, cluster)
				merged = true
			}
		}
	}
	// What has nothing against it is the rest, even if a sample has not joined it up.
	rest := -1
	for cluster := range c.members {
		troubled := false
		for _, b := range g.borders(c, cluster) {
			troubled = troubled || b[0].bad+b[0].shared+b[1].bad+b[1].shared > 0
		}
		switch {
		case troubled:
		case rest < 0:
			rest = cluster
		default:
			c.merge(rest, cluster)
		}
	}
	c.renumber()
	return c
}
