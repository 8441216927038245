package suite

import (
	"errors"
	"slices"
	"time"

	"fabt/internal/work"
)

// healthRetries keeps a moment's load from draining a node.
const healthRetries = 3

func health() []Step {
	steps := []Step{
		{Name: "health/write", Spec: work.Spec{Op: work.Write, Size: 64 << 10, Depth: 16}},
		{Name: "health/read", Spec: work.Spec{Op: work.Read, Size: 64 << 10, Depth: 16}},
		{Name: "health/latency", Spec: work.Spec{Latency: true}},
	}
	for i := range steps {
		step := &steps[i]
		step.Scenario, step.Retries, step.Spec.Duration = work.HealthScenario, healthRetries, 100*time.Millisecond
		step.Measure = step.usualMeasure()
		if i > 0 {
			step.Needs = []string{steps[0].Name} // so that a dead adapter costs its timeouts once
		}
	}
	return steps
}

// ChecksHealth reports whether any of the steps is a health check.
func ChecksHealth(steps []Step) bool {
	return slices.ContainsFunc(steps, func(s Step) bool { return s.Scenario == work.HealthScenario })
}

// SetFloors gives each health check the floor that suits its measure. Zero leaves its own.
func SetFloors(steps []Step, minBandwidth int64, maxLatency time.Duration) {
	for i := range steps {
		switch step := &steps[i]; {
		case step.Scenario != work.HealthScenario:
		case step.Measure.IsRate() && minBandwidth > 0:
			step.MinBandwidth = minBandwidth
		case step.Measure == work.RoundTrip && maxLatency > 0:
			step.MaxLatency = maxLatency
		}
	}
}

func (s *Step) checkFloors() error {
	switch {
	case s.MinBandwidth > 0 && !s.Measure.IsRate():
		return errors.New("min-bandwidth is for a step that measures bandwidth or message-rate")
	case s.MaxLatency > 0 && s.Measure != work.RoundTrip:
		return errors.New("max-latency is for a step that measures latency")
	}
	return nil
}
