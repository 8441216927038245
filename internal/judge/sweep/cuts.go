package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/hostlist"
)

// cut is a group of nodes whose uplink or switch is in doubt.
type cut struct {
	finding
	// bad lists the links that speak against it, out of tested.
	bad    []link
	tested int
	// way says between whom those run.
	way string
	// inner lists a switch's bad links among its own nodes.
	inner []link
	// distant means that only latency sets an inferred group apart, as more switches would.
	distant bool
}

// findCuts looks for uplinks and switches that explain many bad links at once, and sets those links aside.
func (d *diagnosis) findCuts(g *graph) []*cut {
	if g.plain || !g.troubled(d.out) {
		return nil
	}
	c := g.clusters(d.out)
	if len(c.members) == 0 || d.probe(g, c) {
		return nil
	}
	main := g.mainCluster(c)
	if len(c.members[main]) < 2 || d.separate(g, c, main) {
		return nil
	}
	cuts := d.switchCuts(g, c, main)
	for cluster, members := range c.members {
		taken := slices.ContainsFunc(cuts, func(k *cut) bool { return k.kind == result.KindSwitch && k.group.has(members[0]) && cluster != main })
		if cluster != main && len(members) > 1 && !taken {
			cuts = append(cuts, d.uplinkCut(g, c, cluster, main)...)
		}
	}
	// A leaf's own fault is not hidden by that of a switch above it.
	slices.SortStableFunc(cuts, func(a, b *cut) int { return cmp.Compare(len(b.nodes), len(a.nodes)) })
	for _, k := range cuts {
		d.zones.add(k.nodes, k.symptom)
		for _, node := range k.nodes {
			d.out[node] = d.out[node] || k.kind == result.KindSwitch
		}
	}
	return cuts
}

func (g *graph) troubled(out []bool) bool {
	found := false
	g.eachLink(func(l link) {
		if !found && !out[l.from] && !out[l.to] {
			state := g.state(l)
			found = isBad(state) || state == result.LinkShared
		}
	})
	return found
}

// mainCluster is the one that reaches highest in the tree, and then the largest.
func (g *graph) mainCluster(c *clustering) int {
	best := c.largest()
	for cluster, members := range c.members {
		if len(members) < 2 {
			continue
		}
		higher := g.tree.above(c.members[best]).depth - g.tree.above(members).depth
		if cmp.Or(higher, len(members)-len(c.members[best])) > 0 {
			best = cluster
		}
	}
	return best
}

// between lists the bad links from some nodes to others, and counts the tested ones.
func (g *graph) between(from, to []int) (bad []link, tested int) {
	for _, a := range from {
		for _, b := range to {
			state := g.state(link{a, b})
			if isBad(state) {
				bad = append(bad, link{a, b})
			}
			if isBad(state) || state == result.LinkOK {
				tested++
			}
		}
	}
	return bad, tested
}

// mostlyBad takes three in four links for all, since noise and chance may spare some.
func mostlyBad(bad []link, tested int) bool { return len(bad) >= 2 && 4*len(bad) >= 3*tested }

// newCut returns nil unless nearly all links between the nodes and the rest are bad, at least one way.
func (g *graph) newCut(nodes, rest []int, failing border) *cut {
	k := &cut{finding: finding{nodes: nodes}}
	ways := []string{"from them to the other nodes", "from the other nodes to them"}
	for direction, ends := range [][2][]int{{nodes, rest}, {rest, nodes}} {
		bad, tested := g.between(ends[0], ends[1])
		if failing[direction].passes() || !mostlyBad(bad, tested) || direction == 1 && !g.directed() {
			continue
		}
		k.way = ways[direction]
		if k.bad != nil || !g.directed() {
			k.way = "between them and the other nodes"
		}
		k.bad, k.tested = append(k.bad, bad...), k.tested+tested
	}
	if k.bad == nil {
		return nil
	}
	// A link that is worse than most is named by itself.
	counts := map[result.LinkState]int{}
	for _, l := range k.bad {
		state := g.state(l)
		counts[state]++
		if counts[state] > counts[k.symptom] {
			k.symptom = state
		}
	}
	k.bad = slices.DeleteFunc(k.bad, func(l link) bool { return g.state(l) != k.symptom })
	if len(spreadOut(k.bad)) < 2 {
		return nil
	}
	return k
}

// spreadOut picks a few links that share no node.
func spreadOut(links []link) []link {
	var picked []link
	for _, l := range links {
		shares := func(p link) bool { return p.from == l.from || p.from == l.to || p.to == l.from || p.to == l.to }
		if len(picked) < minPartners && !slices.ContainsFunc(picked, shares) {
			picked = append(picked, l)
		}
	}
	return picked
}

