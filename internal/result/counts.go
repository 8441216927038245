package result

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
