package sweep

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"fabt/internal/result"
)

const (
	// calibrations is how many links a sample of the rounds also tries alone.
	calibrations = 3
	// loadSamples is how many tell whether a crowd of slow readings comes from the load.
	loadSamples = 8
	// mostRechecked is how many slow readings for each node are cheap enough to repeat.
	mostRechecked = 16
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
	values := make([]float32, len(slowed))
	for i, l := range slowed {
		values[i] = g.at(l).loaded
	}
	slices.Sort(values)
	if !g.directed() {
		slices.Reverse(values)
	}
	usual, outlying := float64(values[len(values)/4]), float64(values[min(g.nodes/4, len(values)/4)])
	share := usual / cmp.Or(g.norm.median, usual)
	if g.directed() {
		// One thin uplink may own the slow readings, while the rest of the fabric carries much more.
		share = max(share, g.meanShare()*2/3)
		g.sharedAbove, g.width = min(usual/2, outlying), max(int(share*float64(g.nodes)/2), 1)
	} else {
		g.sharedAbove = max(usual*2, outlying)
	}
	if g.directed() && d.next == nil {
		d.remarks = append(d.remarks, fmt.Sprintf("the load of the rounds slowed %s, of which a sample was good alone; one that is slow "+
			"by itself is found only below %s", count(len(slowed), "link"), g.figureOf(g.sharedAbove)))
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

func (g *graph) figureOf(value float64) string {
	return (&result.Matrix{Measure: g.measure}).Figure(value)
}
