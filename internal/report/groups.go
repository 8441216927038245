package report

import (
	"slices"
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
	services
	loads
	victims
	fuzzed
)

func layoutOf(s *result.Step) layout {
	switch {
	case s.Scenario == work.CaseScenario:
		return cases
	case s.Scenario == work.FuzzScenario && (s.Group != nil || s.Work == nil || s.Work.Program == ""):
		return fuzzed
	case s.Scenario == work.FuzzScenario:
		return cases
	case s.Scenario == work.ServiceScenario:
		return services
	case s.Scenario.HasVictim():
		return victims
	case s.Scenario.IsLoad():
		return loads
	case s.Measure.IsRate():
		return rated
	case s.Measure == work.RoundTrip:
		return latencies
	}
	return timed
}

type groupKey struct {
	name string
	result.Under
	layout layout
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
		key := groupKey{name, s.Under, layoutOf(s)}
		if index[key] == nil {
			index[key] = &group{groupKey: key}
			groups = append(groups, index[key])
		}
		index[key].steps = append(index[key].steps, s)
	}
	return groups
}

const ungrouped = "step"

// splitName splits <group>/<rest>. Names of another form share one group.
func splitName(name string) (group, rest string) {
	group, rest, _ = strings.Cut(name, "/")
	if group == "" || rest == "" {
		return ungrouped, name
	}
	return group, rest
}

// variantKeys names what a step ran under, of those things that the run had several of.
func variantKeys(u result.Under) []item {
	return withText([]item{{"provider", u.AskedProvider}, {"iface", u.Iface}, {"libfabric", u.Library}})
}

// variant reads like "provider tcp, iface eth0".
func variant(u result.Under) string { return phrase(variantKeys(u)) }

func phrase(items []item) string {
	var parts []string
	for _, i := range withText(items) {
		parts = append(parts, i.Term+" "+i.Text)
	}
	return strings.Join(parts, ", ")
}

// label tells a step apart from every other in its run.
func label(s *result.Step) string { return qualified(s.Name, s.Under) }

func labelWithoutLibrary(s *result.Step) string {
	return qualified(s.Name, result.Under{AskedProvider: s.AskedProvider, Iface: s.Iface})
}

func qualified(name string, u result.Under) string { return bracketed(name, variant(u)) }

func bracketed(name, more string) string {
	if more == "" {
		return name
	}
	return name + " [" + more + "]"
}

// unverified reports whether a step passed although nobody looked at its payload.
func unverified(s *result.Step) bool {
	return s.Work != nil && bool(s.Work.Unverified) && result.Passed(s.Result)
}

// unchecked reports whether a step passed although one of its checks did not happen.
func unchecked(s *result.Step) bool { return len(s.Unchecked) > 0 && result.Passed(s.Result) }

// gaps names what some of the steps passed without.
func gaps(steps ...*result.Step) []string {
	var words []string
	if slices.ContainsFunc(steps, unverified) {
		words = append(words, "unverified")
	}
	if slices.ContainsFunc(steps, unchecked) {
		words = append(words, "unchecked")
	}
	return words
}

// marked adds the steps' gaps to the cell that has their result.
func marked(c cell, steps ...*result.Step) cell {
	if words := gaps(steps...); words != nil {
		c.Text, c.Tone = c.Text+" ("+strings.Join(words, ",")+")", warning
	}
	return c
}
