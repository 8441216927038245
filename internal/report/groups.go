package report

import (
	"strings"

	"fabt/internal/result"
	"fabt/internal/work"
)

// layout is the shape of table that suits a step.
type layout int

const (
	timed layout = iota
	rated
	latencies
	cases
)

func layoutOf(s *result.Step) layout {
	switch {
	case s.Reference != "":
		return cases
	case s.Measure.IsRate():
		return rated
	case s.Measure == work.RoundTrip:
		return latencies
	}
	return timed
}

type groupKey struct {
	name, iface, library string
	layout               layout
}

// group is the steps that share a table.
type group struct {
	groupKey
	steps []*result.Step
}

func groupSteps(steps []result.Step) []*group {
	var groups []*group
	index := map[groupKey]*group{}
	for i := range steps {
		s := &steps[i]
		name, _ := splitName(s.Name)
		key := groupKey{name, s.Iface, s.Library, layoutOf(s)}
		if index[key] == nil {
			index[key] = &group{groupKey: key}
			groups = append(groups, index[key])
		}
		index[key].steps = append(index[key].steps, s)
	}
	return groups
}

// splitName splits <group>/<rest>. Names of another form share one group.
func splitName(name string) (group, rest string) {
	group, rest, _ = strings.Cut(name, "/")
	if group == "" || rest == "" {
		return "step", name
	}
	return group, rest
}

// variant says which device and library a step ran on, if the run had several.
func variant(iface, library string) string {
	var parts []string
	if iface != "" {
		parts = append(parts, "iface "+iface)
	}
	if library != "" {
		parts = append(parts, "libfabric "+library)
	}
	return strings.Join(parts, ", ")
}

// label tells a step apart from every other in its run.
func label(s *result.Step) string { return qualified(s.Name, s.Iface, s.Library) }

func qualified(name, iface, library string) string {
	if v := variant(iface, library); v != "" {
		return name + " [" + v + "]"
	}
	return name
}
