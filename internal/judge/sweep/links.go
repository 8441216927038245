package sweep

import (
	"slices"

	"fabt/internal/result"
)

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
