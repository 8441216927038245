package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// property is something that should be the same on every node.
type property struct {
	name     string
	of       func(*result.Survey) string
	severity Severity
	remedy   string
	// provider, if set, is the only one to which the property matters.
	provider string
}

var properties = []property{
	{
		name: "the fabt version", severity: Problem,
		of:     func(s *result.Survey) string { return s.Probes[0].Version },
		remedy: "Install the same release on every node.",
	}, {
		name: "the first Slingshot VNI", severity: Problem, provider: "cxi",
		of:     firstVNI,
		remedy: "cxi uses only the first VNI, which belongs to one launch: start all nodes in a single srun or mpiexec.",
	}, {
		name: "the job's PSM3 key", severity: Problem, provider: "psm3",
		of:     variable("FI_PSM3_UUID"),
		remedy: "Give FI_PSM3_UUID the same value on every node.",
	}, {
		name: "the job's OPX key", severity: Problem, provider: "opx",
		of:     variable("FI_OPX_UUID"),
		remedy: "Give FI_OPX_UUID the same value on every node.",
	}, {
		name: "the libfabric version", severity: Advice,
		of:     func(s *result.Survey) string { return s.Probes[0].Libfabric },
		remedy: "A provider's protocol may change between versions: load the same one everywhere, with --libfabric if need be.",
	}, {
		name: "the libfabric file", severity: Advice,
		of:     func(s *result.Survey) string { return s.Probes[0].Library },
		remedy: "Compare LD_LIBRARY_PATH and the loaded modules on these nodes, or pass --libfabric.",
	}, {
		name: "the best provider", severity: Advice,
		of:     func(s *result.Survey) string { return bestOffer(s).Provider },
		remedy: "A run takes one provider for all nodes: check the odd nodes' devices and links, or choose with --provider.",
	}, {
		name: "the RDMA hardware", severity: Advice,
		of:     func(s *result.Survey) string { return strings.Join(s.Probes[0].RDMADevices, ",") },
		remedy: "Check that the driver is loaded on each node. Where only the names differ, use --iface HOST=NAME.",
	}, {
		name: "the kernel", severity: Advice,
		of:     func(s *result.Survey) string { return s.Kernel },
		remedy: "Boot the same image everywhere before comparing the nodes' speeds.",
	}, {
		name: "the locked-memory limit", severity: Advice,
		of:     func(s *result.Survey) string { return size(s.LockedMemory) },
		remedy: "Set the same `ulimit -l` everywhere; a remote shell does not inherit yours.",
	}, {
		name: "the descriptor limit", severity: Advice,
		of:     func(s *result.Survey) string { return count(s.Descriptors) },
		remedy: "Set the same `ulimit -n` everywhere; a remote shell does not inherit yours.",
	},
}

func variable(name string) func(*result.Survey) string {
	return func(s *result.Survey) string { return s.Env[name] }
}

func firstVNI(s *result.Survey) string {
	first, _, _ := strings.Cut(s.Env["SLINGSHOT_VNIS"], ",")
	return first
}

// differences compares the nodes on which a library was loaded.
func differences(groups []Group) []Finding {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g Group) bool {
		return g.Problem != "" || len(g.Probes) == 0 || g.Probes[0].Library == ""
	})
	findings := commonProvider(groups)
	for _, p := range slices.Concat(properties, variables(groups)) {
		inUse := func(g Group) bool { return bestOffer(&g.Survey).Provider == p.provider }
		if p.provider != "" && !slices.ContainsFunc(groups, inUse) {
			continue
		}
		if values := spread(groups, p.of); len(values) > 1 {
			text := fmt.Sprintf("%s differs: %s", p.name, strings.Join(values, "; "))
			findings = append(findings, Finding{Severity: p.severity, Text: text, Remedy: p.remedy})
		}
	}
	return findings
}

// variables makes a property of each variable that any node has.
func variables(groups []Group) []property {
	all := map[string]string{}
	for _, g := range groups {
		maps.Copy(all, g.Env)
	}
	var list []property
	for _, name := range slices.Sorted(maps.Keys(all)) {
		list = append(list, property{
			name: name, of: variable(name), severity: Advice,
			remedy: "Unless that is meant, set it to the same value on every node.",
		})
	}
	return list
}

// spread lists each value with the nodes that have it.
func spread(groups []Group, of func(*result.Survey) string) []string {
	nodes := map[string][]string{}
	for _, g := range groups {
		value := cmp.Or(of(&g.Survey), "none")
		nodes[value] = append(nodes[value], g.Nodes...)
	}
	var list []string
	for _, value := range slices.Sorted(maps.Keys(nodes)) {
		list = append(list, value+" on "+text.Names(nodes[value]))
	}
	return list
}

// commonProvider looks for a provider that reaches every node that has one.
func commonProvider(groups []Group) []Finding {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g Group) bool { return len(g.Probes[0].Offers) == 0 })
	if len(groups) == 0 || len(groups) == 1 && len(groups[0].Nodes) == 1 {
		return nil
	}
	var local []string
	for _, offer := range groups[0].Probes[0].Offers {
		if slices.ContainsFunc(groups, func(g Group) bool { return !offers(&g.Survey, offer.Provider) }) {
			continue
		}
		if !offer.OneNode {
			return nil
		}
		local = result.Union(local, []string{offer.Provider})
	}
	if local == nil {
		return []Finding{{
			Severity: Problem,
			Text:     "no provider is offered on every node",
			Remedy:   "Load the same libfabric everywhere (--libfabric), and compare FI_PROVIDER on the nodes.",
		}}
	}
	// Several agents may share one machine, so this need not stop a run.
	return []Finding{{
		Severity: Advice,
		Text:     "only " + strings.Join(local, " or ") + " is offered on every node, and it cannot leave a machine",
		Remedy:   "Choose a network provider with --provider, and compare FI_PROVIDER on the nodes.",
	}}
}
