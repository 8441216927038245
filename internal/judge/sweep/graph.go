package sweep

import (
	"cmp"
	"slices"

	"fabt/internal/result"
)

const (
	// rechecks is how often a bad reading is repeated side by side with others,
	// which is cheap, before it is repeated alone.
	rechecks = 2
	// minPartners is how many partners it takes to blame a node that works with most.
	minPartners = 3
)

// end is a node as a sender or as a receiver: an adapter can be slow one way
// only. For latency every end is a sender.
type end struct {
	node     int
	receives bool
}

// with is the link between the end and a partner.
func (e end) with(partner int) link {
	if e.receives {
		return link{partner, e.node}
	}
	return link{e.node, partner}
}

// tally counts an end's links that nothing has explained yet. The persistent ones
// stayed bad when rechecked.
type tally struct {
	good, bad, persistent int
	// aside means that the end is absent, blamed or under suspicion, so that its
	// links say nothing about its partners.
	aside bool
}

// graph is a plane's links, judged, from which ends are set aside one by one.
type graph struct {
	*plane
	norm    norm
	tallies [][2]tally
	// Slow readings from the rounds above sharedAbove are put down to their load, if it is set.
	sharedAbove float64
	// width is how many flows the uplinks can carry at full speed, or 0 for any number.
	width int
	// zones tells which links a blamed uplink explains, and distant which are only long.
	zones, distant zones
	// doubted marks the nodes that lose packets so often that a short test without a loss shows nothing.
	doubted []bool
	// acquitted lists the ends that are bad only beyond their own switch.
	acquitted []acquittal
}

// eachLink visits the links between nodes that have met.
func (p *plane) eachLink(visit func(link)) {
	for high, partners := range p.partners {
		for _, low := range partners {
			if int(low) > high {
				break
			}
			visit(link{int(low), high})
			if p.directed() {
				visit(link{high, int(low)})
			}
		}
	}
}

// recount tallies the links afresh, without the given nodes.
func (g *graph) recount(out []bool) {
	g.tallies = make([][2]tally, g.nodes)
	g.eachLink(func(l link) { g.count(l, 1) })
	for node, isOut := range out {
		if isOut {
			g.setNodeAside(node)
		}
	}
}

// reading is what the link showed, whatever the reason.
func (g *graph) reading(l link) result.LinkState {
	c := g.at(l)
	state := g.norm.judge(l, *c)
	switch {
	case !gradual(state):
	case g.distant.across(l) == state:
		return result.LinkOK
	case g.sharedAbove > 0 && !c.retested && !g.norm.worse(float64(c.value), g.sharedAbove):
		return result.LinkShared
	}
	return state
}

// state is the reading, unless a blamed uplink explains that.
func (g *graph) state(l link) result.LinkState {
	state := g.reading(l)
	if state != result.LinkOK && g.zones.explain(l, state) {
		return result.LinkUntested
	}
	if state == result.LinkOK && g.doubted != nil && (g.doubted[l.from] || g.doubted[l.to]) && !g.at(l).retested {
		return result.LinkShared
	}
	return state
}

func (g *graph) tally(e end) *tally {
	if e.receives {
		return &g.tallies[e.node][1]
	}
	return &g.tallies[e.node][0]
}

// opposite is the partner's end of a link with e.
func (g *graph) opposite(e end, partner int) end { return end{partner, g.directed() && !e.receives} }

func (g *graph) sides(node int) []end {
	if g.directed() {
		return []end{{node, false}, {node, true}}
	}
	return []end{{node, false}}
}

func (g *graph) count(l link, step int) {
	state := g.state(l)
	if state == result.LinkUntested || state == result.LinkShared {
		return
	}
	for _, e := range g.endsOf(l) {
		t := g.tally(e)
		if state == result.LinkOK {
			t.good += step
			continue
		}
		t.bad += step
		if g.persistent(l) {
			t.persistent += step
		}
	}
}

func (g *graph) persistent(l link) bool {
	switch g.state(l) {
	case result.LinkCorrupt:
		return true
	case result.LinkDown:
		// Each try costs a timeout, and load seldom explains a failure.
		return g.history(l).retests > 0
	case result.LinkSlow, result.LinkLossy:
		return g.history(l).retests >= rechecks
	}
	return false
}

