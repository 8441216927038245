package machine

import (
	"cmp"
	"slices"
	"time"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
	"fabt/internal/work/suite"
)

// step is one of the suite's steps under one variant.
type step struct {
	*suite.Step
	id, variant int
	// placed, if set, is the only nodes that the step can run on. It is then one of
	// many that tell about those nodes, so a pass is kept compact and not announced,
	// a failure is held against no node, and observe is told how it ended.
	placed []string
	// placedOn saves a coordinator from looking those nodes up.
	placedOn []*node
	// follower, if set, comes next on the same nodes.
	follower    *step
	observe     func(*ending, Millis)
	joinTimeout time.Duration

	needs []*step
	units []unit
	// earlier holds the attempts from before a rerun.
	earlier []*attempt
}

// unit is one repetition of a step: what is queued, retried and resumed.
type unit struct {
	step       *step
	repetition int
	// ended holds the attempts in order; the last decides once done is set.
	ended   []*attempt
	running *attempt
	done    bool
	// retaken counts the attempts that a pause spoilt, which are not in ended.
	retaken int
	// doubted is the attempt that failed in processes that had served other cases. It is not in ended either.
	doubted *attempt
}

// attempt is the record of one try at a unit.
type attempt struct {
	Start
	unit           *unit
	started, ended Millis
	end            *ending
}

// ending is what is kept in memory of an End.
type ending struct {
	// Finding is the one that decides.
	result.Finding
	result.Digest
	findings    []result.Finding
	interrupted bool
	// inherited is the variables that the failing node then had.
	inherited map[string]string
}

func newStep(id int, def *suite.Step, repetitions int) *step {
	s := &step{Step: def, id: id, units: make([]unit, repetitions)}
	for i := range s.units {
		s.units[i] = unit{step: s, repetition: i}
	}
	return s
}

// expand numbers the steps. A step's variants stand together, so that
// the two sides of an A/B comparison run at nearly the same time.
func expand(settings *Settings, variants []variant) []*step {
	steps := make([]*step, 0, len(settings.Steps)*len(variants))
	// under has the step for each definition and variant. One that spans the rails stands for them all.
	under := make([]*step, cap(steps))
	for i := range settings.Steps {
		def := &settings.Steps[i]
		for v := range variants {
			at := i*len(variants) + v
			if variants[v].rail > 0 && spansRails(*def) {
				under[at] = under[at-len(settings.libraries())]
				continue
			}
			s := newStep(len(steps)+1, def, settings.repetitions(def))
			s.variant = v
			if def.Scenario == work.HealthScenario { // which must not wait long for a dead link
				s.joinTimeout = cmp.Or(def.StallTimeout, settings.StallTimeout, defaultStallTimeout)
			}
			under[at], steps = s, append(steps, s)
		}
	}
	for i, needs := range suite.Prerequisites(settings.Steps) {
		for _, need := range needs {
			for v := range variants {
				s := under[i*len(variants)+v]
				s.needs = append(s.needs, under[need*len(variants)+v])
			}
		}
	}
	return steps
}

// last is the unit's latest attempt that has ended, or nil.
func (u *unit) last() *attempt {
	if len(u.ended) == 0 {
		return nil
	}
	return u.ended[len(u.ended)-1]
}

// failures lists the attempts that failed on their own account.
func (u *unit) failures() []*attempt {
	var failed []*attempt
	for _, a := range u.ended {
		if a.end.Result == result.Fail && !a.end.interrupted {
			failed = append(failed, a)
		}
	}
	return failed
}

func (u unit) failed() bool { return u.done && u.last().end.Result == result.Fail }

// prerequisites are the units of need that u waits for. Repetitions take turns, but
// the last waits for all that are left, so no step passes whose prerequisite fails.
func (u *unit) prerequisites(need *step) []unit {
	rest := need.units[min(u.repetition, len(need.units)-1):]
	if u.repetition == len(u.step.units)-1 {
		return rest
	}
	return rest[:1]
}

// waiting reports whether a prerequisite has yet to pass.
func (u *unit) waiting() bool {
	return slices.ContainsFunc(u.step.needs, func(need *step) bool {
		return slices.ContainsFunc(u.prerequisites(need), func(p unit) bool { return !p.done || p.failed() })
	})
}

func (s *step) done() bool {
	return !slices.ContainsFunc(s.units, func(u unit) bool { return !u.done })
}

func (s *step) admits(node string) bool {
	return len(s.Nodes) == 0 ||
		slices.ContainsFunc(s.Nodes, func(pattern string) bool { return text.Glob(pattern, node) })
}

// reopen queues every repetition again, keeping the attempts on record.
func (s *step) reopen() {
	for i := range s.units {
		s.earlier = append(s.earlier, s.units[i].ended...)
		s.units[i] = unit{step: s, repetition: i}
	}
}
