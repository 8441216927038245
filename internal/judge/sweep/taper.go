package sweep

import (
	"cmp"
	"fmt"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

const (
	// unlikeRatio is how much less an uplink must carry than its like to be a suspect.
	unlikeRatio = 1.4
	// loadsToBlame is how often it is loaded before that. Noise only lowers a total, so the best counts.
	loadsToBlame = 4
)

// load is a set of flows that ran together. A rate is 0 until it is known.
type load struct {
	links []link
	rates map[link]float64
	brief bool
}

func (r *rail) beginLoad(t Test) {
	if t.Set > len(r.loads) {
		r.loads = append(r.loads, load{rates: map[link]float64{}, brief: t.Brief})
	}
	last := &r.loads[len(r.loads)-1]
	last.links = append(last.links, link{t.Client, t.Server})
}

// leads reports whether the test is a step, or the first of a set, which counts as one.
func (r *rail) leads(t Test) bool {
	return t.Set == 0 || t.Set <= len(r.loads) && r.loads[t.Set-1].links[0] == link{t.Client, t.Server}
}

func (r *rail) observeLoad(t Test, o Observation) {
	if t.Set <= len(r.loads) && o.Result != result.Fail && o.Sample.BytesPerSecond > 0 && !o.Bound {
		r.loads[t.Set-1].rates[link{t.Client, t.Server}] = o.Sample.BytesPerSecond
	}
}

// uplink is a group's way to the rest, with what it carried out and in.
type uplink struct {
	*group
	// usable lists the nodes that have nothing against them. flows of them can be busy at once.
	usable   []int
	flows    int
	siblings []*uplink
	ways     [2]carried
}

// carried is the best total of so many loads, of which some may have given none.
type carried struct {
	total        float64
	loads, valid int
}

// judgeTapers loads the uplinks from the leaves up, once every lone reading is settled.
func (d *diagnosis) judgeTapers() {
	r := d.rail
	port := r.bandwidth.norm().median
	if r.tails == nil || port == 0 {
		return
	}
	root, groups := r.tree.root, r.tree.groups
	if !r.tree.known() {
		root = d.inferGroups()
		groups = root.children
	}
	if d.next != nil {
		return
	}
	if len(groups) == 0 && d.sweep.cfg.MaxTaper > 0 {
		d.remarks = append(d.remarks, "the sweep found no shared uplink to hold to --max-taper; give --topology to have each one loaded")
	}
	usable := make([]bool, len(d.out))
	for node := range usable {
		usable[node] = !d.out[node] && d.zones[node].number == 0
	}
	parents := append([]*group{root}, groups...)
	for depth := slices.MaxFunc(parents, func(a, b *group) int { return a.depth - b.depth }).depth; depth >= 0; depth-- {
		var level []*uplink
		for _, parent := range parents {
			if parent.depth == depth {
				level = append(level, r.uplinks(parent, usable)...)
			}
		}
		t := tapers{d, port}
		if t.load(level) {
			return
		}
		t.judge(level, usable)
	}
}

// uplinks describes those of a switch's children.
func (r *rail) uplinks(parent *group, usable []bool) []*uplink {
	var family []*uplink
	total := 0
	for _, child := range parent.children {
		u := &uplink{group: child, usable: slices.DeleteFunc(slices.Clone(child.nodes), func(node int) bool { return !usable[node] })}
		family, total = append(family, u), total+len(u.usable)
	}
	for i, u := range family {
		u.siblings, u.flows = slices.Concat(family[i+1:], family[:i]), min(len(u.usable), total-len(u.usable))
		for _, set := range r.loads {
			if !set.brief {
				u.count(set)
			}
		}
	}
	return slices.DeleteFunc(family, func(u *uplink) bool { return u.flows < 2 })
}

func (u *uplink) count(set load) {
	var flows, valid [2]int
	var totals [2]float64
	for _, l := range set.links {
		if u.has(l.from) == u.has(l.to) {
			continue
		}
		way := 0
		if u.has(l.to) {
			way = 1
		}
		flows[way], totals[way] = flows[way]+1, totals[way]+set.rates[l]
		if set.rates[l] > 0 {
			valid[way]++
		}
	}
	for way := range u.ways {
		c := &u.ways[way]
		if flows[way] == u.flows {
			c.loads++
		}
		if flows[way] == u.flows && valid[way] == u.flows {
			c.valid, c.total = c.valid+1, max(c.total, totals[way])
		}
	}
}

// tapers judges one level of uplinks. port is what one flow gives alone.
type tapers struct {
	*diagnosis
	port float64
}

func (t tapers) of(u *uplink, way int) float64 {
	return float64(u.flows) * t.port / cmp.Or(u.ways[way].total, float64(u.flows)*t.port)
}

// wanted is how many loads one way of an uplink should have had. A second one, with
// another partner if there is any, tells whether it was this uplink that held the first back.
func (t tapers) wanted(u *uplink, way int) int {
	switch {
	case t.complaint(u, way) != "":
		return loadsToBlame
	case u.ways[1-way].valid > 0 && t.of(u, way) > max(leastShownRatio*t.of(u, 1-way), result.NoticeableTaper):
		return 3 // the two ways are mostly alike, so hiccups may have held this one back
	case u.ways[way].valid == 0 || t.of(u, way) > result.NoticeableTaper:
		return 2
	}
	return 1
}

// load proposes to fill the uplinks that need it, as many at once as have nodes free.
func (t tapers) load(level []*uplink) bool {
	var tests []Test
	busy, set := map[*uplink]bool{}, len(t.rail.loads)
	for way := range 2 {
		for _, u := range level {
			if busy[u] || u.ways[way].loads >= t.wanted(u, way) {
				continue
			}
			partners := u.partners(way, busy)
			if partners == nil {
				continue
			}
			set++
			for i, partner := range partners {
				test := Test{Client: u.usable[i], Server: partner, Rail: t.rail.bandwidth.rail, Purpose: together, Set: set}
				if way == 1 {
					test.Client, test.Server = test.Server, test.Client
				}
				tests = append(tests, test)
			}
		}
	}
	if len(tests) > 0 {
		t.propose("loading "+text.Plural(set-len(t.rail.loads), "uplink"), tests...)
	}
	return len(tests) > 0
}

// partners takes a node for each flow from the siblings, beginning with another each time.
// It marks them busy, or returns nil if too few are free.
func (u *uplink) partners(way int, busy map[*uplink]bool) []int {
	var nodes []int
	taken := []*uplink{u}
	for i := 0; i < len(u.siblings) && len(nodes) < u.flows; i++ {
		// Its first load may have been a neighbour's choice, so the turns go by the far side first.
		sibling := u.siblings[(u.ways[way].loads*(len(u.siblings)+1)/2+i)%len(u.siblings)]
		if busy[sibling] {
			return nil
		}
		nodes, taken = append(nodes, sibling.usable...), append(taken, sibling)
	}
	for _, other := range taken {
		busy[other] = true
	}
	return nodes[:u.flows]
}

// complaint says why one way of an uplink is a suspect, or is empty.
func (t tapers) complaint(u *uplink, way int) string {
	taper, most := t.of(u, way), t.sweep.cfg.MaxTaper
	if most > 0 && taper > most*leastShownRatio {
		return fmt.Sprintf("the limit is %.3g:1", most)
	}
	if u.name == "" {
		if taper > unlikeRatio*leastShownRatio && t.standsAlone(u.group) {
			return "the other nodes showed no such limit among themselves; give --topology if it is by design"
		}
		return ""
	}
	var totals, ratios []float64
	for _, like := range u.siblings {
		if like.flows >= 2 && like.ways[way].valid > 0 {
			totals, ratios = append(totals, like.ways[way].total), append(ratios, -t.of(like, way))
		}
	}
	// Uplinks of one kind carry alike, and those of one design have the same taper.
	total, ratio := quantile(totals, 0.5), -quantile(ratios, 0.5)
	if len(totals) < 2 || total < unlikeRatio*u.ways[way].total || taper < unlikeRatio*ratio {
		return ""
	}
	return fmt.Sprintf("its like carry %s, a taper of %.1f:1", t.rail.bandwidth.figureOf(total), ratio)
}

// judge reports each taper, and keeps a blamed uplink's nodes out of the levels above.
func (t tapers) judge(level []*uplink, usable []bool) {
	for i, u := range level {
		way := 0
		if t.of(u, 1) > t.of(u, 0) || u.ways[0].valid == 0 {
			way = 1
		}
		taper, total := t.of(u, way), u.ways[way].total
		if total == 0 || u.name == "" && taper < result.NoticeableTaper {
			continue
		}
		c := result.Contention{
			Group: result.Group{Switch: u.name, Nodes: t.sweep.names(u.nodes)},
			Taper: rounded(taper), Flows: u.flows, Alone: rounded(taper * total), Together: rounded(total),
		}
		if len(t.sweep.rails) > 1 {
			c.Device = t.rail.label
		}
		t.contention = append(t.contention, c)
		complaint := t.complaint(u, way)
		if complaint == "" || u.ways[way].valid < loadsToBlame-1 {
			continue
		}
		// The only two have one way between them, and the second speaks for it.
		if len(u.siblings) == 1 && i+1 < len(level) && level[i+1] == u.siblings[0] && t.complaint(level[i+1], 1-way) != "" {
			continue
		}
		f := finding{kind: result.KindUplink, nodes: u.nodes, symptom: result.LinkSlow, evidence: []string{
			fmt.Sprintf("%d flows %s carry %s together, against %s each alone: a taper of %.1f:1, at best in %s",
				u.flows, []string{"from them", "to them"}[way], t.rail.bandwidth.figureOf(total), t.rail.bandwidth.figureOf(t.port), taper, text.Plural(u.ways[way].valid, "test")),
			complaint,
		}}
		if u.name != "" {
			f.group = u.group
		}
		f.evidence = append(f.evidence, f.ambiguity(len(t.out))...)
		t.cuts = append(t.cuts, f)
		for _, node := range u.nodes {
			usable[node] = false
		}
	}
}
