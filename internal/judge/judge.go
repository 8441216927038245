// Package judge owns the verdict on a run. It and the packages under it are pure:
// a document and the user's criteria go in, and a list of objections comes out.
package judge

import (
	"fmt"

	"fabt/internal/judge/compare"
	"fabt/internal/judge/expect"
	"fabt/internal/result"
	"fabt/internal/text"
)

// Criteria are what a run is held against, beyond its own results.
type Criteria struct {
	Expect    *expect.File
	Baseline  *result.Document
	Threshold float64
}

// Run marks the known failures, says why each suspect is one, compares the run with its
// baseline or its libraries with each other, and gives the verdict.
func Run(doc *result.Document, c Criteria) {
	if c.Expect != nil {
		c.Expect.Apply(doc)
	}
	blameAdapters(doc)
	explain(doc)
	var err error
	switch {
	case c.Baseline != nil:
		doc.Comparison, err = compare.Runs(c.Baseline, doc, c.Threshold)
	case len(doc.Libraries) > 1:
		doc.Comparison, err = compare.Libraries(doc, c.Threshold)
	}
	if err != nil {
		// The results still stand, but a comparison that was asked for and not made is no pass.
		doc.Errors = append(doc.Errors, "no comparison was made: "+err.Error())
	}
	Verdict(doc)
}

// Saved judges a document that was read from a file. A saved pass must still follow
// from the steps. A saved failure that does not follow from them stands.
func Saved(doc *result.Document) {
	failed := doc.Verdict != result.VerdictPass
	Verdict(doc)
	if failed && len(doc.Objections) == 0 {
		doc.Errors = append(doc.Errors, "the run was recorded as failed")
		Verdict(doc)
	}
}

// Verdict makes the lists of objections and caveats, and marks the steps that they are about.
// The exit status and every report follow it, and decide nothing themselves.
func Verdict(doc *result.Document) { verdict(doc, true) }

// Part is Verdict for some steps of a run, whose other steps may earn its pass.
func Part(doc *result.Document) { verdict(doc, false) }

func verdict(doc *result.Document, whole bool) {
	found := append([]string{}, doc.Errors...)
	object := func(n int, noun, rest string) {
		if n > 0 {
			found = append(found, text.Plural(n, noun)+rest)
		}
	}
	switch {
	case doc.State == result.RunFinished:
	case doc.State == result.RunPending && len(doc.Errors) > 0: // they say why it did not start
	case doc.State == result.RunTimedOut:
		found = append(found, "the run timed out")
	case doc.State == result.RunCancelled:
		found = append(found, "the run was cancelled")
	default:
		found = append(found, fmt.Sprintf("the run is %s, not finished", doc.State))
	}
	steps := map[string]int{}
	var tested result.Counts
	for i := range doc.Steps {
		step := &doc.Steps[i]
		noteMissingFigure(step)
		noteMissedFloor(step)
		step.Objection = ""
		if !doc.Superseded(step) {
			step.Objection = objectTo(step, doc.Strict)
			tested.Add(step.Result)
		}
		steps[step.Objection]++
	}
	for _, objection := range stepObjections {
		object(steps[objection], "step", " "+objection)
	}
	object(nodesIn(doc, result.Lost), "node", " lost")
	object(nodesIn(doc, result.Suspended), "node", " suspended")
	object(len(doc.Suspects), "suspect", "")
	if c := doc.Comparison; c != nil {
		before := len(found)
		object(c.Regressions(), "regression", "")
		c.Undecided = undecided(doc)
		if doc.Strict && c.Undecided != "" {
			found = append(found, "the comparison is undecided under --strict: "+c.Undecided)
		}
		c.Objections = append([]string(nil), found[before:]...)
	}
	switch {
	case len(found) > 0 || !whole || tested.OK+tested.Flaky+tested.XPass > 0:
	case tested.XFail > 0:
		found = append(found, "no step is ok, and known failures alone do not show that anything works")
	default:
		found = append(found, "no step is ok")
	}
	doc.Objections, doc.Caveats, doc.Verdict = found, caveats(doc, tested), result.VerdictPass
	if len(found) > 0 {
		doc.Verdict = result.VerdictFail
	}
}

// What may be held against a step, each to follow "3 steps".
const (
	failed     = "failed"
	notRun     = "did not run"
	skipped    = "skipped under --strict"
	flaky      = "flaky under --strict"
	unexpected = "passed unexpectedly under --strict"
	unchecked  = "not fully checked under --strict"
)

var stepObjections = []string{failed, notRun, skipped, flaky, unexpected, unchecked}

var underStrict = map[result.Result]string{result.Skip: skipped, result.Flaky: flaky, result.XPass: unexpected}

// objectTo takes a result that this build does not know for a failure.
func objectTo(step *result.Step, strict bool) string {
	switch step.Result {
	case result.OK:
		if strict && len(step.Unchecked) > 0 {
			return unchecked
		}
		return ""
	case result.XFail:
		return ""
	case result.NotRun:
		return notRun
	case result.Skip, result.Flaky, result.XPass:
		if strict {
			return underStrict[step.Result]
		}
		return ""
	}
	return failed
}

func nodesIn(doc *result.Document, state result.NodeState) int {
	count := 0
	for i := range doc.Nodes {
		if doc.Nodes[i].State == state {
			count++
		}
	}
	return count
}
