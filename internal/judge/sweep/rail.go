package sweep

import "fabt/internal/work"

// rail is one device on every node. Rails may differ in speed, so each is judged
// by itself.
type rail struct {
	label string
	tree  *tree
	// tails is nil under the first rules.
	tails, bandwidth, latency *plane
	// loads holds the flows of each set that ran together, by its number less one.
	loads []load
	// phases holds the links that ran side by side in the rounds of a small cluster.
	phases []phase
	fitted fitted
	// lostWith adds up the losses that each node's partners counted in the rounds.
	lostWith []float64
}

func newRail(index int, label string, t *tree, cfg Config, sparse bool) *rail {
	r := &rail{
		label: label, tree: t, lostWith: make([]float64, len(t.leaf)),
		bandwidth: newPlane(index, t, work.Bandwidth, cfg.MinBandwidth),
		latency:   newPlane(index, t, work.RoundTrip, cfg.MaxLatency.Seconds()),
	}
	if cfg.Rules >= Rules {
		r.tails = newPlane(index, t, work.RoundTrip, 0)
		r.tails.tails = true
	}
	for _, p := range r.planes() {
		p.sparse, p.plain = sparse, cfg.Rules < Rules
	}
	return r
}

// planes has the tails first, since loss also makes links slow or fail.
func (r *rail) planes() []*plane {
	if r.tails == nil {
		return []*plane{r.bandwidth, r.latency}
	}
	return []*plane{r.tails, r.bandwidth, r.latency}
}

func (r *rail) begin(t Test) {
	if t.Purpose == together {
		r.beginLoad(t)
		return
	}
	for _, p := range r.planes() {
		if p.directed() != t.Latency {
			p.begin(t)
		}
	}
}

func (r *rail) observe(t Test, o Observation, round int) {
	if t.Purpose == together {
		r.observeLoad(t, o)
		return
	}
	for _, p := range r.planes() {
		if p.directed() != t.Latency {
			p.observe(t, o)
		}
	}
	if t.Purpose == first && !t.Latency && r.bandwidth.nodes <= mostFitted {
		r.notePhase(link{t.Client, t.Server}, round, o.Ended)
	}
}
