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

func (d *diagnosis) judgeEnds(g *graph, suspects []end) {
	var unjudged []end
	for i, e := range suspects {
		if g.overloaded(e) {
			d.screen(g, suspects[i:])
		}
		if !d.enough() && !d.out[e.node] && !d.judgeEnd(g, e) {
			unjudged = append(unjudged, e)
		}
	}
	for _, e := range unjudged {
		g.restore(e)
	}
}

// judgeEnd blames the end, or asks for a test of it. It reports false when it can
// do neither, for want of good partners.
func (d *diagnosis) judgeEnd(g *graph, e end) bool {
	links := g.retestLinks(e)
	if len(links) == 0 {
		return false
	}
	symptom := result.LinkUntested
	for _, l := range links {
		symptom = worst(symptom, g.state(l))
	}
	// One link may be bad by itself, so the others must make the case without it.
	others := max(len(links)-1, 1)
	lacking := func(l link) int { return (g.retestsNeeded(g.state(l))+others-1)/others - g.confirmations(l) }
	weakest := slices.MaxFunc(links, func(a, b link) int { return cmp.Compare(lacking(a), lacking(b)) })
	switch {
	case len(links) == 1 && isBad(symptom):
		return false
	case lacking(weakest) <= 0:
		d.convict(g, e, links, symptom)
		return true
	case !g.mayRetest(weakest):
		return false
	}
	if isBad(symptom) {
		d.open = append(d.open, d.sweep.nodes[e.node])
	}
	if g.passedRetest(e) {
		// The trouble may be over, and rechecks will tell that sooner.
		d.recheck(g, g.linksWith(e, g.healthyPartners(e, func(l link) bool { return isBad(g.state(l)) })))
	}
	d.propose("retesting "+d.sweep.nodes[e.node], g.test(weakest, alone))
	return true
}

// convict blames an end whose retests were bad, unless it is good on its own switch.
func (d *diagnosis) convict(g *graph, e end, tried []link, symptom result.LinkState) {
	works, due := d.worksAtHome(g, e, tried, symptom)
	name := d.sweep.nodes[e.node]
	switch {
	case due != nil:
		d.open = append(d.open, name)
		d.propose("retesting "+name+" on its own switch", g.test(*due, alone))
	case works:
		g.acquitted = append(g.acquitted, acquittal{e, tried, symptom})
	default:
		d.blamePort(d.portFinding(g, e, tried, symptom))
	}
}