// uplinkCut gives the cluster's cut, if it has one.
func (d *diagnosis) uplinkCut(g *graph, c *clustering, cluster, main int) []*cut {
	members, rest := c.members[cluster], c.members[main]
	k := g.newCut(members, rest, *cmp.Or(g.borders(c, cluster)[main], &border{}))
	if k == nil {
		return nil
	}
	k.kind = result.KindUplink
	above := g.tree.above(members)
	if !slices.ContainsFunc(rest, above.has) {
		k.group, k.nodes = above, above.nodes
	} else {
		k.nodes = g.withHangersOn(c, members, rest)
	}
	k.distant = k.group == nil && !g.directed() && k.symptom == result.LinkSlow &&
		(g.floor == 0 || float64(g.at(k.bad[0]).value) <= g.floor)
	return []*cut{k}
}

// withHangersOn adds the bad nodes that do better with the members than with the rest.
func (g *graph) withHangersOn(c *clustering, members, rest []int) []int {
	nodes := slices.Clone(members)
	level := func(node int, partners []int) float64 {
		var values []float64
		for _, partner := range partners {
			if cell := g.at(link{node, partner}); cell.state >= measured {
				values = append(values, float64(cell.value))
			}
		}
		return quantile(values, 0.5)
	}
	for _, single := range c.members {
		if len(single) == 1 && g.directed() && level(single[0], members) > leastBandwidthRatio*level(single[0], rest) {
			nodes = append(nodes, single[0])
		}
	}
	slices.Sort(nodes)
	return nodes
}

// switchCuts finds the switches whose nodes are bad with each other. Only a topology
// tells that from as many bad nodes.
func (d *diagnosis) switchCuts(g *graph, c *clustering, main int) []*cut {
	var cuts []*cut
	for _, sw := range g.tree.groups {
		nodes := slices.DeleteFunc(slices.Clone(sw.nodes), func(node int) bool { return d.out[node] })
		inMain := len(slices.DeleteFunc(slices.Clone(nodes), func(node int) bool { return c.of[node] != main }))
		if len(nodes) < 2 || slices.ContainsFunc(cuts, func(k *cut) bool { return k.group.has(nodes[0]) }) {
			continue
		}
		inner, tested := g.between(nodes, nodes)
		if !mostlyBad(inner, tested) {
			continue
		}
		rest := slices.DeleteFunc(slices.Clone(c.members[main]), sw.has)
		var k *cut
		switch {
		case inMain == 0 && !slices.ContainsFunc(nodes, func(node int) bool { return len(c.members[c.of[node]]) > 2 }):
			k = g.newCut(nodes, rest, border{})
		case inMain == len(nodes) && inMain > 2 && len(sw.children) == 0:
			k = &cut{finding: finding{symptom: g.state(inner[0])}, bad: inner, tested: tested, way: "among them"}
			inner = nil
		}
		if k != nil {
			k.kind, k.group, k.nodes, k.inner = result.KindSwitch, sw, sw.nodes, inner
			cuts = append(cuts, k)
		}
	}
	return cuts
}

// witnesses picks the links to retest, and stays with those already tried.
func (g *graph) witnesses(links []link) []link {
	var tried []link
	for _, l := range links {
		if g.at(l).retested && g.history(l).alone > 0 {
			tried = append(tried, l)
		}
	}
	if picked := spreadOut(append(tried, links...)); len(picked) > 1 {
		return picked
	}
	return spreadOut(links) // one link may be bad by itself
}

// judgeCut blames the cut, or asks for a test of it.
func (d *diagnosis) judgeCut(g *graph, k *cut) {
	links := g.witnesses(k.bad)
	each := (g.retestsNeeded(k.symptom) + len(links) - 1) / len(links)
	if k.inner != nil {
		links = append(links, g.witnesses(k.inner)[0])
	}
	weakest := slices.MinFunc(links, func(a, b link) int { return cmp.Compare(g.confirmations(a), g.confirmations(b)) })
	names := hostlist.Compress(d.sweep.names(k.nodes))
	switch {
	case g.confirmations(weakest) < each && !g.mayRetest(weakest):
		d.giveUp(k.bad...)
	case g.confirmations(weakest) < each:
		d.open = append(d.open, names)
		d.propose(fmt.Sprintf("retesting the %s of %s", k.kind, names), g.test(weakest, alone))
	case k.distant:
		what, _ := g.describe(k.bad)
		d.remarks = append(d.remarks, fmt.Sprintf("%s are further from the other nodes than from each other: %s", names, what))
		g.distant.add(k.nodes, k.symptom)
	default:
		k.evidence = d.cutEvidence(g, k, links)
		d.cuts = append(d.cuts, k.finding)
	}
}

