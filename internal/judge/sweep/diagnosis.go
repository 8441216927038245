package sweep

import (
	"cmp"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

// Tests run alone keep the whole cluster waiting, so they are bounded.
const (
	mostTries = 40
	// mostLinks is how many bad links of a plane are named one by one.
	mostLinks = 32
	// A plane may spend soloBase tests alone, and soloPerNode more for each node.
	soloBase, soloPerNode = 1000, 8
	// Busy moments that spoil manySpoiled retests of a link explain why it is unsettled. After mostSpoiled it is given up.
	manySpoiled, mostSpoiled = 4, 10
)

// diagnosis is what one rail's readings show, and what to run to learn more. It is
// worked out afresh each time, so it cannot disagree with the readings.
type diagnosis struct {
	sweep  *Sweep
	rail   *rail
	graphs []*graph
	// out marks the nodes that are absent or blamed.
	out   []bool
	zones zones
	next  *Stage
	whole bool
	// ports are nodes whose device on this rail is blamed.
	ports, links, groups []finding
	// cuts are the blamed uplinks and switches.
	cuts       []finding
	contention []result.Contention
	// open tells of what awaits its retests, and unsure of what they could not settle.
	open, unsure []string
	remarks      []string
}

// finding is a suspect in the making.
type finding struct {
	nodes     []int
	symptom   result.LinkState
	oneWay    bool
	undecided bool
	evidence  []string
	// kind is set for a cut, and group too where the topology has it.
	kind  string
	group *group
}

// diagnose stops as soon as it knows what to run next, unless it is to be whole.
func (s *Sweep) diagnose(r *rail, absent []bool, whole bool) *diagnosis {
	d := &diagnosis{sweep: s, rail: r, whole: whole, out: slices.Clone(absent), zones: newZones(len(absent))}
	for _, p := range r.planes() {
		g := &graph{plane: p, norm: p.norm(), zones: d.zones, distant: newZones(p.nodes)}
		d.graphs = append(d.graphs, g)
		d.weighLoad(g)
		if d.enough() {
			return d
		}
		g.doubtShortTests()
		cuts := d.findCuts(g)
		if d.enough() {
			return d
		}
		g.recount(d.out)
		suspects := g.suspectEnds()
		d.control(g)
		for _, c := range cuts {
			d.judgeCut(g, c)
		}
		d.judgeEnds(g, suspects)
		if d.enough() {
			return d
		}
		d.blameRoutes(g)
	}
	for _, g := range d.graphs {
		if len(d.cuts) > 0 {
			g.recount(d.out)
		}
		for node, isOut := range d.out {
			if isOut {
				g.setNodeAside(node)
			}
		}
	}
	for _, g := range d.graphs {
		named := len(d.links)
		d.judgeLinks(g)
		d.joinLinks(g, named)
	}
	d.judgeRecoveries()
	d.joinCuts()
	d.addCorruption()
	d.addAmbiguity()
	return d
}

func (d *diagnosis) enough() bool { return d.next != nil && !d.whole }

func (d *diagnosis) blamePort(f finding) { d.ports, d.out[f.nodes[0]] = append(d.ports, f), true }

// propose keeps the first stage that anything asks for.
func (d *diagnosis) propose(label string, tests ...Test) {
	if d.next == nil {
		d.next = &Stage{Label: label, Tests: tests}
	}
}

// control follows a bad reading with one of a good link at the same node. If that
// is bad too, the moment or the node is at fault, not the link.
func (d *diagnosis) control(g *graph) {
	if g.uncontrolled == nil || d.out[g.uncontrolled.from] && d.out[g.uncontrolled.to] {
		return
	}
	ends := g.endsOf(*g.uncontrolled)
	if goodControls := g.history(*g.uncontrolled).goodControls; goodControls[1] < goodControls[0] {
		slices.Reverse(ends[:])
	}
	for _, e := range ends {
		if l, ok := g.controlAt(e); ok {
			d.propose("checking "+d.sweep.nodes[e.node]+" with a good partner", g.test(l, control))
			return
		}
	}
}

func (g *graph) mayRetest(l link) bool {
	h := g.history(l)
	hopeless := g.spoiled(l) && h.badControls >= mostSpoiled && 3*h.badControls >= 2*h.alone
	return g.at(l).tries < mostTries && g.solo < soloBase+soloPerNode*g.nodes && !hopeless
}

// spoiled reports whether good links were bad too when the link was retested, or the processors were the limit.
func (g *graph) spoiled(l link) bool {
	h := g.history(l)
	return !g.plain && gradual(g.reading(l)) && h.badControls >= manySpoiled && 3*h.badControls >= h.alone
}

// confirmations counts the link's bad retests alone that no control has cast doubt on.
func (g *graph) confirmations(l link) int {
	h := g.history(l)
	return h.alone - h.badControls
}

// recheck proposes to repeat, side by side, the links that may have been bad by
// chance. It reports whether there are any.
func (d *diagnosis) recheck(g *graph, links []link) bool {
	var tests []Test
	for _, l := range links {
		if !g.persistent(l) && g.mayRetest(l) && len(tests) < cmp.Or(g.lightLoad(), d.sweep.stageLimit()) {
			tests = append(tests, g.test(l, again))
		}
	}
	if len(tests) > 0 {
		d.propose("rechecking "+text.Plural(len(tests), "link"), tests...)
	}
	return len(tests) > 0
}

func worst(a, b result.LinkState) result.LinkState {
	order := []result.LinkState{result.LinkUntested, result.LinkOK, result.LinkSlow, result.LinkLossy, result.LinkDown, result.LinkCorrupt}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