// retestLinks picks the links with good partners on which to try the end.
func (g *graph) retestLinks(e end) []link {
	var bad, unknown []link
	for _, l := range g.linksWith(e, g.healthyPartners(e, func(l link) bool { return g.state(l) != result.LinkOK })) {
		switch state := g.state(l); {
		case isBad(state):
			bad = append(bad, l)
		case g.awaited(l) || state == result.LinkShared && !g.tails:
			unknown = append(unknown, l)
		}
	}
	// Stay with the links already tried.
	slices.SortStableFunc(bad, func(a, b link) int {
		return cmp.Or(cmp.Compare(g.history(b).alone, g.history(a).alone), cmp.Compare(g.at(b).state, g.at(a).state))
	})
	return append(bad, unknown...)[:min(len(bad)+len(unknown), minPartners)]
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

// judgeLinks deals with the bad links that no node explains.
func (d *diagnosis) judgeLinks(g *graph) {
	var withGoodEnd, noGoodEnd []link
	for _, l := range g.badLinks() {
		switch ends := g.endsOf(l); {
		case !g.directed() && d.namesPair(l) && g.state(l) != result.LinkCorrupt:
		case g.directed() && d.namesLossy(l) && g.state(l) != result.LinkCorrupt:
		case g.healthy(ends[0]) || g.healthy(ends[1]):
			withGoodEnd = append(withGoodEnd, l)
		default:
			noGoodEnd = append(noGoodEnd, l)
		}
	}
	if !d.awaitsRecheck(g, withGoodEnd) {
		d.judgeEach(g, withGoodEnd)
	}
	if len(noGoodEnd) > d.sweep.stageLimit() || !d.awaitsRecheck(g, noGoodEnd) {
		d.judgeTogether(g, noGoodEnd)
	}
}

func (d *diagnosis) awaitsRecheck(g *graph, links []link) bool {
	if !d.recheck(g, links) {
		return false
	}
	for _, l := range links {
		d.open = append(d.open, d.sweep.arrow(l))
	}
	return true
}

// judgeTogether has no good node to compare with, so a few links speak for them all.
func (d *diagnosis) judgeTogether(g *graph, links []link) {
	samples := min(len(links), minPartners)
	settled := samples > 0
	for i := range samples {
		settled = d.settle(g, links[i*len(links)/samples]) && settled
	}
	switch {
	case !settled:
	case g.momentary(links):
		d.giveUp(links...)
	default:
		d.groups = append(d.groups, d.groupFinding(g, links, noGoodPartner))
	}
}

// momentary reports whether links without a good node among them are bad only because the
// nodes are busy. Latency shows that first, so it takes the user's limit to hold it against them.
func (g *graph) momentary(links []link) bool {
	if g.plain || slices.ContainsFunc(links, func(l link) bool { return !gradual(g.state(l)) }) {
		return false
	}
	return slices.ContainsFunc(links, g.spoiled) || !g.directed() && !g.tails && g.norm.limit != g.floor
}

func (d *diagnosis) giveUp(links ...link) {
	for _, l := range links {
		d.unsure = append(d.unsure, d.sweep.arrow(l))
	}
}

func (d *diagnosis) judgeEach(g *graph, links []link) {
	named, rest := links[:min(len(links), mostLinks)], links[min(len(links), mostLinks):]
	settled := len(rest) > 0
	for _, l := range named {
		switch {
		case !d.settle(g, l):
			settled = false
		case g.spoiled(l) && g.confirmations(l) < g.retestsNeeded(g.state(l)):
			d.giveUp(l)
		default:
			f := d.linkFinding(g, l)
			if f.undecided && g.momentary([]link{l}) {
				d.giveUp(l)
				continue
			}
			d.links = append(d.links, f)
		}
	}
	if settled && len(d.links) == 0 {
		d.giveUp(rest...)
	} else if settled {
		d.groups = append(d.groups, d.groupFinding(g, rest, tooManyLinks))
	}
}

// namesPair reports whether a finding already covers both nodes.
func (d *diagnosis) namesPair(l link) bool {
	covers := func(f finding) bool { return slices.Contains(f.nodes, l.from) && slices.Contains(f.nodes, l.to) }
	return slices.ContainsFunc(d.links, covers) || slices.ContainsFunc(d.groups, covers)
}

// namesLossy reports whether a finding of loss covers the link, which makes it slow or fail as well.
func (d *diagnosis) namesLossy(l link) bool {
	return slices.ContainsFunc(slices.Concat(d.links, d.groups), func(f finding) bool {
		return f.symptom == result.LinkLossy && slices.Contains(f.nodes, l.from) && slices.Contains(f.nodes, l.to)
	})
}

// settle reports whether the link has had all its retests, or else asks for one.
func (d *diagnosis) settle(g *graph, l link) bool {
	enough := g.confirmations(l) >= g.retestsNeeded(g.state(l))
	for i, e := range g.endsOf(l) {
		if _, possible := g.controlAt(e); possible && g.history(l).goodControls[i] == 0 {
			enough = false
		}
	}
	if enough || !g.mayRetest(l) {
		return true
	}
	name := d.sweep.arrow(l)
	d.open = append(d.open, name)
	d.propose("retesting "+name, g.test(l, alone))
	return false
}

func worst(a, b result.LinkState) result.LinkState {
	order := []result.LinkState{result.LinkUntested, result.LinkOK, result.LinkSlow, result.LinkLossy, result.LinkDown, result.LinkCorrupt}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
