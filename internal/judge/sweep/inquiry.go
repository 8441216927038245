package sweep

import (
	"cmp"
	"slices"

	"fabt/internal/result"
)

// Tests run alone keep the whole cluster waiting, so they are bounded.
const (
	mostTries = 40
	// mostLinks is how many bad links of a plane are named one by one.
	mostLinks = 32
	// A plane may spend soloBase tests alone, and soloPerNode more for each node.
	soloBase, soloPerNode = 1000, 8
)

// inquiry is what one rail's readings show, and what to run to learn more. It is
// worked out afresh each time, so it cannot disagree with the readings.
type inquiry struct {
	sweep  *Sweep
	rail   *rail
	graphs []*graph
	next   *Stage
	// ports are nodes whose device on this rail is blamed.
	ports, links, crowds []finding
	// open tells of what awaits its retests.
	open []string
}

// finding is a suspect in the making.
type finding struct {
	nodes     []int
	symptom   result.LinkState
	oneWay    bool
	undecided bool
	evidence  []string
}

func (s *Sweep) inquire(r *rail, absent []bool) *inquiry {
	q := &inquiry{sweep: s, rail: r}
	for _, p := range r.planes() {
		g := newGraph(p, absent)
		for _, f := range q.ports {
			g.setNodeAside(f.nodes[0])
		}
		suspects := g.suspectEnds()
		q.control(g)
		q.judgeEnds(g, suspects)
		q.graphs = append(q.graphs, g)
	}
	for _, g := range q.graphs {
		for _, f := range q.ports {
			g.setNodeAside(f.nodes[0])
		}
		q.judgeLinks(g)
	}
	q.addCorruption()
	return q
}

// propose keeps the first stage that anything asks for.
func (q *inquiry) propose(label string, tests ...Test) {
	if q.next == nil {
		q.next = &Stage{Label: label, Tests: tests}
	}
}

// control follows a bad reading with one of a good link at the same node. If that
// is bad too, the moment or the node is at fault, not the link.
func (q *inquiry) control(g *graph) {
	if g.uncontrolled == nil {
		return
	}
	ends := g.endsOf(*g.uncontrolled)
	if vouched := g.history(*g.uncontrolled).vouched; vouched[1] < vouched[0] {
		slices.Reverse(ends[:])
	}
	for _, e := range ends {
		if l, ok := g.controlAt(e); ok {
			q.propose("checking "+q.sweep.nodes[e.node]+" with a good partner", g.test(l, control))
			return
		}
	}
}

func (g *graph) mayRetest(l link) bool {
	return g.at(l).tries < mostTries && g.solo < soloBase+soloPerNode*g.nodes
}

// strikes counts the link's bad retests alone that no control has cast doubt on.
func (g *graph) strikes(l link) int {
	h := g.history(l)
	return h.alone - h.voided
}

func (q *inquiry) judgeEnds(g *graph, suspects []end) {
	var unjudged []end
	for _, e := range suspects {
		blamed := slices.ContainsFunc(q.ports, func(f finding) bool { return f.nodes[0] == e.node })
		if !blamed && !q.judgeEnd(g, e) {
			unjudged = append(unjudged, e)
		}
	}
	for _, e := range unjudged {
		g.restore(e)
	}
}

// judgeEnd blames the end, or asks for a test of it. It reports false when it can
// do neither, for want of good partners.
func (q *inquiry) judgeEnd(g *graph, e end) bool {
	links := g.witnessLinks(e)
	if len(links) == 0 {
		return false
	}
	symptom := result.LinkUntested
	for _, l := range links {
		symptom = worst(symptom, g.state(l))
	}
	// One link may be bad by itself, so the others must make the case without it.
	others := max(len(links)-1, 1)
	lacking := func(l link) int { return (g.retestsNeeded(g.state(l))+others-1)/others - g.strikes(l) }
	weakest := slices.MaxFunc(links, func(a, b link) int { return cmp.Compare(lacking(a), lacking(b)) })
	switch {
	case len(links) == 1 && isBad(symptom):
		return false
	case lacking(weakest) <= 0:
		q.ports = append(q.ports, q.portFinding(g, e, links, symptom))
		return true
	case !g.mayRetest(weakest):
		return false
	}
	if isBad(symptom) {
		q.open = append(q.open, q.sweep.nodes[e.node])
	}
	if g.passedRetest(e) {
		// The trouble may be over, and rechecks will tell that sooner.
		q.recheck(g, g.linksWith(e, g.soundPartners(e, func(l link) bool { return isBad(g.state(l)) })))
	}
	q.propose("retesting "+q.sweep.nodes[e.node], g.test(weakest, alone))
	return true
}

