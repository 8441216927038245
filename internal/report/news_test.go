package report

import (
	"fmt"
	"strings"
	"testing"

	"fabt/internal/judge"
	"fabt/internal/result"
)

// readable lists the formats that put things in words.
var readable = []string{"text", "markdown", "html", "junit", "bench"}

// regressedRun has one new failure and one slowdown among 56 old failures of four kinds.
func regressedRun(t *testing.T) *result.Document {
	t.Helper()
	build := func(rate float64, ninth result.Step) *result.Document {
		steps := perfRun(1, 8, 1).Steps[:3]
		for i := range steps[1].Samples {
			steps[1].Samples[i].BytesPerSecond = rate
		}
		for i := range 57 {
			s := failedStep(fmt.Sprint("old/", i))
			s.Cause, s.Detail = result.Violation, fmt.Sprintf("fi_%s returned %d", []string{"send", "recv", "read", "write"}[i%4], i)
			if i == 8 {
				s = ninth
			}
			steps = append(steps, s)
		}
		return document("mine", steps...)
	}
	return compared(t, build(222e6, timedStep("put/new", 1)), build(171e6, failedStep("put/new")))
}

// firstLines is what a reader sees first.
func firstLines(format, report string) string {
	switch format {
	case "html":
		_, report, _ = strings.Cut(report, "<body>")
	case "junit":
		_, report, _ = strings.Cut(report, "</properties>")
	}
	return report[:min(len(report), 1200)]
}

func TestTheHeadlineSaysWhyAStepDidNotRun(t *testing.T) {
	doc := document("mine", timedStep("a", 1), result.Step{Name: "b", Result: result.NotRun, Detail: "too few usable nodes were left"})
	headline, _, _ := strings.Cut(render(t, "text", doc, Options{}), "\n\n")
	wantAll(t, headline, "not run: b: too few usable nodes were left")
}

func TestEveryFormatOpensWithWhatIsNew(t *testing.T) {
	doc := regressedRun(t)
	for _, format := range readable {
		wantAll(t, firstLines(format, written(t, format, doc, Options{})), "put/new", "corrupt: session 0", "171 MB/s, was 222 MB/s (-23.0%)")
	}
	wantAll(t, firstLines("json", written(t, "json", doc, Options{})), "2 regressions")
	text := written(t, "text", doc, Options{})
	if strings.Count(text, " returned ") != 4 || strings.Count(text, "repeat:") != 1 {
		t.Errorf("the old failures are not folded:\n%s", text)
	}
	wantAll(t, written(t, "html", doc, Options{}), "<summary><h2>Failures that the base has too")
}

func TestFailuresThatShareACauseAreToldOnce(t *testing.T) {
	doc := document("classic", failedStep("a/hung"), failedStep("a/1"), failedStep("a/2"), failedStep("a/elsewhere"))
	doc.Steps[0].Cause, doc.Steps[2].Detail, doc.Steps[3].Failure.Node = result.Hang, "session 3, offset 8: expected 0b, got 1f", "n2"
	text := squeezed(render(t, "text", doc, Options{}))
	wantAll(t, text, "Failures:\na/1, and 1 more step that failed alike\n", "alike: a/2\n", "\na/elsewhere\n", "\na/hung\n")
}

func TestEveryFailureOfAStepIsTold(t *testing.T) {
	doc := document("classic", failedStep("get/default"))
	s := &doc.Steps[0]
	hang := result.Finding{Cause: result.Hang, Detail: "no progress", Failure: result.Failure{Node: "n2", Program: "fabtput"}}
	s.Failures = []result.Finding{hang, {Cause: s.Cause, Detail: s.Detail, Failure: *s.Failure}, hang}
	for _, format := range []string{"text", "markdown", "html", "junit"} {
		text := render(t, format, doc, Options{})
		wantAll(t, text, "hang: no progress", "fabtput on n2, 2 times")
		if strings.Count(text, "also") != 1 {
			t.Errorf("%s repeats the deciding failure:\n%s", format, text)
		}
	}
}

func TestTheHeadlineNamesTheSuspect(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html", "bench"} {
		wantAll(t, firstLines(format, render(t, format, swept(4, 0), Options{})), "node n2 is slow")
	}
	wantAll(t, render(t, "text", swept(4, 0), Options{}), "FAIL: 2 suspects.\n  suspect: node n2 is slow\n")
}

func TestAFixIsGreenAndShowsWhatItFixed(t *testing.T) {
	doc := document("classic", failedStep("get/a"), caseStep("get/a", result.OK))
	doc.Libraries, doc.Steps[0].Library, doc.Steps[1].Library = []string{"/old", "/new"}, "/old", "/new"
	judge.Run(doc, judge.Criteria{})
	for _, format := range []string{"text", "markdown", "html", "junit"} {
		wantAll(t, written(t, format, doc, Options{}), "PASS", "failed under an earlier library", "fabtget: listening")
	}
	if got := statuses(readJUnit(t, written(t, "junit", doc, Options{}))); got != "skipped skipped passed" {
		t.Errorf("the cases are %s", got)
	}
}

