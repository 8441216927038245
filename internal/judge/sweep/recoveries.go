package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

// seeFlakySteps stands for the reason of a failure that a retry of its step has replaced.
const seeFlakySteps = "see the flaky steps"

// judgeRecoveries blames a switch, an uplink or a node whose tests failed with several partners and then passed.
func (d *diagnosis) judgeRecoveries() {
	if d.rail.tails == nil || d.next != nil {
		return
	}
	reasons := map[link]string{}
	for _, g := range d.graphs {
		for l, h := range g.histories {
			if h.broke && g.reading(l) == result.LinkOK && d.zones.across(l) == result.LinkOK {
				reasons[l.unordered()] = max(reasons[l.unordered()], h.reason)
			}
		}
	}
	maps.DeleteFunc(reasons, func(l link, _ string) bool { return d.out[l.from] || d.out[l.to] })
	for _, sw := range d.rail.tree.groups {
		d.blameFlapping(sw, reasons)
	}
	for len(reasons) > 0 {
		partners, total := make([][]int, len(d.out)), 0
		for l := range reasons {
			if !d.out[l.from] && !d.out[l.to] {
				partners[l.from], partners[l.to], total = append(partners[l.from], l.to), append(partners[l.to], l.from), total+1
			}
		}
		node := 0
		for i := range partners {
			if len(partners[i]) > len(partners[node]) {
				node = i
			}
		}
		// It must stand out from the others, or the failures are the whole fabric's.
		own := partners[node]
		if len(own) < minPartners || len(own)*len(partners) < 2*minPartners*(total-len(own)) {
			return
		}
		slices.Sort(own)
		reason := cmp.Or(reasons[link{node, own[0]}.unordered()], seeFlakySteps)
		d.blamePort(finding{nodes: []int{node}, symptom: result.LinkLossy, evidence: []string{
			fmt.Sprintf("tests with %s failed and later passed (%s)", text.Names(d.sweep.names(own)), reason),
		}})
	}
}

// blameFlapping blames a switch or its uplink if nearly all its nodes had such failures, and the
// other nodes far fewer among themselves. It takes the pairs that this explains out of reasons.
func (d *diagnosis) blameFlapping(sw *group, reasons map[link]string) {
	if len(reasons) == 0 {
		return
	}
	inside := func(l link) int { return oneIf(sw.has(l.from)) + oneIf(sw.has(l.to)) }
	// broken and met count the pairs by how many of their nodes are below the switch.
	var broken, met [3]float64
	partners, reason := make([]int, len(d.out)), ""
	for l, why := range reasons {
		broken[inside(l)]++
		if sw.crossedBy(l) {
			partners[l.from], partners[l.to], reason = partners[l.from]+1, partners[l.to]+1, max(reason, why)
		}
	}
	working, hit := 0, 0
	for _, node := range sw.nodes {
		working, hit = working+oneIf(!d.out[node]), hit+oneIf(partners[node] >= minPartners)
	}
	if hit < 2 || 4*hit < 3*working {
		return
	}
	d.rail.bandwidth.eachLink(func(l link) {
		if l.from < l.to && !d.out[l.from] && !d.out[l.to] {
			met[inside(l)]++
		}
	})
	share := func(nodes int) float64 { return broken[nodes] / max(met[nodes], 1) }
	if share(1) < 2*share(0) {
		return
	}
	f := finding{kind: result.KindUplink, group: sw, nodes: sw.nodes, symptom: result.LinkLossy, evidence: []string{
		fmt.Sprintf("tests of %.0f of %.0f pairs between them and the other nodes failed and later passed (%s)",
			broken[1], met[1], cmp.Or(reason, seeFlakySteps)),
		fmt.Sprintf("so did those of %.0f of %.0f pairs among them", broken[2], met[2]),
	}}
	if share(1) < 2*share(2) {
		f.kind = result.KindSwitch
	}
	f.evidence = append(f.evidence, f.ambiguity(len(d.out))...)
	d.cuts = append(d.cuts, f)
	maps.DeleteFunc(reasons, func(l link, _ string) bool { return inside(l) == 1 || inside(l) == 2 && f.kind == result.KindSwitch })
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
