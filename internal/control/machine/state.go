package machine

import (
	"errors"
	"fmt"
	"slices"

	"fabt/internal/result"
)

// State is what a run's records add up to. The zero value awaits a Plan.
type State struct {
	Plan    *Plan
	Options Options
	Phase   Phase

	// ready is the latest; its providers are those of the first.
	ready    *Ready
	variants []variant
	nodes    []*result.Node
	byName   map[string]*result.Node
	// outSince is the last attempt before each node that is out was left out, and
	// absences tells of those that came back having missed some.
	outSince map[string]int
	absences []string
	// moved adds up the counters of each node's adapters.
	moved map[string][]result.AdapterCounters

	// steps holds consecutive ids: the whole suite, or a sweep's current stage.
	steps    []*step
	running  map[int]*attempt
	attempts int

	sweeping *sweeping

	started, latest, elapsed Millis
}

// Apply adds one record. An error means that it cannot follow those before it.
func (s *State) Apply(r *Record) error {
	if (s.Plan == nil) != (r.Plan != nil) {
		return errors.New("a run has one plan, in its first record")
	}
	if r.Plan == nil && r.Options == nil {
		s.elapsed += max(r.At-s.latest, 0)
	}
	s.latest = r.At
	switch {
	case r.Plan != nil:
		s.applyPlan(r.Plan, r.At)
	case r.Options != nil:
		s.applyOptions(r.Options)
	case r.Node != nil:
		s.applyNode(*r.Node)
	case r.Ready != nil:
		return s.applyReady(r.Ready)
	case r.Phase != nil:
		s.Phase = *r.Phase
	case r.Stage != nil:
		return s.applyStage(r.Stage)
	case r.Start != nil:
		return s.applyStart(r.Start, r.At)
	case r.End != nil:
		return s.applyEnd(r.End, r.At)
	case r.Rerun != nil:
		return s.applyRerun(r.Rerun)
	default:
		return errors.New("the record is of no known kind")
	}
	return nil
}

func (s *State) applyPlan(plan *Plan, at Millis) {
	s.Plan, s.started = plan, at
	s.Phase = Phase{State: result.RunPending}
	s.byName, s.running = map[string]*result.Node{}, map[int]*attempt{}
	s.outSince = map[string]int{}
	s.variants = s.listVariants()
	s.steps = expand(&plan.Settings, s.variants)
}

// applyOptions starts a new coordinator. What the last one left running is unfinished.
func (s *State) applyOptions(options *Options) {
	s.Options, s.Phase = *options, Phase{State: result.RunPending}
	for _, a := range s.running {
		a.unit.running = nil
	}
	clear(s.running)
}

func (s *State) applyNode(node result.Node) {
	known := s.byName[node.Name]
	since, wasOut := s.outSince[node.Name]
	switch {
	case node.State != result.Idle && !wasOut:
		s.outSince[node.Name] = s.attempts
	case node.State == result.Idle && wasOut:
		delete(s.outSince, node.Name)
		if s.attempts > since {
			s.absences = append(s.absences, fmt.Sprintf("%s missed steps while it was %s: %s", node.Name, known.State, known.Reason))
		}
	}
	if known != nil {
		*known = node
		return
	}
	s.nodes = append(s.nodes, &node)
	s.byName[node.Name] = &node
}

func (s *State) applyReady(ready *Ready) error {
	if i := slices.IndexFunc(ready.Nodes, func(name string) bool { return s.byName[name] == nil }); i >= 0 {
		return fmt.Errorf("node %q never joined", ready.Nodes[i])
	}
	settings, first, planned := &s.Plan.Settings, s.ready == nil, len(s.variants)
	s.ready = ready
	s.variants = s.listVariants()
	if len(s.variants) == 0 || len(s.variants) != planned && (!first || !settings.Open()) {
		return errors.New("the providers and devices are not those of the plan")
	}
	switch {
	case first && settings.Sweep != nil:
		s.beginSweep(ready)
	case len(s.variants) != planned:
		s.steps = expand(settings, s.variants)
	}
	return nil
}