func TestWhatWasNotCheckedShows(t *testing.T) {
	doc := document("classic", timedStep("get/default", 1), timedStep("soak/churn", 1), caseStep("cq/a", result.OK))
	doc.Upgrade()
	for i := range doc.Steps {
		doc.Steps[i].Unchecked = []string{"too short to judge growth"}
	}
	doc.Steps[1].Retaken = 2
	for _, format := range readable {
		text := render(t, format, doc, Options{})
		wantAll(t, firstLines(format, text), "3 steps not fully checked")
		wantAll(t, text, "too short to judge growth", "2 attempts taken again after a pause")
	}
	wantAll(t, squeezed(render(t, "text", doc, Options{})), "\ndefault 1.00 - ok\n", "\nchurn 1.00 - ok (unchecked)\n", "\ncq 1 1 (unchecked) 0")
	doc.Strict = true
	if got := statuses(readJUnit(t, render(t, "junit", doc, Options{}))); got != "failed failed failed" {
		t.Errorf("under --strict the cases are %s", got)
	}
}

func TestAnUndecidedComparisonSaysSo(t *testing.T) {
	doc := compared(t, perfRun(1, 3, 1), perfRun(2, 3, 1))
	for _, format := range readable {
		var alone strings.Builder
		if err := WriteComparison(&alone, format, doc, Options{}); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{alone.String(), written(t, format, doc, Options{})} {
			wantAll(t, firstLines(format, text), "comparison is undecided: 18 steps with too few samples")
		}
	}
}

func TestAnInterruptedRunSaysHowToGoOn(t *testing.T) {
	doc := mixedRun()
	doc.State, doc.Dir = result.RunCancelled, "/runs/my run"
	text := squeezed(render(t, "text", doc, Options{}))
	wantAll(t, text, "1 of 10 steps never ran; to go on: fabtrun resume '/runs/my run'\n\n10 tests, 4 succeeded, 2 failed")
	doc.Dir = ""
	wantAll(t, render(t, "markdown", doc, Options{}), "only a run with --dir can be resumed")
}

func TestARunThatCouldNotStartIsRed(t *testing.T) {
	doc := &result.Document{Suite: "perf", State: result.RunPending, Errors: []string{"the run could not start: no device ib9"}}
	const want = "## FAIL: fabt perf\n\nThe run could not start: no device ib9.\n\n### What ran\n\n- **suite:** perf\n\n"
	if got := render(t, "markdown", doc, Options{}); got != want {
		t.Errorf("got %q", got)
	}
	wantAll(t, render(t, "html", doc, Options{}), `<header class="bad">`, "<p>The run could not start: no device ib9.</p>\n</header>")
	wantAll(t, render(t, "junit", doc, Options{}), `tests="1" failures="1"`, `<failure message="the run could not start: no device ib9"`)
}

func TestARowsRatesAgree(t *testing.T) {
	doc := perfRun(1, 1, 1)
	doc.Steps[0].Samples[0] = result.Sample{BytesPerSecond: 4096e3, OpsPerSecond: 1200} // some calls were short
	wantAll(t, squeezed(render(t, "text", doc, Options{})), "write/4KiB 4.10 1000 ")
	wantAll(t, render(t, "bench", doc, Options{}), " 4.096 MB/s 1000 ops/s")
}

func TestNoFormatShowsASecret(t *testing.T) {
	const secret = "5ec2e7c0ffee"
	doc, earlier := runWithText("tame"), runWithText("tame")
	said := "key " + secret
	doc.Nodes[0].Env = map[string]string{"FI_OPX_UUID": secret, "FI_CXI_PROV_KEY_CACHE": "0"}
	doc.Reason, doc.Nodes[0].Reason, doc.Warnings, doc.Errors, doc.Suspects[0].Evidence = said, said, []string{said}, []string{said}, []string{said}
	doc.Comparison.Steps[0].Detail, doc.Comparison.Environment = said, []result.Setting{{Name: "FI_OPX_UUID", Base: "old" + secret[:6], New: secret}}
	for i := range doc.Steps {
		s := &doc.Steps[i]
		s.Env, s.Detail, s.Unchecked = doc.Nodes[0].Env, said, []string{said}
		s.Failure = &result.Failure{LogTail: said, Repeat: "env FI_OPX_UUID=" + secret + " fabtrun"}
		s.Failures, s.Earlier = []result.Finding{{Detail: said, Failure: *s.Failure}}, []result.EarlierAttempt{{Detail: said, Failure: s.Failure}}
	}
	earlier.Steps, earlier.RunID = doc.Steps, "earlier"
	for _, format := range Formats {
		text := render(t, format, doc, Options{History: []*result.Document{earlier}})
		wantAll(t, text, result.Mask, "FI_CXI_PROV_KEY_CACHE")
		if strings.Contains(text, secret[:6]) {
			t.Errorf("%s shows the secret", format)
		}
	}
	if doc.Nodes[0].Env["FI_OPX_UUID"] != secret || doc.Steps[0].Failure.LogTail != said {
		t.Error("the document itself was changed")
	}
}
