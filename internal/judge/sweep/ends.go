package sweep

import (
	"cmp"
	"slices"

	"fabt/internal/result"
)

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
