package result

import (
	"fmt"
)

// Counts sorts a run's steps by result. The other fields add up to Tests.
type Counts struct {
	Tests, OK, Failed, NotRun, Skipped, Flaky, XFail, XPass int
}

// Count counts the steps. A result that this build does not know is a failure.
func Count(steps []Step) Counts {
	var c Counts
	for i := range steps {
		c.Add(steps[i].Result)
	}
	return c
}

// Add counts one more step.
func (c *Counts) Add(r Result) {
	c.Tests++
	switch r {
	case OK:
		c.OK++
	case NotRun:
		c.NotRun++
	case Skip:
		c.Skipped++
	case Flaky:
		c.Flaky++
	case XFail:
		c.XFail++
	case XPass:
		c.XPass++
	default:
		c.Failed++
	}
}

// Passed reports whether a step with this result ran and worked.
func Passed(r Result) bool {
	return r == OK || r == Flaky || r == XPass
}

// Judge sets the verdict: a pass, unless there is an objection.
func (d *Document) Judge() {
	d.Verdict = VerdictPass
	if len(d.Objections()) > 0 {
		d.Verdict = VerdictFail
	}
}

// Objections lists, in words, everything that fails the run.
func (d *Document) Objections() []string {
	var found []string
	object := func(n int, noun, rest string) {
		if n > 0 {
			found = append(found, Plural(n, noun)+rest)
		}
	}
	switch d.State {
	case RunFinished:
	case RunTimedOut:
		found = append(found, "the run timed out")
	case RunCancelled:
		found = append(found, "the run was cancelled")
	default:
		found = append(found, fmt.Sprintf("the run is %s, not finished", d.State))
	}
	c := Count(d.Steps)
	object(c.Failed, "step", " failed")
	object(c.NotRun, "step", " did not run")
	object(d.nodesIn(Lost), "node", " lost")
	object(d.nodesIn(Suspended), "node", " suspended")
	object(len(d.Suspects), "suspect", "")
	object(d.Comparison.Regressions(), "regression", "")
	if d.Strict {
		object(c.Skipped, "step", " skipped under --strict")
		object(c.Flaky, "step", " flaky under --strict")
		object(c.XPass, "step", " passed unexpectedly under --strict")
	}
	if c.OK == 0 && len(found) == 0 {
		found = append(found, "no step is ok")
	}
	return found
}

func (d *Document) nodesIn(state NodeState) int {
	count := 0
	for i := range d.Nodes {
		if d.Nodes[i].State == state {
			count++
		}
	}
	return count
}
