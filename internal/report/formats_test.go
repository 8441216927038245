package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/joshdk/go-junit"
	"golang.org/x/perf/benchfmt"

	"fabt/internal/judge"
	"fabt/internal/judge/compare"
	"fabt/internal/result"
)

func compared(t *testing.T, base, doc *result.Document) *result.Document {
	t.Helper()
	judge.Run(doc, judge.Criteria{Baseline: base, Threshold: compare.DefaultThreshold})
	if doc.Comparison == nil {
		t.Fatal(doc.Errors)
	}
	return doc
}

// history makes earlier perf runs, a day apart. One step fails in one of them.
func history(n int) []*result.Document {
	var runs []*result.Document
	for i := range n {
		doc := perfRun(uint64(10+i), 5, 1)
		doc.RunID, doc.Started = fmt.Sprint(4700+i), doc.Started.Add(time.Duration(i-n)*24*time.Hour)
		runs = append(runs, doc)
	}
	runs[1].Steps[0].Result, runs[1].Steps[0].Cause = result.Fail, result.Hang
	for _, doc := range runs {
		judge.Verdict(doc)
	}
	return runs
}

func readJUnit(t *testing.T, text string) junit.Suite {
	t.Helper()
	suites, err := junit.Ingest([]byte(text))
	if err != nil || len(suites) != 1 {
		t.Fatalf("%d suites, %v:\n%s", len(suites), err, text)
	}
	return suites[0]
}

func statuses(suite junit.Suite) string {
	var words []string
	for _, test := range suite.Tests {
		words = append(words, string(test.Status))
	}
	return strings.Join(words, " ")
}

func TestJUnit(t *testing.T) {
	doc := mixedRun()
	text := render(t, "junit", doc, Options{})
	suite := readJUnit(t, text)
	if got := statuses(suite); got != "passed passed passed skipped passed passed failed passed skipped error" {
		t.Errorf("the cases are %s", got)
	}
	wantAll(t, text, `tests="10" failures="1" errors="1" skipped="2"`, `classname="fabt.classic.get" name="get/default" time="6.190"`)
	wantAll(t, suite.Tests[6].Error.Error(), "corrupt: session 0", "fabtget: listening", "fabtrun --provider tcp --only put/reregister")
	doc.Strict = true
	if got := statuses(readJUnit(t, render(t, "junit", doc, Options{}))); got != "passed passed passed failed passed failed failed failed skipped error" {
		t.Errorf("under --strict the cases are %s", got)
	}
}

func TestJUnitIsGreenOnlyForAPass(t *testing.T) {
	for name, spoil := range map[string]func(*result.Document){
		"":          func(*result.Document) {},
		"cancelled": func(d *result.Document) { d.State = result.RunCancelled },
		"node lost": func(d *result.Document) { d.Nodes[1].State = result.Lost },
		"no steps":  func(d *result.Document) { d.Steps = nil },
		"suspect":   func(d *result.Document) { d.Suspects = []result.Suspect{{Kind: "node", Nodes: []string{"n2"}}} },
		"slower":    func(d *result.Document) { compared(t, perfRun(2, 8, 0.5), d) },
	} {
		doc := perfRun(1, 8, 1)
		spoil(doc)
		totals := readJUnit(t, render(t, "junit", doc, Options{})).Totals
		if green := totals.Failed+totals.Error == 0; green != (name == "") {
			t.Errorf("%q: %+v", name, totals)
		}
	}
}

// The results here would give the opposite verdicts, so a format that judged for itself would show.
func TestFormatsOnlyRepeatTheJudge(t *testing.T) {
	refused := document("classic", timedStep("get/default", 1))
	refused.Verdict, refused.Objections, refused.Steps[0].Objection = result.VerdictFail, []string{"a new rule was broken"}, "broke it"
	excused := mixedRun()
	excused.Verdict, excused.Strict = result.VerdictPass, true
	for _, format := range Formats {
		if format != "junit" {
			wantAll(t, written(t, format, refused, Options{}), " new rule was broken")
		}
		if text := written(t, format, excused, Options{}); strings.Contains(text, "FAIL") {
			t.Errorf("%s fails a run that passed:\n%s", format, text)
		}
	}
	wantAll(t, written(t, "json", excused, Options{}), `"verdict": "pass"`, `"objections": []`)
	wantAll(t, written(t, "junit", refused, Options{}), `tests="1" failures="1" errors="0"`)
	wantAll(t, written(t, "junit", excused, Options{}), `tests="10" failures="0" errors="0"`)
}

