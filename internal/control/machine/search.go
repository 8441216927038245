package machine

import (
	"slices"

	"fabt/internal/control/scenario"
	"fabt/internal/result"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// searches reports whether a step's sessions are to be found by trials.
func (s *State) searches(st *step) bool {
	return st.Auto == suite.Always || st.Auto == suite.OnHardware && s.onHardware(st)
}

func (s *State) onHardware(st *step) bool {
	return slices.ContainsFunc(s.providers(), func(p Provider) bool { return p.Hardware && p.Name == s.provider(st) })
}

// nextTrial goes on with an attempt whose tasks were only a trial, and reports whether it did.
// A failure in a trial is the attempt's, unless a later trial has merely asked for too much.
func (m *Machine) nextTrial(x *execution) bool {
	if x.search == nil || x.search.Done() {
		return false
	}
	trial := result.Attempt{Tasks: x.records(), Findings: x.findings()}
	refused := len(trial.Findings) > 0 && len(x.search.Trials) > 0 && x.reason == nil &&
		!slices.ContainsFunc(trial.Findings, func(f result.Finding) bool { return f.Cause != result.Limit })
	if len(trial.Findings) > 0 && !refused {
		return false
	}
	// The tasks of a trial must never stand for the step's own.
	lost := slices.IndexFunc(x.nodes, func(n *node) bool { return n.agent == nil })
	switch {
	case m.ending != "":
		x.reason = m.endingReason()
		return false
	case lost >= 0:
		x.reason = failure(result.NodeLost, "node %s was lost between two trials", x.nodes[lost].name)
		return false
	}
	sample, clients := new(result.Sample), 0
	if !refused {
		sample = trial.Digest().Sample
	}
	served := map[string]int{}
	for i := range trial.Tasks {
		if peer := trial.Tasks[i].Role.Peer; peer != "" {
			served[peer]++
			clients = max(clients, served[peer])
		}
	}
	x.search.Observe(sample, clients)
	m.assignTasks(x)
	return true
}

// current is the step as the execution's present tasks run it.
func (x *execution) current() *suite.Step {
	if x.search == nil {
		return x.step.Step
	}
	step := *x.step.Step
	step.Spec = x.search.Spec()
	if !x.search.Done() {
		step.MinBandwidth = 0 // a floor is for the setting that the trials find
	}
	return &step
}

func (m *Machine) newSearch(st *step) *scenario.Search {
	if !m.searches(st) {
		return nil
	}
	return scenario.NewSearch(st.Spec)
}

// shapeSweep gives one of a sweep's steps what the command line gave those of other suites.
func shapeSweep(step *suite.Step, shape *suite.Shape) {
	if step.Measure == work.Bandwidth {
		step.Auto = suite.OnHardware
	}
	shape.Apply(step)
}
