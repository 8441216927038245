package machine

import (
	"cmp"
	"fmt"
	"slices"

	"fabt/internal/judge"
	"fabt/internal/judge/expect"
	"fabt/internal/result"
)

// Document judges the run as it stands, whose directory is dir.
func (s *State) Document(dir string) (*result.Document, error) {
	doc := s.describe(dir, s.allSteps())
	if s.sweeping != nil {
		s.sweeping.Fill(doc, s.nodesOut())
		if left := s.sweeping.steps - len(doc.Steps); left > 0 {
			doc.Warnings = append(doc.Warnings, fmt.Sprintf("%d of the sweep's steps are shown only in its matrix", left))
		}
	}
	known, err := s.expectations()
	if err != nil {
		return nil, err
	}
	s.markRails(doc)
	judge.Run(doc, judge.Criteria{Expect: known, Baseline: s.Plan.Settings.Baseline, Threshold: s.Plan.Settings.Threshold})
	return doc, nil
}

// StepDocument judges one step alone.
func (s *State) StepDocument(dir string, id int) (*result.Document, error) {
	st := s.step(id)
	if st == nil {
		return nil, fmt.Errorf("the run has no step %d", id)
	}
	doc := s.describe(dir, []*step{st})
	if st.done() {
		doc.State, doc.Reason = result.RunFinished, ""
	}
	known, err := s.expectations()
	if err != nil {
		return nil, err
	}
	if known != nil {
		known.Apply(doc)
	}
	judge.Part(doc)
	return doc, nil
}

func (s *State) expectations() (*expect.File, error) {
	if s.Plan.Settings.Expect == nil {
		return nil, nil
	}
	return expect.Parse("the run's --expect file", s.Plan.Settings.Expect)
}

func (s *State) describe(dir string, steps []*step) *result.Document {
	settings := &s.Plan.Settings
	doc := &result.Document{
		Format: result.Format, Suite: settings.Suite, State: s.Phase.State, Reason: s.Phase.Reason,
		Nodes: s.withCounters(s.describeNodes()), Steps: make([]result.Step, len(steps)), Suspects: []result.Suspect{},
		RunID: s.Plan.RunID, Dir: dir, Fabt: s.Plan.Fabt, Started: s.started.Time(), Seconds: s.elapsed.seconds(),
		Seed: s.Plan.Seed, Strict: settings.Strict, CancelAfter: settings.CancelAfter.Seconds(), Libraries: settings.Libraries,
		Table: settings.Shape.Table(),
	}
	if s.ready != nil {
		doc.Warnings, doc.Unusable = slices.Concat(s.ready.Warnings, s.absences), s.ready.Unusable
	}
	if len(s.variants) > 1 {
		for _, v := range s.variants {
			doc.Variants = append(doc.Variants, v.under.Variant())
		}
	}
	for i, st := range steps {
		doc.Steps[i] = s.describeStep(st)
		if slices.ContainsFunc(st.earlier, func(a *attempt) bool { return a.end.Cause == result.Corrupt }) {
			doc.Warnings = append(doc.Warnings, st.Name+" corrupted data before it was run again")
		}
	}
	s.addFindings(doc, steps)
	return doc
}

func (s *State) describeNodes() []result.Node {
	busy := map[string]bool{}
	for _, a := range s.running {
		for _, name := range a.Nodes {
			busy[name] = true
		}
	}
	nodes := make([]result.Node, len(s.nodes))
	for i, node := range s.nodes {
		nodes[i] = *node
		if busy[node.Name] && node.State == result.Idle {
			nodes[i].State = result.Busy
		}
	}
	return nodes
}

// verdict is the step's result over all its repetitions, with the attempt that
// best explains it. Only a step that has not ended may be without one.
func (s *step) verdict() (result.Result, *attempt) {
	var failed, flaked, skipped, passed *attempt
	for i := range s.units {
		u := &s.units[i]
		switch last := u.last(); {
		case last == nil:
		case last.end.Result == result.Fail || last.end.Result == result.Skip && len(u.failures()) > 0:
			// A failure of the step's own outranks an interruption or a later skip, and corruption everything.
			if own := u.failures(); len(own) > 0 {
				last = own[len(own)-1]
			}
			if failed == nil || failed.end.interrupted || last.end.Cause == result.Corrupt {
				failed = last
			}
		case len(u.failures()) > 0:
			flaked = u.failures()[0]
		case last.end.Result == result.Skip:
			skipped = last
		default:
			passed = last
		}
	}
	switch {
	case failed != nil:
		return result.Fail, failed
	case !s.done():
		return result.NotRun, passed
	case skipped != nil:
		return result.Skip, skipped
	case flaked != nil:
		return result.Flaky, flaked
	}
	return result.OK, passed
}

