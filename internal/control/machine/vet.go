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
	request := &protocol.SurveyRequest{Providers: m.askedProviders(), Libraries: settings.libraries()}
	if rails := settings.Ifaces.rails(); len(rails) == 1 {
		request.Iface = settings.Ifaces.device(node, 0, rails[0])
	} else if !settings.ChecksHealth() { // to which a missing device is a result
		for rail, label := range rails {
			request.Devices = append(request.Devices, settings.Ifaces.device(node, rail, label))
		}
	}
	return request
}

// askedProviders lists what each node is probed for: the user's providers, or
// those that the run has already used. "" asks for all that the node has.
func (m *Machine) askedProviders() []string {
	if m.Plan.Settings.AllProviders {
		return []string{""}
	}
	var names []string
	for _, p := range m.providers() {
		names = append(names, p.Name)
	}
	return names
}

// candidate is a node, with each library's probe for the provider in question.
type candidate struct {
	Surveyed
	probes []result.Probe
}

// vetting compares the nodes before the first step. Where they disagree, the
// majority stands and the others are unfit.
type vetting struct {
	single    bool
	libraries []string
	fit       []candidate
	unfit     map[string]string
	warnings  []string
}

// vet settles the providers and their rails, and gives the reason and remedy for
// each node that cannot take part.
func (m *Machine) vet(surveys []Surveyed) (*Ready, *vetting) {
	settings, asked := &m.Plan.Settings, m.askedProviders()
	v := &vetting{single: m.Options.Topology.single(), libraries: settings.libraries(), unfit: map[string]string{}}
	ready := &Ready{}
	for _, s := range surveys {
		ready.Nodes, v.fit = append(ready.Nodes, s.Name), append(v.fit, candidate{Surveyed: s})
	}
	v.exclude(func(c *candidate) string { return unusable(&c.Survey, len(asked)*len(v.libraries)) })
	for i, name := range asked {
		if len(v.fit) == 0 {
			return ready, v
		}
		for j := range v.fit {
			c := &v.fit[j]
			c.probes = c.Survey.Probes[i*len(v.libraries):][:len(v.libraries)]
		}
		v.settle(ready, name, settings)
	}
	if m.ready != nil {
		ready.Providers, ready.Unusable = m.ready.Providers, m.ready.Unusable
	}
	v.agreeOnVNI(slices.ContainsFunc(ready.Providers, func(p Provider) bool { return p.Name == "cxi" }))
	v.warnOfDifferences()
	v.warnOfSharedHosts()
	if v.single && m.Options.Topology.Launcher != "" {
		v.warn("the run has only one node, so nothing crosses the network")
	}
	ready.Warnings = v.warnings
	return ready, v
}

// settle adds the providers that one asked name stands for.
func (v *vetting) settle(ready *Ready, asked string, settings *Settings) {
	names := []string{asked}
	switch {
	case settings.AllProviders:
		names = v.rankProviders()
		ready.Unusable = v.refusals(names)
	case asked == "":
		names[0] = v.chooseProvider()
		v.warnOfSoftware(names[0])
	default:
		v.agreeOnForm(asked)
	}
	for _, name := range names {
		p := Provider{Name: name, Rails: settings.Ifaces.rails()}
		if settings.Ifaces.All {
			p.Rails = v.devices(name, asked != "")
		}
		switch {
		case settings.Ifaces.All && settings.ChecksHealth():
			p.Rails = v.healthRails(&p, asked == "" && !settings.AllProviders && v.offer(name, false).Software)
		case p.Rails[0] == "" && slices.ContainsFunc(settings.Steps, spansRails):
			p.Adapters = v.onAdapters(v.devices(name, asked != ""))
		}
		if settings.AllProviders {
			p.Skips = v.skips(&p, &settings.Ifaces)
		}
		offer := v.offer(name, asked != "")
		p.Hardware = offer.Provider != "" && !offer.Software
		v.warnOfShortcut(&p, offer)
		if settings.Sweep != nil {
			v.warnOfOtherAdapters(&p, offer)
		}
		ready.Providers = append(ready.Providers, p)
	}
}

func unusable(survey *result.Survey, probes int) string {
	if survey.Problem == "" && len(survey.Probes) != probes {
		return "it did not probe every provider and library"
	}
	for _, probe := range survey.Probes {
		if len(probe.Offers) == 0 {
			return cmp.Or(probe.Problem, "libfabric offers no usable provider")
		}
	}
	return survey.Problem
}

func (v *vetting) exclude(problem func(*candidate) string) {
	v.fit = slices.DeleteFunc(v.fit, func(s candidate) bool {
		if text := problem(&s); text != "" {
			v.unfit[s.Name] = text
		}
		return v.unfit[s.Name] != ""
	})
}

func (v *vetting) warn(format string, args ...any) {
	v.warnings = result.Union(v.warnings, []string{fmt.Sprintf(format, args...)})
}

// commonest returns the value that most nodes have; on a tie, the earliest node's.
func (v *vetting) commonest(value func(*candidate) string) (common string, unanimous bool) {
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

// agreeOnVNI compares the first Slingshot VNI, the only one that cxi uses.
func (v *vetting) agreeOnVNI(usesCXI bool) {
	vni := func(s *candidate) string {
		first, _, _ := strings.Cut(s.Survey.Env["SLINGSHOT_VNIS"], ",")
		return cmp.Or(first, "unset")
	}
	common, _ := v.commonest(vni)
	var problems []string
	v.exclude(func(s *candidate) string {
		if vni(s) == common {
			return ""
		}
		problem := fmt.Sprintf("its first VNI in SLINGSHOT_VNIS is %s and the others' %s, so cxi cannot connect them; "+
			"start all nodes in one srun or mpiexec, as --launcher does", vni(s), common)
		if usesCXI {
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
		func(s *candidate) string { return s.Survey.Probes[0].Libfabric })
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
			func(s *candidate) string { return cmp.Or(s.Survey.Env[name], "unset") })
	}
}

func (v *vetting) warnOfDifference(what, remedy string, value func(*candidate) string) {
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
	if result.IsSecret(what, common) || slices.ContainsFunc(v.fit, func(c candidate) bool { return result.IsSecret(what, value(&c)) }) {
		v.warn("%s is not the same on every node; %s", what, remedy)
		return
	}
	v.warn("%s is %s, but %s elsewhere; %s", what, someOf(odd), common, remedy)
}
