package sweep

import (
	"cmp"
	"slices"
	"time"

	"fabt/internal/result"
)

// mostFitted is the most nodes whose groups are found by fitting. In a small cluster few flows
// share an uplink at a time, so most links across it never show that.
const mostFitted = 32

// phase is one direction of a round, with when the first and the last of its tests ended.
type phase struct {
	links       []link
	first, last time.Time
}

// notePhase tells a round's two directions apart by which was tested first.
func (r *rail) notePhase(l link, round int, ended time.Time) {
	at := 2 * round
	if r.bandwidth.at(l.reversed()).state != unread {
		at++
	}
	for len(r.phases) <= at {
		r.phases = append(r.phases, phase{})
	}
	p := &r.phases[at]
	p.links, p.first, p.last = append(p.links, l), cmp.Or(p.first, ended), ended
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
		parts = d.fitOnce(g)
	default:
		parts = newClustering(g.plane, d.out, func(l link) int8 {
			// A link within a group is seldom slowed, but one between two may well not be.
			if d.contended(g, l) || d.contended(g, l.reversed()) {
				return -3
			}
			return 1
		}).members
	}
	// A few slow readings may be hiccups, which fit some groups too.
	slowed, _ := d.slowedInRounds(g)
	if (len(parts) < 2 || len(slowed) < g.nodes || d.fitRefuted(g)) && g.nodes <= mostFitted && len(d.cuts) == 0 {
		halves := d.tryHalves(g)
		if halves != nil {
			parts = halves
		}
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

// fitRefuted reports whether the groups that were fitted have been loaded, and held no flow back.
func (d *diagnosis) fitRefuted(g *graph) bool {
	loads := d.rail.loads
	if at := slices.IndexFunc(loads, func(set load) bool { return set.brief }); at >= 0 {
		loads = loads[:at]
	}
	return len(loads) > 1 && !slices.ContainsFunc(loads, func(set load) bool {
		total := 0.0
		for _, l := range set.links {
			total += set.rates[l]
		}
		return total*result.NoticeableTaper < float64(len(set.links))*g.norm.median
	})
}

// tryHalves has one half of the nodes send to the other, split in each usual way, since the rounds'
// few flows may never have met in an uplink. It returns the halves whose every flow was slowed.
func (d *diagnosis) tryHalves(g *graph) [][]int {
	var present nodeSet
	for node, isOut := range d.out {
		if !isOut {
			present |= 1 << node
		}
	}
	for _, layout := range usualLayouts(g.nodes, present) {
		from, to := layout[0].nodes(), layout[1].nodes()
		flows := min(len(from), len(to))
		if len(layout) > 2 || flows < 2 || d.carriedInRounds(g, layout[0], layout[1]) {
			continue
		}
		tests, links := make([]Test, flows), make([]link, flows)
		for i := range tests {
			tests[i] = Test{Client: from[i], Server: to[i], Rail: g.rail, Purpose: together, Set: len(d.rail.loads) + 1, Brief: true}
			links[i] = link{from[i], to[i]}
		}
		at := slices.IndexFunc(d.rail.loads, func(set load) bool { return set.brief && slices.Equal(set.links, links) })
		if at < 0 {
			d.propose("looking for a shared uplink", tests...)
			return nil
		}
		rates := d.rail.loads[at].rates
		if !slices.ContainsFunc(links, func(l link) bool { return rates[l] == 0 || rates[l] >= g.norm.median/leastShownRatio }) {
			return [][]int{from, to}
		}
	}
	return nil
}

// carriedInRounds reports whether a round has had one half send to the other all at once, and slowed no flow.
func (d *diagnosis) carriedInRounds(g *graph, a, b nodeSet) bool {
	return slices.ContainsFunc(d.rail.phases, func(p phase) bool {
		var senders, receivers nodeSet
		for _, l := range p.links {
			if float64(g.at(l).loaded) >= g.norm.median/leastShownRatio {
				senders, receivers = senders|1<<l.from, receivers|1<<l.to
			}
		}
		atOnce := !p.first.IsZero() && d.sweep.cfg.Bytes == 0 && p.last.Sub(p.first) <= d.sweep.duration()/4
		return atOnce && (senders == a && receivers == b || senders == b && receivers == a)
	})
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
