package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

func (m *Machine) surveyRequest(node string) *protocol.SurveyRequest {
	settings := &m.Plan.Settings
	request := &protocol.SurveyRequest{Provider: m.wantedProvider(), Libraries: settings.libraries()}
	if rails := settings.Ifaces.rails(); len(rails) == 1 {
		request.Iface = settings.Ifaces.device(node, 0, rails)
	}
	return request
}

// wantedProvider is the user's, or the one that the run has already used.
func (m *Machine) wantedProvider() string {
	if m.ready != nil {
		return m.ready.Provider
	}
	return m.Plan.Settings.Provider
}

// vetting compares the nodes before the first step. Where they disagree, the
// majority stands and the others are unfit.
type vetting struct {
	fit      []Surveyed
	unfit    map[string]string
	warnings []string
}

// vet settles the provider and the rails, and gives the reason and remedy for
// each node that cannot take part.
func (m *Machine) vet(surveys []Surveyed) (*Ready, map[string]string) {
	libraries := len(m.Plan.Settings.libraries())
	ready := &Ready{Provider: m.wantedProvider(), Rails: m.rails()}
	for _, s := range surveys {
		ready.Nodes = append(ready.Nodes, s.Name)
	}
	v := &vetting{fit: slices.Clone(surveys), unfit: map[string]string{}}
	v.exclude(func(s *Surveyed) string { return unusable(&s.Survey, libraries) })
	if len(v.fit) == 0 {
		return ready, v.unfit
	}
	single := m.Terms.Topology.single()
	if ready.Provider == "" {
		ready.Provider = v.chooseProvider(single)
		v.warnOfSoftware(ready.Provider)
	} else {
		v.agreeOnForm(ready.Provider, libraries)
	}
	v.agreeOnVNI(ready.Provider)
	v.warnOfDifferences()
	if m.ready == nil && m.Plan.Settings.Ifaces.All {
		ready.Rails = v.devices(ready.Provider, single)
	}
	if single && m.Terms.Topology.Launcher != "" {
		v.warn("the run has only one node, so nothing crosses the network")
	}
	ready.Warnings = v.warnings
	return ready, v.unfit
}

func (v *vetting) exclude(problem func(*Surveyed) string) {
	v.fit = slices.DeleteFunc(v.fit, func(s Surveyed) bool {
		if text := problem(&s); text != "" {
			v.unfit[s.Name] = text
		}
		return v.unfit[s.Name] != ""
	})
}

func (v *vetting) warn(format string, args ...any) {
	v.warnings = append(v.warnings, fmt.Sprintf(format, args...))
}

// commonest returns the value that most nodes have; on a tie, the earliest node's.
func (v *vetting) commonest(value func(*Surveyed) string) (common string, unanimous bool) {
	counts := map[string]int{}
	for i := range v.fit {
		counts[value(&v.fit[i])]++
	}
	most := 0
	for i := range v.fit {
		if text := value(&v.fit[i]); counts[text] > most {
			common, most = text, counts[text]
		}
	}
	return common, len(counts) <= 1
}

func unusable(survey *result.Survey, libraries int) string {
	if survey.Problem == "" && len(survey.Probes) != libraries {
		return "it did not probe every library"
	}
	for _, probe := range survey.Probes {
		if len(probe.Offers) == 0 {
			return cmp.Or(probe.Problem, "libfabric offers no usable provider")
		}
	}
	return survey.Problem
}

// offers reports whether each of the node's libraries has the provider.
func (s *Surveyed) offers(provider string) bool {
	return !slices.ContainsFunc(s.Survey.Probes, func(probe result.Probe) bool {
		return !slices.ContainsFunc(probe.Offers, func(o result.Offer) bool { return o.Provider == provider })
	})
}

func (s *Surveyed) providers() []string {
	var names []string
	for _, offer := range s.Survey.Probes[0].Offers {
		if !slices.Contains(names, offer.Provider) {
			names = append(names, offer.Provider)
		}
	}
	return names
}

