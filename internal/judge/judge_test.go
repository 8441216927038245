package judge

import (
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

const onlyKnown = "no step is ok, and known failures alone do not show that anything works"

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		results string
		change  func(*result.Document)
		want    string
	}{
		{"ok skip xfail xpass flaky", nil, ""},
		{"ok fail fail not-run", nil, "2 steps failed; 1 step did not run"},
		{"ok novel", nil, "1 step failed"},
		{"skip xfail", nil, onlyKnown},
		{"skip", nil, "no step is ok"},
		{"flaky", nil, ""},
		{"xpass xfail", nil, ""},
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

// wantVerdict judges a run, and compares "objections | caveats".
func wantVerdict(t *testing.T, doc *result.Document, c Criteria, want string) {
	t.Helper()
	doc.State = result.RunFinished
	Run(doc, c)
	got := strings.TrimSpace(strings.Join(doc.Objections, "; ") + " | " + strings.Join(doc.Caveats, "; "))
	if got != want || (doc.Verdict == result.VerdictPass) != strings.HasPrefix(want, "|") {
		t.Errorf("a %s with %q, want %q", doc.Verdict, got, want)
	}
}

func TestOnlyTheLastLibraryIsUnderTest(t *testing.T) {
	const earlier = "1 step failed under an earlier library, which does not count against the last"
	for history, want := range map[string]string{
		"fail ok": "| " + earlier, "ok fail ok": "| " + earlier, "skip flaky ok": "|",
		"ok fail": "1 step failed; 1 regression |", "fail fail": "1 step failed | " + earlier, "ok xfail": onlyKnown + " |",
	} {
		doc := &result.Document{Strict: true}
		for i, r := range strings.Fields(history) {
			doc.Libraries = append(doc.Libraries, "/lib"+strings.Repeat("+", i))
			doc.Steps = append(doc.Steps, result.Step{Name: "a", Result: result.Result(r), Under: result.Under{Library: doc.Libraries[i]}})
		}
		wantVerdict(t, doc, Criteria{}, want)
	}
}

func TestACheckThatDidNotHappenSaysSo(t *testing.T) {
	trip := result.Sample{Latency: result.Latency{P50: 1}}
	for want, step := range map[string]result.Step{
		"growth":                       {Unchecked: []string{"growth"}},
		"the latency was not measured": {Measure: work.RoundTrip, Samples: []result.Sample{{Seconds: 1}}},
		"the latency was not measured in 1 of 2 samples": {Measure: work.RoundTrip, Samples: []result.Sample{trip, {Seconds: 1}}},
	} {
		step.Result = result.OK
		doc := &result.Document{Steps: []result.Step{step}}
		wantVerdict(t, doc, Criteria{}, "| 1 step not fully checked")
		doc.Strict = true
		wantVerdict(t, doc, Criteria{}, "1 step not fully checked under --strict |")
		if got := strings.Join(doc.Steps[0].Unchecked, "; "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPassAfterCorruptionOrACrashSaysSo(t *testing.T) {
	after := func(r result.Result, cause result.Cause) result.Step {
		return result.Step{Result: r, Earlier: []result.EarlierAttempt{{Result: result.Fail, Cause: cause}}}
	}
	doc := &result.Document{Steps: []result.Step{after(result.OK, result.Corrupt), after(result.Flaky, result.Crash), after(result.OK, result.Hang)}}
	wantVerdict(t, doc, Criteria{}, "| 2 steps corrupted data or crashed in an earlier attempt")
}

func TestAPartNeedsNoPassOfItsOwn(t *testing.T) {
	for _, c := range []struct {
		result  result.Result
		library string
		want    result.Verdict
	}{
		{result.OK, "/base", result.VerdictPass}, {result.Fail, "/base", result.VerdictPass}, {result.Fail, "/new", result.VerdictFail},
		{result.XFail, "/new", result.VerdictPass}, {result.Skip, "/new", result.VerdictPass}, {result.NotRun, "/new", result.VerdictFail},
	} {
		step := result.Step{Result: c.result, Under: result.Under{Library: c.library}}
		doc := &result.Document{State: result.RunFinished, Libraries: []string{"/base", "/new"}, Steps: []result.Step{step}}
		Part(doc)
		if doc.Verdict != c.want {
			t.Errorf("%s under %s is a %s", c.result, c.library, doc.Verdict)
		}
	}
}

func TestARunOfSkipsSaysSo(t *testing.T) {
	doc := &result.Document{Steps: []result.Step{{Result: result.OK}, {Result: result.Skip}, {Result: result.Skip}, {Result: result.Skip}}}
	wantVerdict(t, doc, Criteria{}, "|")
	doc.Steps = append(doc.Steps, result.Step{Result: result.Skip})
	wantVerdict(t, doc, Criteria{}, "| little was tested: 4 of 5 steps skipped")
	doc.Strict = true
	wantVerdict(t, doc, Criteria{}, "4 steps skipped under --strict | little was tested: 4 of 5 steps skipped")
}

func TestAnUndecidedComparisonFailsUnderStrict(t *testing.T) {
	timed := func(r result.Result, bytes int64, seconds ...float64) *result.Document {
		s := result.Step{Name: "a", Result: r, Measure: work.Duration}
		for _, x := range seconds {
			s.Samples = append(s.Samples, result.Sample{Seconds: x, Bytes: bytes})
		}
		return &result.Document{State: result.RunFinished, Steps: []result.Step{s}}
	}
	for want, base := range map[string]*result.Document{
		"1 step with too few samples (both sides need --repeat 4)": timed(result.OK, 1, 1),
		"1 step inconclusive":             timed(result.OK, 1, 0.5, 0.6, 0.7, 1.5, 1.6),
		"1 step with another workload":    timed(result.OK, 2, 1, 1, 1, 1, 1),
		"no step was timed on both sides": timed(result.Skip, 1),
	} {
		doc, criteria := timed(result.OK, 1, 1, 1, 1, 1, 1), Criteria{Baseline: base, Threshold: 0.1}
		wantVerdict(t, doc, criteria, "| the comparison is undecided: "+want)
		doc.Strict = true
		wantVerdict(t, doc, criteria, "the comparison is undecided under --strict: "+want+" |")
		if len(doc.Comparison.Objections) != 1 {
			t.Errorf("%s: compare would pass", want)
		}
	}
	fixed := timed(result.OK, 1, 1)
	fixed.Strict = true
	wantVerdict(t, fixed, Criteria{Baseline: timed(result.Fail, 1)}, "|")
}
