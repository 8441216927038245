package machine

import (
	"cmp"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// allRails is the iface of a step that uses every rail at once.
const allRails = "all"

// physical leaves out the bridges and tunnels that containers and VPNs bring.
func physical(a *result.Adapter) bool {
	return a != nil && !slices.Contains([]string{"bridge", "tun", "wireguard"}, a.Driver)
}

// onAdapters keeps one of the devices for each of the first node's adapters.
func (v *vetting) onAdapters(devices []string) []string {
	if len(v.fit) == 0 {
		return nil
	}
	var kept []string
	seen := map[*result.Adapter]bool{}
	for _, device := range devices {
		if a := result.FindAdapter(v.fit[0].Survey.Adapters, device); physical(a) && !seen[a] {
			seen[a], kept = true, append(kept, device)
		}
	}
	return kept
}

// railsAtOnce labels the rails of a step that spans them: the run's own if the user chose any, else every adapter.
func (s *State) railsAtOnce(st *step) []string {
	providers := s.providers()
	p := &providers[max(slices.IndexFunc(providers, func(p Provider) bool { return p.Name == s.variant(st).Provider }), 0)]
	if p.Rails[0] == "" {
		return p.Adapters
	}
	return p.Rails
}

// variantOf is what the process of one role is told.
func (s *State) variantOf(st *step, role *work.Role) work.Variant {
	told := s.variantOn(st, role.Node)
	if role.Rail != "" {
		told.Device = s.Plan.Settings.Ifaces.device(role.Node, slices.Index(s.railsAtOnce(st), role.Rail), role.Rail)
	}
	return told
}

// under is the step's variant as the document tells it.
func (s *State) under(st *step) result.Under {
	under := s.variant(st).under
	if spansRails(*st.Step) && under.Iface != "" {
		under.Iface = allRails
	}
	return under
}

func spansRails(step suite.Step) bool { return step.Scenario == work.AllAdaptersScenario }

// deviceOf is the device that the step's processes used. A health check also
// names one that they could not open, since that is its finding.
func (s *State) deviceOf(st *step, used string) string {
	switch {
	case spansRails(*st.Step) && used != "":
		return strings.Join(s.railsAtOnce(st), ",")
	case st.Scenario == work.HealthScenario:
		return cmp.Or(used, s.variant(st).Device)
	}
	return used
}

// mostNodes is how many a step takes if all are fit.
func (s *State) mostNodes(st *step) int {
	nodes := len(slices.DeleteFunc(slices.Clone(s.ready.Nodes), func(name string) bool { return !st.admits(name) }))
	return min(nodes, 1+cmp.Or(st.Clients, nodes))
}

// markRails says of each node's adapters which rail they were tested as.
func (s *State) markRails(doc *result.Document) {
	if s.ready == nil {
		return
	}
	var chosen []string // by the provider, where it was left the choice
	for i := range doc.Steps {
		if device := doc.Steps[i].Device; device != "" && !slices.Contains(chosen, device) {
			chosen = append(chosen, device)
		}
	}
	for i := range doc.Nodes {
		node := &doc.Nodes[i]
		for _, p := range s.ready.Providers {
			for rail, label := range p.Rails {
				devices := []string{s.Plan.Settings.Ifaces.device(node.Name, rail, label)}
				if devices[0] == "" {
					devices = slices.Concat(chosen, p.Adapters)
				}
				for _, device := range devices {
					if a := carrier(node.Adapters, device, p.Name); a != nil {
						a.Rail = cmp.Or(label, device)
					}
				}
			}
		}
	}
}

// carrier finds the adapter behind a device. To a hardware provider an interface stands for its RDMA device.
func carrier(adapters []result.Adapter, device, provider string) *result.Adapter {
	at := slices.IndexFunc(adapters, func(a result.Adapter) bool { return a.Interface == device })
	if at >= 0 && !overIP(provider) {
		return &adapters[at]
	}
	return result.FindAdapter(adapters, device)
}
