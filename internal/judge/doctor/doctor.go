// Package doctor owns the diagnosis behind `fabtrun doctor`: it turns the
// nodes' surveys into findings, each with its remedy. It examines no machine
// itself.
package doctor

import (
	"reflect"
	"slices"

	"fabt/internal/result"
)

// Node is one machine and what its agent found there. A node that never joined
// has only Survey.Problem.
type Node struct {
	Name   string
	Survey result.Survey
}

// Report is the diagnosis.
type Report struct {
	Format int     `json:"format"`
	Groups []Group `json:"groups"`
	// Findings has the problems first.
	Findings []Finding `json:"findings"`
}

// Group is a set of nodes whose surveys are alike. Only a group of one has Adapters and Switches.
type Group struct {
	Nodes []string `json:"nodes"`
	result.Survey
}

// Finding is one thing that is wrong, and what to do about it.
type Finding struct {
	Severity Severity `json:"severity"`
	// Nodes is empty for a difference between nodes, whose Text names them.
	Nodes  []string `json:"nodes,omitempty"`
	Text   string   `json:"text"`
	Remedy string   `json:"remedy"`
}

// Severity says whether a finding would stop a run.
type Severity string

// A Problem would stop a run; Advice would not.
const (
	Problem Severity = "problem"
	Advice  Severity = "advice"
)

// Examine diagnoses each node, and the differences between them.
func Examine(nodes []Node) Report {
	report := Report{Format: 1, Groups: group(nodes), Findings: []Finding{}}
	if len(nodes) == 0 {
		report.add(Finding{Severity: Problem, Text: "no node was examined", Remedy: "Name the nodes with --hosts or --hostfile."})
	}
	for _, g := range report.Groups {
		for _, finding := range examine(&g.Survey) {
			finding.Nodes = slices.Clone(g.Nodes)
			report.add(finding)
		}
	}
	report.Findings = append(report.Findings, differences(report.Groups)...)
	report.Findings = append(report.with(Problem), report.with(Advice)...)
	return report
}

// Healthy reports whether nothing was found that would stop a run.
func (r Report) Healthy() bool { return len(r.with(Problem)) == 0 }

func (r Report) with(severity Severity) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity != severity })
}

// add records a finding once, for all the nodes that share it.
func (r *Report) add(finding Finding) {
	i := slices.IndexFunc(r.Findings, func(f Finding) bool {
		return f.Severity == finding.Severity && f.Text == finding.Text && f.Remedy == finding.Remedy
	})
	if i < 0 {
		r.Findings = append(r.Findings, finding)
		return
	}
	for _, node := range finding.Nodes {
		if !slices.Contains(r.Findings[i].Nodes, node) {
			r.Findings[i].Nodes = append(r.Findings[i].Nodes, node)
		}
	}
}

func group(nodes []Node) []Group {
	groups := []Group{}
	for _, node := range nodes {
		shared := withoutCabling(node.Survey)
		i := slices.IndexFunc(groups, func(g Group) bool { return reflect.DeepEqual(withoutCabling(g.Survey), shared) })
		if i < 0 {
			groups = append(groups, Group{[]string{node.Name}, node.Survey})
		} else {
			groups[i] = Group{append(groups[i].Nodes, node.Name), shared}
		}
	}
	return groups
}

// withoutCabling leaves out what is each node's own, such as its adapters' addresses.
func withoutCabling(s result.Survey) result.Survey {
	s.Adapters, s.Switches = nil, nil
	return s
}