// witnessLinks picks the links with good partners on which to try the end.
func (g *graph) witnessLinks(e end) []link {
	links := g.linksWith(e, g.soundPartners(e, func(l link) bool { return isBad(g.state(l)) || g.awaited(l) }))
	// Stay with the links already tried, and prefer bad ones to unknown ones.
	slices.SortStableFunc(links, func(a, b link) int {
		return cmp.Or(cmp.Compare(g.history(b).alone, g.history(a).alone), cmp.Compare(g.at(b).state, g.at(a).state))
	})
	return links[:min(len(links), witnesses)]
}

func (g *graph) linksWith(e end, partners []int) []link {
	links := make([]link, len(partners))
	for i, partner := range partners {
		links[i] = e.with(partner)
	}
	return links
}

func (g *graph) passedRetest(e end) bool {
	for partner := range g.nodes {
		if l := e.with(partner); g.at(l).tries > 1 && g.state(l) == result.LinkOK {
			return true
		}
	}
	return false
}

// recheck proposes to repeat, side by side, the links that may have been bad by
// chance. It reports whether there are any.
func (q *inquiry) recheck(g *graph, links []link) bool {
	var tests []Test
	for _, l := range links {
		if !g.stubborn(l) && g.mayRetest(l) && len(tests) < q.sweep.stageLimit() {
			tests = append(tests, g.test(l, again))
		}
	}
	if len(tests) > 0 {
		q.propose("rechecking "+count(len(tests), "link"), tests...)
	}
	return len(tests) > 0
}

// judgeLinks deals with the bad links that no node explains.
func (q *inquiry) judgeLinks(g *graph) {
	var anchored, adrift []link
	for _, l := range g.badLinks() {
		switch ends := g.endsOf(l); {
		case !g.directed() && q.namesPair(l) && g.state(l) != result.LinkCorrupt:
		case g.sound(ends[0]) || g.sound(ends[1]):
			anchored = append(anchored, l)
		default:
			adrift = append(adrift, l)
		}
	}
	if !q.awaitsRecheck(g, anchored) {
		q.judgeAnchored(g, anchored)
	}
	if len(adrift) > q.sweep.stageLimit() || !q.awaitsRecheck(g, adrift) {
		q.judgeAdrift(g, adrift)
	}
}

func (q *inquiry) awaitsRecheck(g *graph, links []link) bool {
	if !q.recheck(g, links) {
		return false
	}
	for _, l := range links {
		q.open = append(q.open, q.sweep.arrow(l))
	}
	return true
}

// judgeAdrift has no good node to compare with, so a few links speak for them all.
func (q *inquiry) judgeAdrift(g *graph, links []link) {
	samples := min(len(links), witnesses)
	settled := samples > 0
	for i := range samples {
		settled = q.settle(g, links[i*len(links)/samples]) && settled
	}
	if settled {
		q.crowds = append(q.crowds, q.crowdFinding(g, links, noGoodPartner))
	}
}

func (q *inquiry) judgeAnchored(g *graph, links []link) {
	named, rest := links[:min(len(links), mostLinks)], links[min(len(links), mostLinks):]
	settled := len(rest) > 0
	for _, l := range named {
		if q.settle(g, l) {
			q.links = append(q.links, q.linkFinding(g, l))
		} else {
			settled = false
		}
	}
	if settled {
		q.crowds = append(q.crowds, q.crowdFinding(g, rest, tooManyLinks))
	}
}

// namesPair reports whether a finding already covers both nodes.
func (q *inquiry) namesPair(l link) bool {
	covers := func(f finding) bool { return slices.Contains(f.nodes, l.from) && slices.Contains(f.nodes, l.to) }
	return slices.ContainsFunc(q.links, covers) || slices.ContainsFunc(q.crowds, covers)
}

// settle reports whether the link has had all its retests, or else asks for one.
func (q *inquiry) settle(g *graph, l link) bool {
	enough := g.strikes(l) >= g.retestsNeeded(g.state(l))
	for i, e := range g.endsOf(l) {
		if _, possible := g.controlAt(e); possible && g.history(l).vouched[i] == 0 {
			enough = false
		}
	}
	if enough || !g.mayRetest(l) {
		return true
	}
	name := q.sweep.arrow(l)
	q.open = append(q.open, name)
	q.propose("retesting "+name, g.test(l, alone))
	return false
}

func worst(a, b result.LinkState) result.LinkState {
	order := []result.LinkState{result.LinkUntested, result.LinkOK, result.LinkSlow, result.LinkDown, result.LinkCorrupt}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
