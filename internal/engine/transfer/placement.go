package transfer

import (
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
)

type placement struct{ lifecycle.Placement }

func (p *placement) bind() error { return p.Bind() }

func currentNode() int { return lifecycle.CurrentNode() }

// describeWorkers says how busy the workers that have gone were, and where.
func (p *process) describeWorkers(stats *result.Stats) {
	var nodes []int
	for _, w := range p.workers {
		if w.sessions && w.exited {
			stats.Busy, nodes = max(stats.Busy, w.gauge.share), append(nodes, w.node)
		}
	}
	stats.Placement = p.placement.Describe(nodes)
}
