package result

import (
	"strings"

	"fabt/internal/work"
)

// Upgrade fills in what a document of the first release, or one that another tool
// cut down to the required fields, does not say. Only here is a step's name read
// for its meaning.
func (d *Document) Upgrade() {
	for i := range d.Steps {
		step := &d.Steps[i]
		if step.Scenario != "" {
			continue
		}
		if step.Reference != "" {
			step.Scenario = work.CaseScenario
		}
		if step.Failure != nil && step.Failures == nil {
			step.Failures = []Finding{{Result: Fail, Cause: step.Cause, Detail: step.Detail, Failure: Failure{Node: step.Failure.Node, Program: step.Failure.Program}}}
		}
		group, set, _ := strings.Cut(step.Name, "/")
		modes, err := work.ParseModes(set)
		if group != "get" && group != "put" {
			continue
		}
		// Without a measure, no slowdown could ever be found.
		if d.Fabt == "" && step.Measure == "" && !modes.Has(work.Cancel) {
			step.Measure = work.Duration
		}
		if d.Suite == "classic" && err == nil {
			spec := work.Spec{Modes: modes}.WithDefaults()
			spec.Bytes, spec.Duration = 0, 0 // a flag may have changed them
			step.Work, step.Side = &spec, work.Program(group)
		}
	}
}
