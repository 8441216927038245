package machine

import (
	"slices"

	"fabt/internal/result"
)

// addCounters adds what moved in one attempt to its nodes' totals.
func (s *State) addCounters(moved []result.AdapterCounters) {
	for _, m := range moved {
		if s.moved == nil {
			s.moved = map[string][]result.AdapterCounters{}
		}
		s.moved[m.Node] = result.AddCounters(s.moved[m.Node], []result.AdapterCounters{m})
	}
}

// withCounters gives the nodes' adapters their totals.
func (s *State) withCounters(nodes []result.Node) []result.Node {
	for i := range nodes {
		node := &nodes[i]
		node.Adapters = slices.Clone(node.Adapters)
		for _, m := range s.moved[node.Name] {
			if a := result.FindAdapter(node.Adapters, m.Adapter); a != nil {
				a.Counters.Add(m.Counters)
			}
		}
	}
	return nodes
}