func readBench(t *testing.T, text string) []*benchfmt.Result {
	t.Helper()
	var results []*benchfmt.Result
	for reader := benchfmt.NewReader(strings.NewReader(text), "report"); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Fatal(record)
		case *benchfmt.Result:
			results = append(results, record.Clone())
		}
	}
	return results
}

func TestBenchKeepsEverySample(t *testing.T) {
	doc := perfRun(1, 4, 1)
	doc.Steps[0].Library, doc.Steps[0].Samples[0].BytesPerSecond = "/opt/new lib", 2e9
	results := readBench(t, render(t, "bench", doc, Options{}))
	if rate, _ := results[0].Value("B/s"); len(results) != 4*len(doc.Steps) || rate != 2e9 ||
		results[0].Name.String() != "Fabt/bandwidth/write/4KiB/libfabric=opt_new_lib" {
		t.Errorf("%d results, the first %+v", len(results), results[0])
	}
	wantAll(t, render(t, "bench", mixedRun(), Options{}), "\nBenchmarkFabt/get/default 1 6190000000 ns/op 1.36421 MB/s\n", "# put/reregister: fail\n")
}

func TestMarkdown(t *testing.T) {
	text := render(t, "markdown", mixedRun(), Options{})
	if !strings.HasPrefix(text, "## FAIL: fabt classic on tcp, libfabric 2.6\n\n1 step failed; 1 step did not run.\n") {
		t.Errorf("the verdict is not first:\n%s", text)
	}
	wantAll(t, text, "| cacheless reregister | 6.04 | 97 | ok |", "| reregister | - | - | **fail** |", "<details><summary>What each step did",
		"```sh\nfabtrun --provider tcp --only put/reregister\n```", "| get/default | 7.60 MB | 70000 | 4.0/3.8 | 1/1 |")
}

func TestEveryFormatRecordsWhatRan(t *testing.T) {
	partial := mixedRun()
	partial.State, partial.Seed = result.RunRunning, 987654
	for _, format := range Formats {
		wantAll(t, render(t, format, partial, Options{}), "0.1.0", "2.6", "tcp", "eth0", "n2", "FI_LOG_LEVEL", "987654")
		if text := render(t, format, &result.Document{State: result.RunPending}, Options{}); !strings.Contains(strings.ToLower(text), "fail") {
			t.Errorf("%s of an empty run:\n%s", format, text)
		}
	}
}

func TestComparisonInEveryFormat(t *testing.T) {
	base := perfRun(1, 8, 1)
	base.Nodes[0].Kernel = "5.14.0"
	doc := compared(t, base, perfRun(2, 8, 1.4))
	for _, format := range Formats {
		var out strings.Builder
		if err := WriteComparison(&out, format, doc, Options{}); err != nil {
			t.Fatal(err)
		}
		if wantAll(t, out.String(), "slower", "bandwidth/write/4KiB"); format != "bench" && format != "expect" && format != "csv" {
			wantAll(t, out.String(), "5.14.0")
		}
	}
	few := render(t, "text", compared(t, perfRun(1, 3, 1), perfRun(2, 3, 1.3)), Options{})
	wantAll(t, strings.Join(strings.Fields(few), " "), "Too few samples to judge the speed of 18 steps. 6 on each side would do")
}

func TestHTMLCharts(t *testing.T) {
	doc := compared(t, perfRun(1, 8, 1), perfRun(2, 8, 1.4))
	page := render(t, "html", doc, Options{History: append(history(5), doc)})
	wantAll(t, page, "<figcaption>Bandwidth<", "<figcaption>Round trip (p50)<", "against the baseline", "<title>run 2: hang</title>", "6: 4711")
	if got := strings.Count(page, `<svg class="chart"`); got != 1+3+len(doc.Steps) || strings.Contains(page, "7: 4711") {
		t.Errorf("the page has %d charts, or lists this run twice", got)
	}
	wantAll(t, page, "<p>Against the baseline, 9 regressions: 9 slower")
	for _, fault := range []string{"NaN", "Inf", "ZgotmplZ", "%!", "template:"} {
		if strings.Contains(page, fault) {
			t.Errorf("the page holds %q", fault)
		}
	}
}
