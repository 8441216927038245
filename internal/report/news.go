package report

import (
	"cmp"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"fabt/internal/result"
	"fabt/internal/text"
)

// mostNews bounds the findings that a headline names.
const mostNews = 4

// news names what to look at first: suspects, new failures, slowdowns, and only without those the old failures.
func (v *view) news() []item {
	var all []item
	if !v.comparing {
		for i := range v.doc.Suspects {
			all = append(all, item{"suspect", suspectTitle(&v.doc.Suspects[i])})
		}
		for _, n := range v.doc.Nodes {
			if n.State == result.Lost || n.State == result.Suspended {
				all = append(all, item{"node " + string(n.State), result.Because(result.Cause(n.Name), n.Reason)})
			}
		}
	}
	// A sweep's failures are only the evidence against its suspects.
	if len(v.doc.Suspects) == 0 {
		term := "failed"
		if v.doc.Comparison != nil {
			term = "newly failing"
		}
		all = append(all, v.failureNews(term, v.newFailure)...)
	}
	all = append(all, v.regressionNews()...)
	if len(all) == 0 && !v.comparing {
		all = append(v.failureNews("still failing", v.oldFailure), v.notRunNews()...)
	}
	if more := len(all) - mostNews; more > 0 {
		all = append(all[:mostNews], item{"and", fmt.Sprintf("%d more", more)})
	}
	return append(all, v.interruption()...)
}

func (v *view) failureNews(term string, wanted func(*result.Step) bool) []item {
	var items []item
	for _, steps := range v.alike(wanted) {
		s := steps[0]
		// Only the last library's failures are news, so its folder would say nothing.
		names := bracketed(labelWithoutLibrary(s), string(s.Standing))
		if len(steps) > 1 {
			names += " and " + text.Plural(len(steps)-1, "more step")
		}
		if where := process(s.Failure); where != "" {
			names += ", in " + where
		}
		items = append(items, item{term, names + ": " + cmp.Or(result.Because(s.Cause, s.Detail), "no reason was recorded")})
	}
	return items
}

// notRunNews says why a finished run left steps out.
func (v *view) notRunNews() []item {
	var left []*result.Step
	for i := range v.doc.Steps {
		if s := &v.doc.Steps[i]; s.Result == result.NotRun && s.Objection != "" {
			left = append(left, s)
		}
	}
	if len(left) == 0 || v.doc.State != result.RunFinished {
		return nil
	}
	names := label(left[0])
	if len(left) > 1 {
		names += " (and " + text.Plural(len(left)-1, "more step") + ")"
	}
	return []item{{"not run", result.Because(result.Cause(names), left[0].Detail)}}
}

// regressionNews has the regressions that are no step's own failure.
func (v *view) regressionNews() []item {
	if v.doc.Comparison == nil {
		return nil
	}
	var items []item
	for _, d := range gravestFirst(v.doc.Comparison, regressedWithoutFailing) {
		line := timedLabel(d)
		if d.Measure != "" {
			line += ": " + speedChange(d)
		}
		items = append(items, item{words(d.Change), line})
	}
	return items
}

func regressedWithoutFailing(d *result.Difference) bool {
	return d.Regression && toneOf(cmp.Or(d.NewResult, result.Skip)) != bad
}

// interruption says how much of a stopped run is left, and how to run that.
func (v *view) interruption() []item {
	doc := v.doc
	left := result.Count(doc.Steps).NotRun
	stopped := doc.Reason != "" || slices.Contains([]result.State{result.RunCancelled, result.RunTimedOut, result.RunPaused}, doc.State)
	if v.comparing || doc.State == result.RunFinished || !stopped || neverStarted(doc) {
		return nil
	}
	how := "to go on: fabtrun resume " + shellescape.Quote(doc.Dir)
	if doc.Dir == "" {
		how = "only a run with --dir can be resumed"
	}
	if left > 0 {
		how = fmt.Sprintf("%d of %s never ran; %s", left, text.Plural(len(doc.Steps), "step"), how)
	}
	return []item{{"unfinished", how}}
}