func (s *State) describeStep(st *step) result.Step {
	verdict, telling := st.verdict()
	step := result.Step{
		ID: st.id, Name: st.Name, Result: verdict, Nodes: []string{}, Samples: []result.Sample{}, Under: s.under(st),
		Scenario: st.ScenarioName(), Work: new(st.Work()), Side: st.Side,
		Measure: st.Measure, Op: string(st.Spec.Op), Size: st.Spec.Size, Reference: st.Reference,
		MinBandwidth: float64(st.MinBandwidth), MaxLatency: st.MaxLatency.Seconds(), Standing: st.Standing,
	}
	if telling != nil {
		step.Cause, step.Detail, step.Failure = telling.end.Cause, telling.end.Detail, s.describeFailure(telling)
		ran := telling.unit.last()
		step.Nodes, step.Provider, step.Device = ran.Nodes, ran.end.Provider, s.deviceOf(st, ran.end.Device)
		step.Libfabric, step.Loaded = ran.end.Libfabric, ran.end.Library
	}
	if step.Provider == "" && s.ready != nil {
		step.Provider = cmp.Or(step.AskedProvider, s.provider(st))
	}
	if verdict == result.NotRun {
		step.Detail = s.whyNotRun(st)
	}
	earlier := slices.Clone(st.earlier)
	for i := range st.units {
		u := &st.units[i]
		step.Retaken += u.retaken
		step.Unrepeated = append(step.Unrepeated, u.unrepeated()...)
		if u.last() == nil {
			continue
		}
		earlier = append(earlier, u.ended[:len(u.ended)-1]...)
		step.Env = result.MergeEnv(step.Env, u.last().end.Env)
		step.Changed = result.MergeEnv(step.Changed, u.last().end.Changed)
		step.Unchecked = result.Union(step.Unchecked, u.last().end.Unchecked)
		if sample := u.last().end.Sample; sample != nil {
			step.Samples = append(step.Samples, *sample)
		}
		for _, a := range u.ended {
			step.Counters = result.AddCounters(step.Counters, a.end.Counters)
		}
		for _, a := range u.failures() {
			s.addFailures(&step, a)
		}
	}
	if s.searches(st) && len(step.Samples) > 0 {
		middle := step.Middle()
		step.Work.Sessions, step.Work.Depth = cmp.Or(middle.Sessions, step.Work.Sessions), cmp.Or(middle.Depth, step.Work.Depth)
	}
	for _, a := range earlier {
		step.Earlier = append(step.Earlier, result.EarlierAttempt{
			Nodes: a.Nodes, Result: a.end.Result, Cause: a.end.Cause, Detail: a.end.Detail, Failure: s.describeFailure(a),
		})
	}
	return step
}

// addFailures lists an attempt's findings. Of a step's many with one cause, only
// the first quotes its log and has a command.
func (s *State) addFailures(step *result.Step, a *attempt) {
	for _, f := range a.end.findings {
		if slices.ContainsFunc(step.Failures, func(known result.Finding) bool { return known.Cause == f.Cause }) {
			f.LogTail = ""
		} else {
			f.Repeat = s.repeatCommand(a)
		}
		step.Failures = append(step.Failures, f)
	}
}

func (s *State) describeFailure(a *attempt) *result.Failure {
	if a.end.Result != result.Fail {
		return nil
	}
	failure := a.end.Failure
	failure.Repeat = s.repeatCommand(a)
	return &failure
}

func (s *State) whyNotRun(st *step) string {
	u := &st.units[slices.IndexFunc(st.units, func(u unit) bool { return !u.done })]
	for _, need := range st.needs {
		if slices.ContainsFunc(u.prerequisites(need), unit.failed) {
			return fmt.Sprintf("it needs %s, which failed", need.Name)
		}
	}
	switch {
	case u.running != nil:
		return "it had started but not ended"
	case s.ready != nil && s.candidates(st) == nil && len(st.Nodes) > 0:
		return fmt.Sprintf("too few usable nodes match %q", st.Nodes)
	case s.ready != nil && s.candidates(st) == nil:
		return "too few usable nodes were left"
	case s.Phase.State != result.RunFinished:
		return cmp.Or(s.Phase.Reason, "the run had not reached it")
	}
	for _, need := range st.needs {
		if !need.done() {
			return fmt.Sprintf("it needs %s, which did not run", need.Name)
		}
	}
	return "the run ended without it"
}
