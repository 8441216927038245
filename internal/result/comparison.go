package result

import (
	"slices"

	"fabt/internal/work"
)

// Comparison says how a run differs from its baseline.
type Comparison struct {
	// Base and New name the two sides: run ids, or the folders of an A/B run.
	Base string `json:"base"`
	New  string `json:"new"`
	// Threshold is the least slowdown that counts, as a fraction.
	Threshold float64 `json:"threshold"`
	// Alpha bounds the chance that noise alone makes any step a regression.
	Alpha float64 `json:"alpha"`
	// SamplesNeeded is how many samples on each side let every step be judged.
	SamplesNeeded int          `json:"samples_needed,omitempty"`
	Steps         []Difference `json:"steps,omitempty"`
	Environment   []Setting    `json:"environment,omitempty"`
	// Objections is the comparison's part of the run's, and alone decides `fabtrun compare`.
	Objections []string `json:"objections,omitempty"`
	// Undecided says what the comparison could not tell. Under --strict that is an objection too.
	Undecided string `json:"undecided,omitempty"`
}

// Change is what became of a step.
type Change string

// The changes.
const (
	NewlyFailing  Change = "newly-failing"
	Slower        Change = "slower"
	NewlySkipped  Change = "newly-skipped"
	Missing       Change = "missing"
	Added         Change = "added"
	Fixed         Change = "fixed"
	Faster        Change = "faster"
	StillFailing  Change = "still-failing"
	OtherWorkload Change = "other-workload"
	Inconclusive  Change = "inconclusive"
	TooFewSamples Change = "too-few-samples"
	Unchanged     Change = "unchanged"
)

// Changes lists every change, the gravest first.
var Changes = []Change{
	NewlyFailing, Slower, NewlySkipped, Missing, Added, Fixed, Faster, StillFailing, OtherWorkload,
	Inconclusive, TooFewSamples, Unchanged,
}

// Difference compares one step of the two sides.
type Difference struct {
	Name string `json:"name"`
	Under
	Change Change `json:"change"`
	// Regression is true when this difference fails the run.
	Regression bool `json:"regression"`
	// A result is empty on the side that lacks the step.
	BaseResult Result `json:"base_result,omitempty"`
	NewResult  Result `json:"new_result,omitempty"`
	Detail     string `json:"detail,omitempty"`

	// The rest is set when both sides were timed on the same workload.
	Measure work.Measure `json:"measure,omitempty"`
	Base    Summary      `json:"base,omitzero"`
	New     Summary      `json:"new,omitzero"`
	// Slowdown is the extra time that the same work takes, as a fraction; negative when faster.
	Slowdown float64 `json:"slowdown,omitempty"`
	// Drift is the part of a difference, as a fraction, that two separate runs may show by themselves.
	Drift float64 `json:"drift,omitempty"`
	// P is the p-value of the rest, adjusted for the number of steps compared.
	P float64 `json:"p,omitempty"`
	// Gross marks a change so far beyond the noise that it counts whatever P is.
	Gross bool `json:"gross,omitempty"`
}

// Setting is one thing that differs between the two environments.
type Setting struct {
	Name string `json:"name"`
	Base string `json:"base"`
	New  string `json:"new"`
}

// Superseded reports whether a step ran under a library other than the last of
// several. It is then a base to compare with, and not under test.
func (d *Document) Superseded(s *Step) bool {
	n := len(d.Libraries)
	return n > 1 && s.Library != d.Libraries[n-1] && slices.Contains(d.Libraries, s.Library)
}

// Regressions counts the differences that fail the run. A nil comparison has none.
func (c *Comparison) Regressions() int {
	if c == nil {
		return 0
	}
	count := 0
	for i := range c.Steps {
		if c.Steps[i].Regression {
			count++
		}
	}
	return count
}

// Regressed reports whether any difference fails the run.
func (c *Comparison) Regressed() bool { return c.Regressions() > 0 }
