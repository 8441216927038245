package machine

import (
	"slices"

	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// ChecksHealth reports whether the run has a health check.
func (s *Settings) ChecksHealth() bool { return suite.ChecksHealth(s.Steps) }

// healthRails is every adapter of the first node. libfabric offers none that is dead, so the
// kernel's list is asked too: a node must not pass on its other adapters, or on tcp in their place.
func (v *vetting) healthRails(p *Provider, fellBack bool) []string {
	if len(v.fit) == 0 {
		return p.Rails
	}
	node, rails := &v.fit[0], v.onAdapters(p.Rails)
	kinds := map[string]bool{result.AdapterNet: overIP(p.Name)}
	for _, device := range rails {
		kinds[result.FindAdapter(node.Survey.Adapters, device).Kind] = true
	}
	for i := range node.Survey.Adapters {
		switch a := &node.Survey.Adapters[i]; {
		case !physical(a) || slices.ContainsFunc(rails, a.Is):
		case kinds[a.Kind] && a.Down(), fellBack && a.Kind != result.AdapterNet:
			rails = append(rails, a.Name)
		case kinds[a.Kind]:
			v.warn("%s does not offer %s of %s, so that is not tested", p.Name, a.Name, node.Name)
		}
	}
	if len(rails) == 0 {
		return p.Rails
	}
	slices.Sort(rails)
	return rails
}

// FailsHealth reports whether the run could not start for the very reason that a
// health check looks for: the programs ran on its one node, and found no fabric.
// A mistyped provider is no such reason, and would drain every node.
func (m *Machine) FailsHealth() bool {
	if m.err == nil || !m.Plan.Settings.ChecksHealth() || !m.Options.Topology.single() {
		return false
	}
	return slices.ContainsFunc(m.Surveys(), func(s Surveyed) bool {
		return s.Survey.Problem == "" && slices.ContainsFunc(s.Survey.Probes, func(p result.Probe) bool { return len(p.Offers) == 0 && !p.UnknownProvider })
	})
}
