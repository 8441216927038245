package suite

import (
	"cmp"
	"errors"
	"time"

	"fabt/internal/work"
)

const loadDuration = 2 * time.Second

func load() []Step {
	var steps []Step
	for _, scenario := range work.LoadScenarios {
		step := Step{Name: string(scenario), Scenario: scenario, Spec: work.Spec{Size: 64 << 10, Depth: 16, Duration: loadDuration}}
		step.Measure = step.usualMeasure()
		steps = append(steps, step)
	}
	return steps
}

func (s *Step) completeLoad() error {
	switch {
	case !s.Scenario.IsLoad():
		return nil
	case s.Spec.Bytes > 0:
		return errors.New("the flows of a load stop together, so it takes a duration and no bytes")
	case s.Spec.Bidirectional:
		return errors.New("a load's pattern sets each flow's direction, so it takes no bidirectional")
	case s.Spec.Latency || s.Side != "":
		return errors.New("a load takes no latency or side; the scenarios victim and bystander time round trips under load")
	}
	s.Spec.Duration = cmp.Or(s.Spec.Duration, loadDuration)
	return nil
}
