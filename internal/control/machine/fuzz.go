package machine

import (
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
)

// knownFindings lists the fuzzer's findings that --expect excuses under an execution's variant.
func (m *Machine) knownFindings(x *execution) []string {
	known, _ := m.expectations() // the command line has read them
	if known == nil {
		return nil
	}
	libfabric, library := "", m.variant(x.step).library
	a := x.nodes[0].agent
	if a != nil && a.survey != nil && library < len(a.survey.Probes) {
		libfabric = a.survey.Probes[library].Libfabric
	}
	// They travel as one argument. Those left out are still excused.
	const most, longest = 400, 200
	patterns := slices.DeleteFunc(known.Patterns("fuzz/", m.provider(x.step), libfabric), func(p string) bool { return len(p) > longest })
	return patterns[:min(len(patterns), most)]
}

// addFindings gives a campaign's step its figures, and the document a step for each of its groups.
// Those of all the campaigns under one variant are merged, and numbered after the planned steps.
func (s *State) addFindings(doc *result.Document, steps []*step) {
	for i, st := range steps {
		names := map[string]bool{}
		for u := range st.units {
			a := st.units[u].last()
			if a == nil || a.end.Fuzz == nil {
				continue
			}
			figures := doc.Steps[i].Fuzz.Plus(a.end.Fuzz.Campaign)
			doc.Steps[i].Fuzz = figures
			for _, g := range a.end.Fuzz.Groups {
				names[g.Name] = true
				s.addGroup(doc, doc.Steps[i], a, g)
			}
			figures.Findings = len(names)
		}
	}
	for i := len(steps); i < len(doc.Steps); i++ {
		doc.Steps[i].ID = len(s.steps) + 1 + i - len(steps)
	}
}

func (s *State) addGroup(doc *result.Document, campaign result.Step, a *attempt, g result.FuzzGroup) {
	at := slices.IndexFunc(doc.Steps, func(other result.Step) bool {
		return other.Group != nil && other.Name == g.Name && other.Under == campaign.Under && other.Provider == campaign.Provider
	})
	if at >= 0 {
		doc.Steps[at].Group.Count += g.Count
		return
	}
	failure := result.Failure{LogTail: g.LogTail, Repeat: s.repeatCommand(a)}
	doc.Steps = append(doc.Steps, result.Step{
		Name: g.Name, Result: result.Fail, Cause: g.Cause, Detail: g.Detail, Reference: g.Reference, Samples: []result.Sample{},
		Nodes: a.Nodes, Provider: campaign.Provider, Device: campaign.Device, Libfabric: campaign.Libfabric, Under: campaign.Under,
		Env: campaign.Env, Loaded: campaign.Loaded, Changed: campaign.Changed,
		Scenario: work.FuzzScenario, Work: &work.Spec{Fuzz: true, Program: g.Program, Sessions: 1},
		Group:   &g.Frequency,
		Failure: &failure, Failures: []result.Finding{{Result: result.Fail, Cause: g.Cause, Detail: g.Detail, Failure: failure}},
	})
}
