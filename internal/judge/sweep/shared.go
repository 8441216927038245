package sweep

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"fabt/internal/result"
	"fabt/internal/text"
)

const (
	// calibrations is how many links a sample of the rounds also tries alone.
	calibrations = 3
	// loadSamples is how many tell whether a crowd of slow readings comes from the load.
	loadSamples = 8
	// mostRechecked is how many slow readings for each node are cheap enough to repeat.
	mostRechecked = 16
	// headroom keeps the probes below what the fabric carries, since they are never spread evenly.
	headroom = 0.8
)

// weighLoad deals with a tapered fabric, where the rounds slow more links than could be
// retested. If a few are good alone, the rest are no evidence either way, and probes
// must clear the nodes and uplinks instead.
func (d *diagnosis) weighLoad(g *graph) {
	if g.plain {
		return
	}
	if g.sparse && g.directed() && len(g.samples) < calibrations && g.nodes > 3 {
		d.calibrate(g)
	}
	slowed, read := d.slowedInRounds(g)
	affordable := mostRechecked * g.nodes
	if g.sparse {
		affordable = max(read/8, 24)
	}
	if len(slowed) <= affordable {
		return
	}
	tried, recovered := 0, 0
	for _, l := range g.samples {
		if g.slowedInRounds(l) {
			tried++
			if g.state(l) == result.LinkOK {
				recovered++
			}
		}
	}
	if tried < loadSamples && len(g.samples) < 3*loadSamples {
		random := rand.New(rand.NewPCG(uint64(len(g.samples)), 0))
		l := slowed[random.IntN(len(slowed))]
		d.propose("trying "+d.sweep.arrow(l)+" alone", g.test(l, sample))
	} else if len(slowed)*recovered <= affordable*tried {
		return
	}
	d.excuse(g, slowed)
}

// calibrate repeats one of the best links alone, since every one may have shared an uplink.
func (d *diagnosis) calibrate(g *graph) {
	var best *link
	g.eachLink(func(l link) {
		c := g.at(l)
		fresh := c.state == measured && c.tries == 1 && !d.out[l.from] && !d.out[l.to]
		if fresh && (best == nil || c.value > g.at(*best).value) {
			best = &l
		}
	})
	if best != nil {
		d.propose("trying "+d.sweep.arrow(*best)+" alone", g.test(*best, sample))
	}
}

func (g *graph) slowedInRounds(l link) bool {
	c := g.at(l)
	return c.loaded > 0 && gradual(g.norm.judge(l, cell{state: measured, value: c.loaded}))
}

// slowedInRounds lists the links that were, and counts all that were read then.
func (d *diagnosis) slowedInRounds(g *graph) (slowed []link, read int) {
	g.eachLink(func(l link) {
		if g.at(l).loaded > 0 && !d.out[l.from] && !d.out[l.to] {
			read++
			if g.slowedInRounds(l) {
				slowed = append(slowed, l)
			}
		}
	})
	return slowed, read
}

// excuse leaves only the few links that stand out from the crowd to be retested.
func (d *diagnosis) excuse(g *graph, slowed []link) {
	values := make([]float64, len(slowed))
	for i, l := range slowed {
		values[i] = float64(g.at(l).loaded)
	}
	worseQuarter := 0.75
	if g.directed() {
		worseQuarter = 0.25
	}
	usual := quantile(thinned(slices.Clone(values)), worseQuarter)
	values = slices.DeleteFunc(values, func(value float64) bool { return !g.norm.worse(value, usual) })
	slices.Sort(values)
	if !g.directed() {
		slices.Reverse(values)
	}
	outlying := append(values, usual)[min(g.nodes/4, len(values))]
	share := usual / cmp.Or(g.norm.median, usual)
	if g.directed() {
		// One thin uplink may own the slow readings, while the rest of the fabric carries much more.
		share = max(share, g.meanShare()*2/3)
		g.sharedAbove, g.width = min(usual/2, outlying), max(int(headroom*share*float64(g.nodes)/2), 1)
	} else {
		g.sharedAbove = max(usual*2, outlying)
	}
	if g.directed() && d.next == nil {
		d.remarks = append(d.remarks, fmt.Sprintf("the load of the rounds slowed %s, of which a sample was good alone; one that is slow "+
			"by itself is found only below %s", text.Plural(len(slowed), "link"), g.figureOf(g.sharedAbove)))
	}
}

// meanShare is the part of the full speed that a link got in the rounds.
func (g *graph) meanShare() float64 {
	var sum, links float64
	g.eachLink(func(l link) {
		if loaded := g.at(l).loaded; loaded > 0 {
			sum, links = sum+float64(loaded), links+1
		}
	})
	return sum / cmp.Or(links*g.norm.median, 1)
}

// lightLoad is how many flows seldom meet in any uplink, or 0 for any number.
func (g *graph) lightLoad() int { return (g.width + 1) / 2 }

// overloaded reports whether the end may be in doubt only because the probes filled an uplink.
func (g *graph) overloaded(e end) bool {
	return g.width > 0 && !slices.ContainsFunc(g.partners[e.node], func(partner int32) bool {
		l := e.with(int(partner))
		return isBad(g.state(l)) && (!gradual(g.state(l)) || g.persistent(l) || g.history(l).alone > 0)
	})
}

// screen rechecks such ends side by side, since trying dozens alone would take as many turns.
func (d *diagnosis) screen(g *graph, ends []end) {
	var tests []Test
	busy := make([]bool, g.nodes)
	for _, e := range ends {
		if d.next != nil || len(tests) == g.lightLoad() || d.out[e.node] || busy[e.node] || !g.overloaded(e) {
			continue
		}
		for _, wanted := range []result.LinkState{result.LinkSlow, result.LinkShared} {
			at := slices.IndexFunc(g.partners[e.node], func(partner int32) bool {
				l := e.with(int(partner))
				return !busy[partner] && !d.out[partner] && g.state(l) == wanted && g.mayRetest(l)
			})
			if at >= 0 && !busy[e.node] {
				partner := int(g.partners[e.node][at])
				tests, busy[e.node], busy[partner] = append(tests, g.test(e.with(partner), again)), true, true
			}
		}
	}
	if len(tests) > minPartners {
		d.propose("rechecking "+text.Plural(len(tests), "node"), tests...)
	}
}