// chooseProvider takes the best that most nodes have. One node with a dead
// adapter must not drag the others down to tcp.
func (v *vetting) chooseProvider(single bool) string {
	counts, ranks := map[string]int{}, map[string]int{}
	for i := range v.fit {
		names := v.fit[i].providers()
		for rank, name := range names {
			if v.fit[i].offers(name) {
				counts[name]++
			}
			// Counting from the worst keeps a provider's place on nodes that lack better ones.
			ranks[name] = max(ranks[name], len(names)-rank)
		}
	}
	if _, ok := ranks["shm"]; ok && !single {
		ranks["shm"] = 0
	}
	names := slices.SortedFunc(maps.Keys(ranks), func(a, b string) int {
		return cmp.Or(cmp.Compare(ranks[b], ranks[a]), cmp.Compare(a, b))
	})
	chosen := names[max(slices.IndexFunc(names, func(name string) bool { return 2*counts[name] > len(v.fit) }), 0)]
	v.exclude(func(s *Surveyed) string {
		if s.offers(chosen) {
			return ""
		}
		return fmt.Sprintf("it does not offer %s with every library, but %s; see fabtrun doctor, or pick one that all have with --provider",
			chosen, strings.Join(s.providers(), ", "))
	})
	return chosen
}

// agreeOnForm catches a bare name that different versions layer differently.
func (v *vetting) agreeOnForm(provider string, libraries int) {
	for i := range libraries {
		form := func(s *Surveyed) string { return s.Survey.Probes[i].Offers[0].Provider }
		common, _ := v.commonest(form)
		v.exclude(func(s *Surveyed) string {
			if form(s) == common {
				return ""
			}
			return fmt.Sprintf("%q means %s there and %s elsewhere; give --provider the full name, or use one libfabric everywhere",
				provider, form(s), common)
		})
	}
}

// agreeOnVNI compares the first Slingshot VNI, the only one that cxi uses.
func (v *vetting) agreeOnVNI(provider string) {
	vni := func(s *Surveyed) string {
		first, _, _ := strings.Cut(s.Survey.Env["SLINGSHOT_VNIS"], ",")
		return cmp.Or(first, "unset")
	}
	common, _ := v.commonest(vni)
	var problems []string
	v.exclude(func(s *Surveyed) string {
		if vni(s) == common {
			return ""
		}
		problem := fmt.Sprintf("its first VNI in SLINGSHOT_VNIS is %s and the others' %s, so cxi cannot connect them; "+
			"start all nodes in one srun or mpiexec, as --launcher does", vni(s), common)
		if provider == "cxi" {
			return problem
		}
		problems = append(problems, s.Name+": "+problem)
		return ""
	})
	if len(problems) > 0 {
		v.warn("%s", someOf(problems))
	}
}

func (v *vetting) warnOfSoftware(provider string) {
	for _, s := range v.fit {
		probe := &s.Survey.Probes[0]
		software := func(o result.Offer) bool { return o.Provider == provider && o.Software }
		if len(probe.RDMADevices) > 0 && slices.ContainsFunc(probe.Offers, software) {
			v.warn("%s is a software provider, although %s has the RDMA device %s; fabtrun doctor says why that is not used",
				provider, s.Name, probe.RDMADevices[0])
			return
		}
	}
}

func (v *vetting) warnOfDifferences() {
	v.warnOfDifference("libfabric", "load one version everywhere, or name it with --libfabric",
		func(s *Surveyed) string { return s.Survey.Probes[0].Libfabric })
	names := map[string]bool{}
	for _, s := range v.fit {
		for name := range s.Survey.Env {
			if strings.HasPrefix(name, "FI_") {
				names[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		v.warnOfDifference(name, "set it alike unless that is meant",
			func(s *Surveyed) string { return cmp.Or(s.Survey.Env[name], "unset") })
	}
}

func (v *vetting) warnOfDifference(what, remedy string, value func(*Surveyed) string) {
	common, unanimous := v.commonest(value)
	if unanimous {
		return
	}
	var odd []string
	for i := range v.fit {
		if s := &v.fit[i]; value(s) != common {
			odd = append(odd, value(s)+" on "+s.Name)
		}
	}
	v.warn("%s is %s, but %s elsewhere; %s", what, someOf(odd), common, remedy)
}

// devices lists the provider's devices on any node, so that a node which lacks
// one fails on it instead of being spared.
func (v *vetting) devices(provider string, single bool) []string {
	found := map[string]bool{}
	for _, s := range v.fit {
		offers := s.Survey.Probes[0].Offers
		form := provider
		if !s.offers(provider) {
			form = offers[0].Provider
		}
		for _, offer := range offers {
			if offer.Provider == form {
				found[offer.Device] = true
			}
		}
	}
	if !single && len(found) > 1 {
		delete(found, "lo")
	}
	if len(found) == 0 {
		return []string{""}
	}
	return slices.Sorted(maps.Keys(found))
}
