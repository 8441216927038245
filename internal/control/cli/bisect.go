package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"fabt/internal/result"
)

// The statuses that git bisect run takes for a commit that cannot be tested, and for an order to stop.
const (
	exitUntestable = 125
	exitAbort      = 130
)

func bisectFlag() cli.Flag {
	return switchFlag(judging, "bisect", "exit as git bisect run wants: 0 for good, 1 for bad, and 125 if the run cannot tell")
}

// bisectError carries the exit status of --bisect.
type bisectError struct {
	error
	status int
}

func (e bisectError) Unwrap() error { return e.error }

// accusing are the causes that the library under test answers for.
var accusing = []result.Cause{result.Corrupt, result.Crash, result.Hang, result.Violation, result.Leak, result.PeerLost, result.Slow}

// forBisect gives a run that came to a verdict the status that git bisect run wants.
func forBisect(doc *result.Document, err error) error {
	switch {
	case err == nil:
		return nil
	case doc.State == result.RunCancelled:
		return bisectError{err, exitAbort}
	case errors.Is(err, errFailed) && accuses(doc):
		return bisectError{err, exitFail}
	}
	return untestable(err)
}

func untestable(err error) error {
	say("--bisect: this run cannot tell good from bad")
	return bisectError{err, exitUntestable}
}

// bisecting makes any other end of an action untestable, under --bisect.
func bisecting(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		err := action(c)
		_, judged := errors.AsType[bisectError](err)
		if err == nil || judged || !c.Bool("bisect") {
			return err
		}
		return untestable(err)
	}
}

// accuses is false of a run that failed only for want of a node, a resource or a step that could run.
func accuses(doc *result.Document) bool {
	return len(doc.Suspects) > 0 || doc.Comparison != nil && doc.Comparison.Regressions() > 0 || slices.ContainsFunc(doc.Steps, func(s result.Step) bool {
		return s.Objection != "" && slices.ContainsFunc(s.AllFailures(), func(f result.Finding) bool { return slices.Contains(accusing, f.Cause) })
	})
}