func (d *diagnosis) cutEvidence(g *graph, k *cut, tried []link) []string {
	evidence := []string{
		fmt.Sprintf("%d of %s tested %s are %s", len(k.bad), text.Plural(k.tested, "link"), k.way, symptoms[k.symptom]),
		d.retestEvidence(g, tried),
	}
	bad, tested := g.between(k.nodes, k.nodes)
	if !g.directed() {
		bad, tested = bad[:len(bad)/2], tested/2
	}
	switch {
	case k.inner != nil:
		evidence = append(evidence, fmt.Sprintf("%d of %s tested among them are bad too", len(bad), text.Plural(tested, "link")))
	case k.kind == result.KindUplink:
		evidence = append(evidence, fmt.Sprintf("%d of %s tested among them are good", tested-len(bad), text.Plural(tested, "link")))
	}
	return slices.Concat(evidence, d.worseBelow(g, k), k.ambiguity(len(d.out)))
}

// worseBelow tells of graver faults than a switch's own, since its nodes are judged no further.
func (d *diagnosis) worseBelow(g *graph, k *cut) []string {
	if k.kind != result.KindSwitch {
		return nil
	}
	var worse []link
	atNode := make([]int, g.nodes)
	g.eachLink(func(l link) {
		state := g.reading(l)
		if (k.group.has(l.from) || k.group.has(l.to)) && !gradual(state) && worst(state, k.symptom) != k.symptom {
			worse, atNode[l.from], atNode[l.to] = append(worse, l), atNode[l.from]+1, atNode[l.to]+1
		}
	})
	node := slices.Index(atNode, slices.Max(atNode))
	if worse == nil || !k.group.has(node) && atNode[node] == len(worse) && len(worse) > 2 {
		return nil // a node of another switch is judged by itself
	}
	what, _ := g.describe(worse)
	return []string{fmt.Sprintf("it may hide another fault: on %s, %d of them with %s, %s",
		text.Plural(len(worse), "link"), atNode[node], d.sweep.nodes[node], what)}
}

func (d *diagnosis) retestEvidence(g *graph, tried []link) string {
	what, _ := g.describe(tried)
	retests, arrows := 0, make([]string, len(tried))
	for i, l := range tried {
		retests, arrows[i] = retests+g.history(l).alone, d.sweep.arrow(l)
	}
	return fmt.Sprintf("in %s alone, of %s: %s", text.Plural(retests, "retest"), text.Names(arrows), what)
}

// ambiguity owns up that two switches have only one way between them.
func (f *finding) ambiguity(nodes int) []string {
	if f.kind == result.KindUplink && f.group == nil && 3*len(f.nodes) > nodes {
		return []string{"the other nodes may be on one switch too, and then the fault may be anywhere between the two; --topology would tell"}
	}
	if f.kind != result.KindUplink || f.group == nil || f.group.parent.parent != nil || len(f.group.parent.children) != 2 {
		return nil
	}
	pair := f.group.parent.children
	return []string{fmt.Sprintf("only %s and %s were swept, so the fault may be anywhere between the two", pair[0].name, pair[1].name)}
}

// joinCuts blames a switch when all those below it are cut off from each other.
func (d *diagnosis) joinCuts() {
	t := d.rail.tree
	for _, parent := range append([]*group{t.root}, t.groups...) {
		below := func(f finding) bool { return f.kind == result.KindUplink && f.group != nil && f.group.parent == parent }
		cuts := slices.DeleteFunc(slices.Clone(d.cuts), func(f finding) bool { return !below(f) })
		needed := len(parent.children)
		if parent == t.root { // one of them stood for the rest
			needed--
		}
		if len(cuts) < max(needed, 2) {
			continue
		}
		f := finding{kind: result.KindSwitch, group: parent, nodes: parent.nodes, symptom: cuts[0].symptom}
		f.evidence = []string{fmt.Sprintf("each of the %d switches below it is good within, and bad with the others", len(parent.children))}
		for _, line := range cuts[0].evidence {
			f.evidence = append(f.evidence, cuts[0].group.name+": "+line)
		}
		d.cuts = append(slices.DeleteFunc(d.cuts, below), f)
	}
}
