package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fabt/internal/control/scenario"
	"fabt/internal/result"
	"fabt/internal/work"
)

// variant is one of those that every step runs under.
type variant struct {
	work.Variant
	// under has only the fields in which the run varies.
	under result.Under
	// rail and library count from 0, within the provider's rails and the run's libraries.
	rail, library int
	// skip is why nothing can run under it.
	skip string
}

// providers lists the settled providers, or before that the planned ones.
func (s *State) providers() []Provider {
	if s.ready != nil {
		return s.ready.Providers
	}
	return s.Plan.Settings.plannedProviders()
}

// listVariants orders them by provider, rail and library.
func (s *State) listVariants() []variant {
	providers, libraries := s.providers(), s.Plan.Settings.libraries()
	var all []variant
	for _, p := range providers {
		for rail, device := range p.Rails {
			for library, folder := range libraries {
				v := variant{Variant: work.Variant{Provider: p.Name, Device: device, Library: folder}, rail: rail, library: library}
				if len(providers) > 1 {
					v.under.AskedProvider = p.Name
				}
				if len(p.Rails) > 1 {
					v.under.Iface = device
				}
				if len(libraries) > 1 {
					v.under.Library = folder
				}
				if i := slices.IndexFunc(p.Skips, func(skip Skip) bool { return skip.Variant == v.Variant }); i >= 0 {
					v.skip = p.Skips[i].Reason
				}
				all = append(all, v)
			}
		}
	}
	return all
}

func (s *State) variant(st *step) *variant { return &s.variants[st.variant] }

// provider is the step's own, else its variant's.
func (s *State) provider(st *step) string { return cmp.Or(st.Provider, s.variant(st).Provider) }

// variantOn is what one of a step's processes is told.
func (s *State) variantOn(st *step, node string) work.Variant {
	v := s.variant(st)
	told := work.Variant{Provider: s.provider(st), Device: s.Plan.Settings.Ifaces.device(node, v.rail, v.Device), Library: v.Library}
	if told.Device == "" && s.Options.Topology.single() && overIP(told.Provider) {
		told.Device = "lo"
	}
	return told
}

// whySkipped says why a step cannot run under its variant, or is empty.
func (s *State) whySkipped(st *step) string {
	v := s.variant(st)
	if st.Provider != "" && v.under.AskedProvider != "" && v.Provider != meantBy(st.Provider, s.providers()) {
		return fmt.Sprintf("the step is for the provider %s", st.Provider)
	}
	if v.skip != "" || !st.Scenario.IsLoad() {
		return v.skip
	}
	return scenario.Lacks(st.Scenario, s.mostNodes(st), s.railsAtOnce(st))
}

// meantBy finds a step's own provider among the run's, or returns "". A bare name
// stands for its best layering, as it does to libfabric.
func meantBy(name string, providers []Provider) string {
	name = strings.ToLower(name)
	i := slices.IndexFunc(providers, func(p Provider) bool { return strings.ToLower(p.Name) == name })
	if i < 0 {
		i = slices.IndexFunc(providers, func(p Provider) bool { return strings.HasPrefix(strings.ToLower(p.Name), name+";") })
	}
	if i < 0 {
		return ""
	}
	return providers[i].Name
}
