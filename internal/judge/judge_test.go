package judge

import (
	"strings"
	"testing"

	"fabt/internal/result"
)

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		results string
		change  func(*result.Document)
		want    string
	}{
		{"ok skip xfail xpass flaky", nil, ""},
		{"ok fail fail not-run", nil, "2 steps failed; 1 step did not run"},
		{"ok novel", nil, "1 step failed"},
		{"skip xfail", nil, "no step is ok"},
		{"", nil, "no step is ok"},
		{"ok xfail", func(d *result.Document) { d.Strict = true }, ""},
		{"ok skip", func(d *result.Document) { d.Strict = true }, "1 step skipped under --strict"},
		{"ok flaky xpass", func(d *result.Document) { d.Strict = true }, "1 step flaky under --strict; 1 step passed unexpectedly under --strict"},
		{"ok", func(d *result.Document) { d.State = result.RunTimedOut }, "the run timed out"},
		{"ok", func(d *result.Document) { d.State = result.RunCancelled }, "the run was cancelled"},
		{"ok", func(d *result.Document) { d.State = result.RunPaused }, "the run is paused, not finished"},
		{"ok", func(d *result.Document) {
			d.Nodes = []result.Node{{State: result.Lost}, {State: result.Suspended}, {State: result.Idle}}
		}, "1 node lost; 1 node suspended"},
		{"ok", func(d *result.Document) { d.Suspects = []result.Suspect{{}} }, "1 suspect"},
		{"ok", func(d *result.Document) {
			d.Comparison = &result.Comparison{Steps: []result.Difference{{Regression: true}, {}}}
		}, "1 regression"},
	} {
		doc := &result.Document{State: result.RunFinished}
		for r := range strings.FieldsSeq(c.results) {
			doc.Steps = append(doc.Steps, result.Step{Result: result.Result(r)})
		}
		if c.change != nil {
			c.change(doc)
		}
		Verdict(doc)
		if got := strings.Join(doc.Objections, "; "); got != c.want || (doc.Verdict == result.VerdictPass) != (c.want == "") {
			t.Errorf("%q is a %s with %q, want %q", c.results, doc.Verdict, got, c.want)
		}
	}
}

func TestASavedVerdictCanOnlyGetWorse(t *testing.T) {
	for _, c := range []struct {
		verdict result.Verdict
		step    result.Result
		want    string
	}{
		{result.VerdictPass, result.OK, ""},
		{result.VerdictPass, result.Fail, "1 step failed"},
		{result.VerdictFail, result.OK, "the run was recorded as failed"},
	} {
		doc := &result.Document{State: result.RunFinished, Verdict: c.verdict, Steps: []result.Step{{Result: c.step}}}
		Saved(doc)
		if got := strings.Join(doc.Objections, "; "); got != c.want {
			t.Errorf("a saved %s with a step that is %s has the objections %q", c.verdict, c.step, got)
		}
	}
}
