package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
)

// adapterItems say why: what the kernel knows of a suspect's adapters.
func adapterItems(s *result.Suspect) []item {
	var items []item
	for i := range s.Adapters {
		a := &s.Adapters[i]
		items = append(items, item{"adapter", fmt.Sprintf("%s of %s: %s", a.Adapter.Name, a.Node, describeAdapter(&a.Adapter))})
		for _, difference := range a.Differences {
			items = append(items, item{"differs", difference})
		}
		items = append(items, item{"counters", cmp.Or(rises(&a.Adapter.Counters, a.PeerCounters), "none moved")})
	}
	return items
}

// adapterLines is adapterItems for the formats that have no sections.
func adapterLines(s *result.Suspect) []string {
	var lines []string
	for _, i := range adapterItems(s) {
		lines = append(lines, plain(i.Term+": "+i.Text))
	}
	return lines
}

func describeAdapter(a *result.Adapter) string {
	var parts []string
	for _, fact := range withText([]item{
		{"link", linkOf(a)}, {"MTU", positive(a.MTU)}, {"PCIe", pcieOf(a)}, {"model", a.Model}, {"firmware", a.Firmware},
		{"driver", a.Driver}, {"address", a.Address}, {"NUMA node", numaOf(a)},
	}) {
		parts = append(parts, fact.Term+" "+fact.Text)
	}
	return strings.Join(parts, "; ")
}

func linkOf(a *result.Adapter) string {
	if a.Down() || a.Rate() == "" {
		return a.State
	}
	return strings.TrimSpace(a.State + " at " + a.Rate())
}

func pcieOf(a *result.Adapter) string {
	if a.PCIe.Address == "" {
		return a.PCIe.String()
	}
	return strings.TrimSuffix(a.PCIe.Address+" at "+a.PCIe.String(), " at ")
}

func numaOf(a *result.Adapter) string {
	if a.NUMANode == nil {
		return ""
	}
	return strconv.Itoa(*a.NUMANode)
}

func positive(n int) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// rises reads like "tcp_retransmits +812 (peers +3), in 51234 packets sent". Faults come first.
func rises(c *result.Counters, peers map[string]int64) string {
	var parts []string
	for _, kind := range []map[string]int64{c.Errors, c.Loss, c.Congestion} {
		for _, name := range slices.Sorted(maps.Keys(kind)) {
			part := fmt.Sprintf("%s +%d", name, kind[name])
			if usual, known := peers[name]; known {
				part += fmt.Sprintf(" (peers +%d)", usual)
			}
			parts = append(parts, part)
		}
	}
	if len(parts) > 0 && c.Sent > 0 {
		parts = append(parts, fmt.Sprintf("in %d packets sent", c.Sent))
	}
	return strings.Join(parts, ", ")
}

// adapters lists those that were tested.
func adapters(v *view) section {
	s := section{Title: "Adapters", Folded: true}
	for _, node := range v.doc.Nodes {
		for i := range node.Adapters {
			if a := &node.Adapters[i]; a.Rail != "" {
				s.Items = append(s.Items, item{a.Name + " of " + node.Name, strings.TrimSuffix(describeAdapter(a)+"; "+rises(&a.Counters, nil), "; ")})
			}
		}
	}
	if more := len(s.Items) - mostRows; more > 0 {
		s.Items = append(s.Items[:mostRows], item{"and", fmt.Sprintf("%d more (--format json has them all)", more)})
	}
	return s
}

// checkedAdapters is adapters for a terminal, which shows them only where they are the subject.
func checkedAdapters(v *view) section {
	if !slices.ContainsFunc(v.doc.Steps, func(s result.Step) bool { return s.Scenario == work.HealthScenario }) {
		return section{}
	}
	return adapters(v)
}

// mostMoved bounds the adapters that are named for one step.
const mostMoved = 4

// movedCounters tells of the steps in which they may explain something: loads, and those that failed.
func movedCounters(v *view) section {
	s := section{Title: "Counters that moved"}
	for i := range v.doc.Steps {
		step := &v.doc.Steps[i]
		if len(step.Counters) == 0 || len(s.Items) == mostRows || !step.Scenario.IsLoad() && step.Result != result.Fail && step.Result != result.Flaky {
			continue
		}
		moved := slices.Clone(step.Counters)
		slices.SortStableFunc(moved, func(a, b result.AdapterCounters) int {
			return cmp.Or(cmp.Compare(sum(b.Errors), sum(a.Errors)), cmp.Compare(sum(b.Loss), sum(a.Loss)), cmp.Compare(sum(b.Congestion), sum(a.Congestion)))
		})
		var parts []string
		for _, m := range moved[:min(len(moved), mostMoved)] {
			parts = append(parts, fmt.Sprintf("%s of %s: %s", m.Adapter, m.Node, rises(&m.Counters, nil)))
		}
		if more := len(moved) - mostMoved; more > 0 {
			parts = append(parts, fmt.Sprintf("and less on %d more", more))
		}
		s.Items = append(s.Items, item{label(step), strings.Join(parts, "; ")})
	}
	return s
}

func sum(rises map[string]int64) (total int64) {
	for _, rise := range rises {
		total += rise
	}
	return total
}