func (s *State) applyStart(start *Start, at Millis) error {
	st := s.step(start.Step)
	if st == nil || start.Repetition < 0 || start.Repetition >= len(st.units) || start.Attempt <= s.attempts {
		return fmt.Errorf("attempt %d at step %d does not fit the plan", start.Attempt, start.Step)
	}
	u := &st.units[start.Repetition]
	if u.running != nil || u.done != (start.Without != "") {
		return fmt.Errorf("step %d is started although it is running or has ended", start.Step)
	}
	u.running = &attempt{Start: *start, unit: u, started: at}
	s.running[start.Attempt], s.attempts = u.running, start.Attempt
	return nil
}

func (s *State) applyEnd(end *End, at Millis) error {
	a := s.running[end.Number]
	if a == nil {
		return fmt.Errorf("attempt %d ends although it is not running", end.Number)
	}
	if len(end.Tasks)+len(end.Findings) == 0 && end.Compact == nil {
		return fmt.Errorf("attempt %d ends with nothing to show", end.Number)
	}
	delete(s.running, end.Number)
	u := a.unit
	a.end = &ending{Finding: end.First(), Digest: end.Digest(), findings: end.Findings, interrupted: end.Interrupted}
	a.ended, u.running = at, nil
	s.addCounters(a.end.Counters)
	if a.Without != "" {
		return nil
	}
	if end.Retake {
		u.retaken++
		return nil
	}
	if end.Afresh {
		u.doubted = a
		return nil
	}
	// A resumed run's nodes may have other variables later.
	if node := s.byName[a.end.Node]; node != nil {
		a.end.inherited = node.Env
	}
	if end.Compact != nil && len(a.Nodes) > 0 && s.byName[a.Nodes[0]] != nil {
		a.end.Env = s.byName[a.Nodes[0]].Env
	}
	u.ended = append(u.ended, a)
	u.done = !end.Retry && !end.Interrupted
	if u.done && u.step.observe != nil {
		u.step.observe(a.end, at)
	}
	return nil
}

func (s *State) applyRerun(rerun *Rerun) error {
	for _, id := range rerun.Steps {
		st := s.step(id)
		if st == nil || len(s.running) > 0 {
			return fmt.Errorf("step %d cannot be run again here", id)
		}
		st.reopen()
	}
	return nil
}

func (s *State) step(id int) *step {
	if len(s.steps) == 0 || id < s.steps[0].id || id-s.steps[0].id >= len(s.steps) {
		return nil
	}
	return s.steps[id-s.steps[0].id]
}

// fit reports whether a node may be given work.
func (s *State) fit(name string) bool { return s.byName[name].State == result.Idle }

// candidates lists the fit nodes that may run a step, in the roster's order. It
// is nil when they are too few.
func (s *State) candidates(st *step) []string {
	if s.ready == nil {
		return nil
	}
	roster, needed := s.ready.Nodes, s.Options.Topology.fewest()
	if st.placed != nil {
		roster, needed = st.placed, len(st.placed)
	} else if !s.Options.Topology.single() {
		needed = max(needed, 1+st.Clients)
	}
	names := make([]string, 0, needed)
	for _, name := range roster {
		if s.fit(name) && st.admits(name) {
			names = append(names, name)
		}
	}
	if len(names) < needed {
		return nil
	}
	return names
}

// Steps is the number of steps, each variant counted.
func (s *State) Steps() int { return len(s.steps) }

// StepDone reports whether the numbered step has its result.
func (s *State) StepDone(id int) bool { return s.step(id) != nil && s.step(id).done() }

// Unfinished reports whether a coordinator would find something to do.
func (s *State) Unfinished() bool {
	if s.Phase.State != result.RunFinished {
		return true
	}
	if s.Plan.Settings.Sweep != nil {
		return false
	}
	for _, st := range s.steps {
		for i := range st.units {
			if u := &st.units[i]; !u.done && !u.waiting() {
				return true
			}
		}
	}
	return false
}

// Failed lists the steps that failed.
func (s *State) Failed() []int {
	var ids []int
	for _, st := range s.steps {
		if verdict, _ := st.verdict(); verdict == result.Fail {
			ids = append(ids, st.id)
		}
	}
	return ids
}
