package judge

import (
	"fmt"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// nearlyAll is the percentage of skipped steps from which a run says little.
const nearlyAll = 80

// caveats lists what the verdict does not cover, unless an objection says it already.
func caveats(doc *result.Document, tested result.Counts) []string {
	var found []string
	if tested.Skipped > 0 && tested.Skipped*100 >= tested.Tests*nearlyAll {
		found = append(found, fmt.Sprintf("little was tested: %d of %s skipped", tested.Skipped, text.Plural(tested.Tests, "step")))
	}
	partly, earlier, recovered, unrepeated := 0, 0, 0, 0
	for i := range doc.Steps {
		step := &doc.Steps[i]
		if result.Passed(step.Result) && !doc.Superseded(step) && slices.ContainsFunc(step.Earlier, grave) {
			recovered++
		}
		if len(step.Unrepeated) > 0 && !doc.Superseded(step) {
			unrepeated++
		}
		switch {
		case doc.Superseded(step) && objectTo(step, false) == failed:
			earlier++
		case result.Passed(step.Result) && len(step.Unchecked) > 0 && step.Objection != unchecked:
			partly++
		}
	}
	if recovered > 0 {
		found = append(found, text.Plural(recovered, "step")+" corrupted data or crashed in an earlier attempt")
	}
	if unrepeated > 0 {
		found = append(found, text.Plural(unrepeated, "case")+" failed only in shared processes")
	}
	if partly > 0 {
		found = append(found, text.Plural(partly, "step")+" not fully checked")
	}
	if c := doc.Comparison; c != nil && c.Undecided != "" && !doc.Strict {
		found = append(found, "the comparison is undecided: "+c.Undecided)
	}
	if earlier > 0 {
		found = append(found, text.Plural(earlier, "step")+" failed under an earlier library, which does not count against the last")
	}
	return found
}

func grave(a result.EarlierAttempt) bool { return a.Cause == result.Corrupt || a.Cause == result.Crash }

// noteMissingFigure keeps a step that measured nothing from being a plain ok.
func noteMissingFigure(step *result.Step) {
	if step.Measure == "" || !result.Passed(step.Result) {
		return
	}
	have := len(step.Values(result.Figure(step.Measure)))
	note := fmt.Sprintf("the %s was not measured", step.Measure)
	if have > 0 {
		note += fmt.Sprintf(" in %d of %d samples", len(step.Samples)-have, len(step.Samples))
	}
	if have == 0 || have < len(step.Samples) {
		step.Unchecked = result.Union(slices.Clip(step.Unchecked), []string{note})
	}
}

// undecided says what the document's comparison could not tell, if anything.
func undecided(doc *result.Document) string {
	c := doc.Comparison
	counts, timed := map[result.Change]int{}, false
	for i := range c.Steps {
		counts[c.Steps[i].Change]++
		timed = timed || c.Steps[i].Measure != ""
	}
	tooFew := " with too few samples"
	if c.SamplesNeeded > 0 {
		tooFew += fmt.Sprintf(" (both sides need --repeat %d)", c.SamplesNeeded)
	}
	var parts []string
	for _, kind := range []struct {
		change result.Change
		words  string
	}{{result.TooFewSamples, tooFew}, {result.Inconclusive, " inconclusive"}, {result.OtherWorkload, " with another workload"}} {
		if n := counts[kind.change]; n > 0 {
			parts = append(parts, text.Plural(n, "step")+kind.words)
		}
	}
	// A run without timed steps, such as conformance, is decided by its results.
	hasSpeeds := slices.ContainsFunc(doc.Steps, func(s result.Step) bool { return s.Measure != "" })
	// Nor has a step that the base failed any speed to keep.
	if len(parts) == 0 && hasSpeeds && !timed && !c.Regressed() && counts[result.Fixed] == 0 {
		return "no step was timed on both sides"
	}
	return strings.Join(parts, ", ")
}
