package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

const (
	unlimited = -1
	// Below this, a hardware provider cannot even pin its own queues.
	leastLockedMemory = 1 << 20
	// One session over a socket provider takes a few dozen descriptors.
	leastDescriptors = 64
	ampleDescriptors = 4096
)

// examine finds what is wrong with one node on its own.
func examine(s *result.Survey) []Finding {
	if s.Problem != "" || len(s.Probes) == 0 {
		return []Finding{{
			Severity: Problem,
			Text:     cmp.Or(s.Problem, "no library was probed"),
			Remedy: "Check that the node can be reached, that fabtrun, fabtget and fabtput are in one folder there, " +
				"and that `fabtget --version` runs on it.",
		}}
	}
	var findings []Finding
	for _, probe := range s.Probes {
		findings = append(findings, providers(probe, s.Env)...)
		findings = append(findings, unopened(probe)...)
	}
	return slices.Concat(findings, lockedMemory(s), descriptors(s), slingshot(s), cacheSetting(s))
}

func providers(probe result.Probe, env map[string]string) []Finding {
	if len(probe.Offers) == 0 {
		return []Finding{{
			Severity: Problem,
			Text:     cmp.Or(probe.Problem, "no provider can run a transfer"),
			Remedy:   remedyForNoOffer(probe, env),
		}}
	}
	best := probe.Offers[0]
	if !best.Software || len(probe.RDMADevices) == 0 {
		return nil
	}
	remedy := "Use a libfabric built with the device's provider (--libfabric), check that its link is up, " +
		"and that --provider, --iface and FI_PROVIDER do not exclude it."
	if i := slices.IndexFunc(probe.Offers, func(o result.Offer) bool { return !o.Software }); i >= 0 {
		remedy = fmt.Sprintf("Pass --provider '%s'.", probe.Offers[i].Provider)
	}
	return []Finding{{
		Severity: Advice,
		Text: fmt.Sprintf("a run would take the software provider %s, although there is RDMA hardware (%s)",
			best.Provider, strings.Join(probe.RDMADevices, ", ")),
		Remedy: remedy,
	}}
}

// unopened reports each provider that is offered but fails, unless the probe's problem has.
func unopened(probe result.Probe) (findings []Finding) {
	for _, refusal := range probe.Refusals {
		if refusal.Failed && !strings.HasPrefix(probe.Problem, refusal.Failure()) {
			findings = append(findings, Finding{Severity: Problem, Text: refusal.Failure(), Remedy: remedyForUnopened})
		}
	}
	return findings
}

const remedyForUnopened = "Run `FI_LOG_LEVEL=warn fabtget --probe` to see the provider's reason, " +
	"and check its driver and your access to the device. To leave it out, name another with --provider."

func remedyForNoOffer(probe result.Probe, env map[string]string) string {
	switch {
	case probe.Library == "":
		return "Install libfabric, or name the folder that holds libfabric.so.1 with --libfabric."
	case slices.ContainsFunc(probe.Refusals, func(r result.Refusal) bool { return r.Failed }):
		return remedyForUnopened
	case env["FI_PROVIDER"] != "":
		return fmt.Sprintf("FI_PROVIDER=%s hides every other provider: unset or correct it, and check --provider and --iface.",
			env["FI_PROVIDER"])
	}
	return "Run the doctor without --provider and --iface to see what is offered, or choose another library with --libfabric."
}

func lockedMemory(s *result.Survey) []Finding {
	best := bestOffer(s)
	pins := best.Provider != "" && !best.Software
	if s.LockedMemory == unlimited || !pins && len(s.Probes[0].RDMADevices) == 0 {
		return nil
	}
	severity := Advice
	if pins && s.LockedMemory < leastLockedMemory {
		severity = Problem
	}
	return []Finding{{
		Severity: severity,
		Text:     fmt.Sprintf("locked memory is limited to %s, and RDMA hardware locks all that is registered", size(s.LockedMemory)),
		Remedy: "Run `ulimit -l unlimited`. If that is refused, raise memlock in /etc/security/limits.conf, " +
			"and LimitMEMLOCK in the scheduler's service.",
	}}
}

func descriptors(s *result.Survey) []Finding {
	if s.Descriptors == unlimited || s.Descriptors >= ampleDescriptors {
		return nil
	}
	finding := Finding{
		Severity: Advice,
		Text:     fmt.Sprintf("a process may open only %d descriptors, which limits the number of sessions", s.Descriptors),
		Remedy:   fmt.Sprintf("Run `ulimit -n %d`. If that is refused, raise nofile in /etc/security/limits.conf.", ampleDescriptors),
	}
	if s.Descriptors < leastDescriptors {
		finding.Severity = Problem
	}
	return []Finding{finding}
}

// slingshot checks the three variables from which cxi takes its network.
func slingshot(s *result.Survey) []Finding {
	isCXI := func(device string) bool { return strings.HasPrefix(device, "cxi") }
	if !offers(s, "cxi") && !slices.ContainsFunc(s.Probes[0].RDMADevices, isCXI) {
		return nil
	}
	missing := slices.DeleteFunc([]string{"SLINGSHOT_VNIS", "SLINGSHOT_DEVICES", "SLINGSHOT_SVC_IDS"},
		func(name string) bool { return s.Env[name] != "" })
	if len(missing) == 0 {
		return nil
	}
	return []Finding{{
		Severity: Advice,
		Text:     "cxi will open only if the site has configured a default service; not set: " + strings.Join(missing, ", "),
		Remedy: "Start through the scheduler (--launcher slurm or mpiexec), which sets them. " +
			"On one node, ask for `--network=single_node_vni` (Slurm) or `--single-node-vni` with PALS_LOCAL_LAUNCH=0 (PALS).",
	}}
}

func cacheSetting(s *result.Survey) []Finding {
	if s.Env["FI_MR_CACHE_MAX_SIZE"] != "0" || s.Env["FI_MR_CACHE_MAX_COUNT"] == "0" {
		return nil
	}
	return []Finding{{
		Severity: Advice,
		Text:     "FI_MR_CACHE_MAX_SIZE=0 selects the default size, and leaves the registration cache on",
		Remedy:   "To turn the cache off, set FI_MR_CACHE_MAX_COUNT=0.",
	}}
}

// bestOffer is what a run on that node alone would take, if anything.
func bestOffer(s *result.Survey) result.Offer {
	if len(s.Probes[0].Offers) == 0 {
		return result.Offer{}
	}
	return s.Probes[0].Offers[0]
}

func offers(s *result.Survey, provider string) bool {
	return slices.ContainsFunc(s.Probes[0].Offers, func(o result.Offer) bool { return o.Provider == provider })
}

func size(limit int64) string {
	if limit == unlimited {
		return "unlimited"
	}
	return text.FormatSize(limit)
}

func count(limit int64) string {
	if limit == unlimited {
		return "unlimited"
	}
	return strconv.FormatInt(limit, 10)
}
