package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

// An uplink is often several cables, and a bad one hits only the routes that take it. Those
// may be all the routes to one node, so that the node looks bad, except on its own switch.

const (
	// homeWitnesses is how many nodes of its own switch it takes to acquit a node.
	homeWitnesses = 2
	// leastRoutes is how many bad links it takes to blame an uplink that most links cross well.
	leastRoutes = 6
)

// neighbours lists the other working nodes on the node's own switch.
func (d *diagnosis) neighbours(node int) []int {
	leaf := d.rail.tree.leaf[node]
	if leaf.parent == nil || len(leaf.children) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(leaf.nodes), func(other int) bool { return other == node || d.out[other] })
}

// worksAtHome reports whether an end that is bad on the tried links is good on its own switch. The
// rounds may be older than the fault, so it takes retests, of which due is the next.
func (d *diagnosis) worksAtHome(g *graph, e end, tried []link, symptom result.LinkState) (works bool, due *link) {
	// Corruption is too rare for a good test to acquit, and a short path may keep a late node within the limit.
	if g.plain || symptom == result.LinkCorrupt || !g.directed() && !g.tails {
		return false, nil
	}
	home := g.linksWith(e, d.neighbours(e.node))
	if len(home) == 0 || slices.ContainsFunc(home, g.persistent) {
		return false, nil
	}
	bestTried := 0.0
	for _, l := range tried {
		if g.tree.hops(l) == 0 {
			return false, nil
		}
		bestTried = max(bestTried, float64(g.at(l).value))
	}
	for _, l := range home[:min(len(home), homeWitnesses)] {
		c, state := g.at(l), g.state(l)
		switch {
		case c.retested && state == result.LinkOK && (g.tails || float64(c.value) > leastShownRatio*bestTried):
		case (!c.retested && state != result.LinkDown || gradual(state) && g.history(l).alone < rechecks) && g.mayRetest(l):
			return false, &l
		default:
			return false, nil
		}
	}
	return true, nil
}

func (g *group) crossedBy(l link) bool { return g.has(l.from) != g.has(l.to) }

// likeliestUplink is, of those that three in four of the links cross, the one that most of all cross.
func (t *tree) likeliestUplink(links, all []link) *group {
	var best *group
	most := 0
	for _, u := range t.groups {
		if !mostlyBad(u.crossing(links), len(links)) {
			continue
		}
		// Of equals the last is the lowest.
		if n := len(u.crossing(all)); n >= most {
			best, most = u, n
		}
	}
	return best
}

func (g *group) crossing(links []link) []link {
	return slices.DeleteFunc(slices.Clone(links), func(l link) bool { return !g.crossedBy(l) })
}

// unexplained lists the links with the symptom that no blamed part accounts for.
func (d *diagnosis) unexplained(g *graph, symptom result.LinkState) []link {
	var links []link
	g.eachLink(func(l link) {
		if !d.out[l.from] && !d.out[l.to] && g.state(l) == symptom {
			links = append(links, l)
		}
	})
	return links
}

// acquittal is an end that is bad on the tried links, and good on its own switch.
type acquittal struct {
	end
	tried   []link
	symptom result.LinkState
}

// blameRoutes blames the uplinks for what the acquitted ends showed.
func (d *diagnosis) blameRoutes(g *graph) {
	for _, a := range g.acquitted {
		all := d.unexplained(g, a.symptom)
		own := slices.DeleteFunc(slices.Clone(all), func(l link) bool {
			return l.from != a.node && l.to != a.node || g.tree.hops(l) == 0
		})
		if len(own) == 0 || !slices.ContainsFunc(a.tried, func(l link) bool { return isBad(g.state(l)) }) {
			continue // a part that was blamed since explains it
		}
		u := cmp.Or(g.tree.likeliestUplink(own, all), g.tree.leaf[a.node])
		d.blameUplink(g, u, all, a.tried, a.symptom,
			fmt.Sprintf("%s is good in retests with the nodes of its own switch", d.sweep.nodes[a.node]))
	}
}

// joinLinks blames an uplink in place of many bad links that cross it.
func (d *diagnosis) joinLinks(g *graph, from int) {
	named := d.links[from:]
	if g.plain || len(named) < leastRoutes {
		return
	}
	symptom := named[0].symptom
	var links []link
	for _, f := range named {
		if f.symptom == symptom && !f.undecided {
			links = append(links, link{f.nodes[0], f.nodes[1]})
		}
	}
	all := d.unexplained(g, symptom)
	u := g.tree.likeliestUplink(all, all)
	if u == nil || len(u.crossing(links)) < leastRoutes {
		return
	}
	d.blameUplink(g, u, all, spreadOut(u.crossing(links)), symptom, "the nodes at both ends work with other partners")
	explained := func(f finding) bool { return f.symptom == symptom && u.crossedBy(link{f.nodes[0], f.nodes[1]}) }
	d.links = slices.DeleteFunc(d.links, explained)
	if !slices.ContainsFunc(all, func(l link) bool { return !u.crossedBy(l) }) {
		d.groups = slices.DeleteFunc(d.groups, func(f finding) bool { return f.symptom == symptom && slices.Contains(f.evidence, tooManyLinks) })
	}
}

func (d *diagnosis) blameUplink(g *graph, u *group, bad, tried []link, symptom result.LinkState, why string) {
	tested := 0
	g.eachLink(func(l link) {
		if state := g.state(l); u.crossedBy(l) && !d.out[l.from] && !d.out[l.to] && (state == result.LinkOK || isBad(state)) {
			tested++
		}
	})
	f := finding{kind: result.KindUplink, group: u, nodes: u.nodes, symptom: symptom}
	f.evidence = []string{
		fmt.Sprintf("%d of %s tested between them and the other nodes are %s, as when one of several cables is bad",
			len(u.crossing(bad)), text.Plural(tested, "link"), symptoms[symptom]),
		d.retestEvidence(g, tried), why,
	}
	var farEnds []int
	for _, l := range u.crossing(bad) {
		if u.has(l.from) {
			l = l.reversed()
		}
		farEnds = append(farEnds, l.from)
	}
	if far := g.tree.above(farEnds); !far.has(u.nodes[0]) {
		f.evidence = append(f.evidence, fmt.Sprintf("all of them lead to %s, so the fault may be anywhere between the two", far.name))
	}
	d.cuts = append(d.cuts, f)
	d.zones.addAround(u.nodes, symptom)
}
