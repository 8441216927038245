package sweep

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// Why a crowd of links is blamed on nobody in particular.
const (
	noGoodPartner = "there is no known-good node to compare with, so the fault may be in any of these nodes or between them"
	tooManyLinks  = "so many bad links between nodes that work with others point to a switch or its cables"
)

// mostReason bounds the text kept for each failed link.
const mostReason = 200

func (o Observation) reason() string {
	if o.Cause == "" && o.Detail == "" {
		return "the test gave no measurement"
	}
	why := string(o.Cause)
	if o.Node != "" {
		why += " on " + o.Node
	}
	if detail, _, _ := strings.Cut(o.Detail, "\n"); detail != "" {
		why += ": " + detail
	}
	if runes := []rune(why); len(runes) > mostReason {
		why = string(runes[:mostReason]) + "..."
	}
	return why
}

func (p *plane) figureOf(value float64) string {
	return (&result.Matrix{Measure: p.measure}).Figure(value)
}

// describe says what is wrong with bad links, and names the worst symptom.
func (g *graph) describe(links []link) (string, result.LinkState) {
	var values []float64
	symptom, example := result.LinkUntested, links[0]
	for _, l := range links {
		state := g.reading(l)
		if gradual(state) {
			values = append(values, float64(g.at(l).value))
		}
		if worst(symptom, state) != symptom {
			symptom, example = state, l
		}
	}
	switch symptom {
	case result.LinkCorrupt:
		return "data was corrupted (" + g.history(example).reason + ")", symptom
	case result.LinkDown:
		return "transfers failed (" + g.history(example).reason + ")", symptom
	}
	value, figure := g.norm.middle(values), g.figureOf
	if g.tails {
		return g.describeLoss(links, value), symptom
	}
	if g.norm.limit == g.floor {
		return fmt.Sprintf("%s %s, against the limit of %s", g.measure, figure(value), figure(g.floor)), symptom
	}
	return fmt.Sprintf("%s %s, %.0f%% of the median %s", g.measure, figure(value), 100*value/g.norm.median, figure(g.norm.median)), symptom
}

func (d *diagnosis) portFinding(g *graph, e end, tried []link, symptom result.LinkState) finding {
	f := finding{nodes: []int{e.node}, symptom: symptom}
	for _, side := range g.sides(e.node) {
		if line := g.describeEnd(side, symptom); line != "" {
			f.evidence = append(f.evidence, line)
		}
	}
	var partners []string
	retests := 0
	for _, l := range tried {
		partners, retests = append(partners, d.sweep.nodes[l.from+l.to-e.node]), retests+g.history(l).alone
	}
	line := fmt.Sprintf("the same in %s alone with %s, which work with other nodes", text.Plural(retests, "retest"), strings.Join(partners, ", "))
	if symptom == result.LinkCorrupt {
		line = fmt.Sprintf("retested alone with %s, which work with other nodes", strings.Join(partners, ", "))
	}
	f.evidence = append(append(f.evidence, line), d.rail.partnersLost(e.node)...)
	return f
}

// addAmbiguity owns up where a blamed node cannot be told from its switch.
func (d *diagnosis) addAmbiguity() {
	if d.rail.tails == nil {
		return
	}
	t, alike := d.rail.tree, map[result.LinkState]int{}
	for _, f := range d.ports {
		alike[f.symptom]++
	}
	for i := range d.ports {
		f := &d.ports[i]
		switch leaf := t.leaf[f.nodes[0]]; {
		case leaf.parent != nil && len(leaf.children) == 0 && len(d.neighbours(f.nodes[0])) == 0:
			f.evidence = append(f.evidence, fmt.Sprintf("no good node on %s was swept, so the fault may be in that switch or its uplink", leaf.name))
		case !t.known() && t.root.name == "" && alike[f.symptom] > 1:
			f.evidence = append(f.evidence, fmt.Sprintf("%d nodes are %s, and if they share a switch the fault may be there; --topology would tell",
				alike[f.symptom], symptoms[f.symptom]))
		}
	}
}

// addCorruption keeps a node that is blamed for something else from hiding a
// corrupt link, unless the node at the other end explains that.
func (d *diagnosis) addCorruption() {
	corrupts := make([]bool, len(d.sweep.nodes))
	for _, f := range d.ports {
		corrupts[f.nodes[0]] = f.symptom == result.LinkCorrupt
	}
	for i := range d.ports {
		f := &d.ports[i]
		for _, p := range d.rail.planes() {
			if l, ok := p.corruptLinkOf(f.nodes[0], corrupts); ok && f.symptom != result.LinkCorrupt {
				f.symptom = result.LinkCorrupt
				f.evidence = append(f.evidence, d.sweep.arrow(l)+": data was corrupted ("+p.history(l).reason+")")
			}
		}
	}
}

func (p *plane) corruptLinkOf(node int, except []bool) (link, bool) {
	for other := range p.nodes {
		for _, l := range [...]link{{node, other}, {other, node}} {
			if !except[other] && p.at(l).state == corrupted {
				return l, true
			}
		}
	}
	return link{}, false
}

// describeEnd tells on how many of the end's links the symptom shows.
func (g *graph) describeEnd(e end, symptom result.LinkState) string {
	var bad []link
	tested := 0
	for partner := range g.nodes {
		state := g.state(e.with(partner))
		if state != result.LinkUntested && (state != result.LinkShared || g.tails) {
			tested++
		}
		if state == symptom {
			bad = append(bad, e.with(partner))
		}
	}
	if len(bad) == 0 {
		return ""
	}
	role := "with"
	if e.receives {
		role = "receiving from"
	} else if g.directed() {
		role = "sending to"
	}
	what, _ := g.describe(bad)
	return fmt.Sprintf("%s %d of %s: %s", role, len(bad), text.Plural(tested, "partner"), what)
}

func (s *Sweep) arrow(l link) string { return s.nodes[l.from] + "->" + s.nodes[l.to] }

func (d *diagnosis) linkFinding(g *graph, l link) finding {
	what, symptom := g.describe([]link{l})
	f := finding{nodes: []int{l.from, l.to}, symptom: symptom, oneWay: g.directed(), undecided: true}
	h := g.history(l)
	retests := "the same in " + text.Plural(h.alone, "retest") + " alone"
	switch {
	case symptom == result.LinkCorrupt && h.corruptions == 1:
		retests = "it did not happen again, so the fault may be in either node or between them"
	case g.confirmations(l) < g.retestsNeeded(symptom):
		retests = "the retests ran out before they could tell this from a passing disturbance"
	case h.goodControls[0] == 0 || h.goodControls[1] == 0:
		retests += ", but with too few good partners to rule out either node"
	case symptom == result.LinkCorrupt:
		f.undecided, retests = false, fmt.Sprintf("it happened %d times, while both nodes work with other partners", h.corruptions)
	default:
		f.undecided, retests = false, retests+", while both nodes work with other partners"
	}
	f.evidence = []string{d.sweep.arrow(l) + ": " + what + "; " + retests}
	return f
}

func (d *diagnosis) groupFinding(g *graph, links []link, why string) finding {
	nodes := map[int]bool{}
	for _, l := range links {
		nodes[l.from], nodes[l.to] = true, true
	}
	what, symptom := g.describe(links)
	subject := text.Plural(len(links), "link")
	if len(links) == 1 {
		subject = d.sweep.arrow(links[0])
	}
	return finding{
		nodes: slices.Sorted(maps.Keys(nodes)), symptom: symptom, undecided: true,
		evidence: []string{subject + ": " + what, why},
	}
}
