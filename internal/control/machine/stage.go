package machine

import (
	"cmp"
	"errors"
	"slices"

	"fabt/internal/judge/sweep"
	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// A large sweep has a million steps, which its matrix holds far more compactly.
// These bound the steps of past stages that are also kept whole.
const (
	keptPasses   = 2000
	keptFailures = 10000
)

// sweeping is the part of a State that only a sweep has.
type sweeping struct {
	*sweep.Sweep
	nodes []string
	// steps counts those of all stages so far, and past holds the ones kept.
	steps int
	past  []*step
	// fastest has, for each rail, the best sample whose sessions were found by trials.
	fastest map[int]result.Trial
}

func (s *State) applyStage(stage *sweep.Stage) error {
	w := s.sweeping
	if w == nil || len(s.running) > 0 {
		return errors.New("a stage of a sweep cannot begin here")
	}
	if err := w.Begin(stage); err != nil {
		return err
	}
	for _, st := range s.steps {
		verdict, _ := st.verdict()
		if w.steps <= keptPasses || verdict != result.OK && len(w.past) < keptPasses+keptFailures {
			w.past = append(w.past, st)
		}
	}
	s.steps = nil
	for _, tests := range stage.Sets() {
		s.steps = append(s.steps, w.newStep(tests, &s.Plan.Settings.Shape))
	}
	chainSteps(s.steps)
	return nil
}

// newStep makes one step of tests that start together.
func (w *sweeping) newStep(tests []sweep.Test, shape *suite.Shape) *step {
	def := w.Step(tests[0])
	shapeSweep(&def, shape)
	if found, ok := w.fastest[tests[0].Rail]; ok && def.Auto != "" && !tests[0].Decides() {
		def.Auto, def.Spec.Sessions, def.Spec.Depth = "", found.Sessions, found.Depth
	}
	w.steps++
	st := newStep(w.steps, &def, 1)
	st.variant = tests[0].Rail
	for _, test := range tests {
		st.placed = append(st.placed, w.nodes[test.Server], w.nodes[test.Client])
	}
	// A sweep expects dead links, and would pay the usual wait for each test of one.
	st.joinTimeout = cmp.Or(def.StallTimeout, defaultStallTimeout)
	st.observe = func(end *ending, at Millis) {
		seen := observation(end, at)
		if x, rail := &seen.Sample, tests[0].Rail; x.Sessions > 0 && len(tests) == 1 && x.BytesPerSecond > w.fastest[rail].BytesPerSecond {
			w.fastest[rail] = result.Trial{Sessions: x.Sessions, Depth: x.Depth, BytesPerSecond: x.BytesPerSecond}
		}
		seen.Retried = end.Result == result.OK && len(st.units[0].failures()) > 0
		for i, test := range tests {
			if i < len(seen.Sample.Flows) {
				seen.Sample.BytesPerSecond = seen.Sample.Flows[i].BytesPerSecond
			}
			w.Observe(test, seen)
		}
	}
	return st
}

func observation(end *ending, at Millis) sweep.Observation {
	seen := sweep.Observation{Result: end.Result, Cause: end.Cause, Detail: end.Detail, Node: end.Node, Counters: end.Counters, Ended: at.Time()}
	if end.Sample != nil {
		seen.Sample, seen.Bound = *end.Sample, end.Sample.Limit == result.ProcessorLimit
	}
	return seen
}

func (s *State) beginSweep(ready *Ready) {
	nodes := make([]result.Node, len(ready.Nodes))
	for i, name := range ready.Nodes {
		nodes[i] = *s.byName[name]
	}
	s.sweeping = &sweeping{
		Sweep: sweep.New(*s.Plan.Settings.Sweep, s.Plan.Seed, nodes, ready.Providers[0].Rails),
		nodes: ready.Nodes, fastest: map[int]result.Trial{},
	}
}

// allSteps lists the steps that are known whole.
func (s *State) allSteps() []*step {
	if s.sweeping == nil {
		return s.steps
	}
	return slices.Concat(s.sweeping.past, s.steps)
}

// nodesOut maps each node that is lost or suspended to the reason.
func (s *State) nodesOut() map[string]string {
	out := map[string]string{}
	for _, node := range s.nodes {
		if node.State != result.Idle {
			out[node.Name] = node.Reason
		}
	}
	return out
}

// nextStage queues the steps that a sweep chooses next, and reports whether there are any.
func (m *Machine) nextStage() bool {
	if m.sweeping == nil {
		return false
	}
	stage := m.sweeping.Next(m.nodesOut())
	if stage == nil {
		return false
	}
	m.record(Record{Stage: stage})
	m.out.Notices = append(m.out.Notices, Notice{Text: "sweep: " + stage.Label, Routine: true})
	m.fillQueue()
	return true
}