func (g *graph) setAside(e end) {
	if g.tally(e).aside {
		return
	}
	for partner := range g.nodes {
		if !g.tally(g.opposite(e, partner)).aside {
			g.count(e.with(partner), -1)
		}
	}
	g.tally(e).aside = true
}

// restore takes back an end that could not be judged.
func (g *graph) restore(e end) {
	g.tally(e).aside = false
	for partner := range g.nodes {
		if !g.tally(g.opposite(e, partner)).aside {
			g.count(e.with(partner), 1)
		}
	}
}

func (g *graph) setNodeAside(node int) {
	for _, e := range g.sides(node) {
		g.setAside(e)
	}
}

// healthy reports whether the end is known to be good.
func (g *graph) healthy(e end) bool {
	t := g.tally(e)
	return !t.aside && t.good > 0 && t.good >= t.bad
}

// commonEnd reports whether the end has several bad links whose other ends have few.
func (g *graph) commonEnd(e end) bool {
	if g.tally(e).persistent < minPartners {
		return false
	}
	found := 0
	for partner := range g.nodes {
		if other := g.opposite(e, partner); g.healthy(other) && g.tally(other).persistent < minPartners && g.persistent(e.with(partner)) {
			found++
		}
	}
	return found >= minPartners
}

// suspectEnds sets aside the fewest ends that explain the bad links, worst first,
// and then those that have yet to prove themselves.
func (g *graph) suspectEnds() []end {
	var ends, suspects []end
	for node := range g.nodes {
		ends = append(ends, g.sides(node)...)
	}
	slices.SortStableFunc(ends, func(a, b end) int {
		x, y := g.tally(a), g.tally(b)
		return cmp.Or(cmp.Compare(y.badShare(), x.badShare()), cmp.Compare(y.bad, x.bad))
	})
	take := func(doubtful func(end) bool) {
		for _, e := range ends {
			if !g.tally(e).aside && doubtful(e) {
				g.setAside(e)
				suspects = append(suspects, e)
			}
		}
	}
	take(func(e end) bool { return g.tally(e).bad > g.tally(e).good })
	take(g.commonEnd)
	if g.tails { // an end without readings is the other planes' business
		return suspects
	}
	take(func(e end) bool {
		return g.tally(e).good == 0 || g.excluded(e) && len(g.healthyPartners(e, g.awaited)) > 0
	})
	return suspects
}

func (t *tally) badShare() float64 { return float64(t.bad) / float64(max(t.bad+t.good, 1)) }

// badLinks lists the bad links that no end set aside explains.
func (g *graph) badLinks() []link {
	var links []link
	for from := range g.nodes {
		sender := end{from, false}
		if t := g.tally(sender); t.aside || t.bad == 0 {
			continue
		}
		for to := range g.nodes {
			if l := (link{from, to}); l == g.key(l) && isBad(g.state(l)) && !g.tally(g.opposite(sender, to)).aside {
				links = append(links, l)
			}
		}
	}
	return links
}

// healthyPartners lists the known-good partners whose link with e passes keep,
// those with the fewest bad links first.
func (g *graph) healthyPartners(e end, keep func(link) bool) []int {
	var partners []int
	for partner := range g.nodes {
		if partner != e.node && g.healthy(g.opposite(e, partner)) && g.zones.across(e.with(partner)) == result.LinkOK && keep(e.with(partner)) {
			partners = append(partners, partner)
		}
	}
	slices.SortStableFunc(partners, func(a, b int) int {
		return cmp.Compare(g.tally(g.opposite(e, a)).bad, g.tally(g.opposite(e, b)).bad)
	})
	return partners
}

// controlAt picks a good link that shares the end, if that is healthy.
func (g *graph) controlAt(e end) (link, bool) {
	if !g.healthy(e) {
		return link{}, false
	}
	partners := g.healthyPartners(e, func(l link) bool { return g.state(l) == result.LinkOK })
	if len(partners) == 0 {
		return link{}, false
	}
	return e.with(partners[0]), true
}
