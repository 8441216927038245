package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"fabt/internal/result"
)

// mostShown bounds the adapters beside a suspect of many nodes. fewLosses do not make one stand out.
const mostShown, fewLosses = 8, 5

// member is an adapter that was tested, with the facts that it may differ in.
type member struct {
	node    *result.Node
	adapter *result.Adapter
	// facts is in the order of factNames. One that is unknown is empty.
	facts []string
}

var factNames = []string{"the link is", "the link's rate is", "PCIe is", "the MTU is", "the model is", "the firmware is", "the driver is", "the kernel is", "libfabric is", "the NUMA node is"}

func newMember(node *result.Node, a *result.Adapter) *member {
	mtu, numa := "", ""
	if a.MTU > 0 {
		mtu = strconv.Itoa(a.MTU)
	}
	if a.NUMANode != nil {
		numa = strconv.Itoa(*a.NUMANode)
	}
	return &member{node, a, []string{a.State, a.Rate(), a.PCIe.Link(), mtu, a.Model, a.Firmware, a.Driver, node.Kernel, node.Libfabric, numa}}
}

// explain sets beside each suspect its adapters, and how they differ from their peers.
func explain(doc *result.Document) {
	if len(doc.Suspects) == 0 {
		return
	}
	byNode, byRail := map[string][]*member{}, map[string][]*member{}
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		for j := range node.Adapters {
			if a := &node.Adapters[j]; a.Rail != "" {
				m := newMember(node, a)
				byNode[node.Name], byRail[a.Rail] = append(byNode[node.Name], m), append(byRail[a.Rail], m)
			}
		}
	}
	compared := map[*member]result.SuspectAdapter{} // a node may be in many suspects
	for i := range doc.Suspects {
		s := &doc.Suspects[i]
		s.Adapters = nil
		for _, name := range s.Nodes {
			for _, m := range byNode[name] {
				if s.Device != "" && s.Device != m.adapter.Rail {
					continue
				}
				if _, known := compared[m]; !known {
					compared[m] = m.compare(m.peers(byRail[m.adapter.Rail], byNode[name]))
				}
				s.Adapters = append(s.Adapters, compared[m])
			}
		}
		if len(s.Nodes) > 2 {
			s.Adapters = standingOut(s.Adapters)
		}
	}
}

// peers are the same rail's adapters on the other nodes. On a node alone they are its others of that model.
func (m *member) peers(rail, node []*member) []*member {
	if len(rail) == 1 {
		return slices.DeleteFunc(slices.Clone(node), func(p *member) bool {
			return p == m || p.adapter.Kind != m.adapter.Kind || p.adapter.Model != m.adapter.Model
		})
	}
	return slices.DeleteFunc(slices.Clone(rail), func(p *member) bool { return p == m })
}

func (m *member) compare(peers []*member) result.SuspectAdapter {
	shown := result.SuspectAdapter{Node: m.node.Name, Adapter: *m.adapter}
	if len(peers) == 0 {
		return shown
	}
	facts := m.facts
	if peers[0].node == m.node {
		facts = facts[:len(facts)-1] // one node's adapters are spread over its NUMA nodes by design
	}
	for i, own := range facts {
		counts := map[string]int{}
		for _, p := range peers {
			if p.facts[i] != "" {
				counts[p.facts[i]]++
			}
		}
		usual := own
		for _, value := range slices.Sorted(maps.Keys(counts)) {
			if counts[value] > counts[usual] {
				usual = value
			}
		}
		if own != "" && usual != own {
			shown.Differences = append(shown.Differences, fmt.Sprintf("%s %s, but %s on %d of %d peers", factNames[i], own, usual, counts[usual], len(peers)))
		}
	}
	for name := range m.adapter.Counters.All() {
		rises := make([]float64, len(peers))
		for i, p := range peers {
			rises[i] = float64(p.adapter.Counters.Rise(name))
		}
		if shown.PeerCounters == nil {
			shown.PeerCounters = map[string]int64{}
		}
		shown.PeerCounters[name] = int64(result.Summarize(rises).Median)
	}
	return shown
}

// standingOut keeps, of a group's adapters, those that have the most to tell.
func standingOut(all []result.SuspectAdapter) []result.SuspectAdapter {
	excess := func(a *result.SuspectAdapter) (sum int64) {
		for name, usual := range a.PeerCounters {
			// Every adapter loses a few packets, but none should have errors.
			if rise := a.Adapter.Counters.Rise(name); rise > 2*usual+fewLosses || a.Adapter.Counters.Errors[name] > usual {
				sum += rise - usual
			}
		}
		return sum
	}
	all = slices.DeleteFunc(all, func(a result.SuspectAdapter) bool {
		return len(a.Differences) == 0 && !a.Adapter.PCIe.Degraded() && excess(&a) == 0
	})
	slices.SortStableFunc(all, func(a, b result.SuspectAdapter) int {
		return cmp.Or(cmp.Compare(len(b.Differences), len(a.Differences)), cmp.Compare(excess(&b), excess(&a)))
	})
	return all[:min(len(all), mostShown)]
}
