package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"fabt/internal/judge"
	"fabt/internal/result"
	"fabt/internal/work"
)

// squeezed is text as a parser that splits on white space sees it.
func squeezed(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return regexp.MustCompile(`(?m)^-+$`).ReplaceAllString(strings.Join(lines, "\n"), "---")
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("missing %q in:\n%.6000s", want, text)
		}
	}
}

func TestTextKeepsFabtsuitesWords(t *testing.T) {
	text := render(t, "text", mixedRun(), Options{})
	t.Log("\n" + text)
	const tables = `FAIL: 1 step failed; 1 step did not run.
failed: put/reregister, in fabtget on n1: corrupt: session 0, offset 4096: expected 5a, got 00

get parameter set duration (s) duration/default (%) result
---
default 6.19 - ok
cancel 0.61 9 ok
cacheless reregister 6.04 97 ok
wait - - skip

put parameter set duration (s) duration/default (%) result
---
default 1.00 - ok
cacheless 0.29 29 flaky
reregister - - fail
wait 1.50 150 xpass
contiguous - - xfail
contiguous reregister - - fail

`
	if !strings.HasPrefix(squeezed(text), tables) {
		t.Errorf("the report does not open with:\n%s", tables)
	}
	if !strings.HasSuffix(text, "\n10 tests, 4 succeeded, 2 failed, 1 skipped, 1 flaky, 1 xfail, 1 xpass\n") {
		t.Error("the count line is not last")
	}
	wantAll(t, squeezed(text), "cause: corrupt: session 0, offset 4096", "where: fabtget on n1", "log: /runs/4711/logs/7-get.log",
		"| fabtget: listening", "repeat: fabtrun --provider tcp --only put/reregister", "both programs 0.5 s after",
		"get/wait: the provider has no wait descriptor", "put/cacheless: scatter was not exercised", "hang: no progress",
		"Transfer rate:\nget/default: 1.36 MB/s\n")
}

func TestTextEndings(t *testing.T) {
	doc := document("classic", timedStep("get/default", 1))
	if text := render(t, "text", doc, Options{}); !strings.HasSuffix(text, "\n1 tests, 1 succeeded, 0 failed\n") || strings.Contains(text, "FAIL") {
		t.Errorf("a pass reads:\n%s", text)
	}
	doc.State = result.RunTimedOut
	if text := render(t, "text", doc, Options{}); !strings.HasSuffix(text, " 0 failed\n\n*** A timeout occurred before all tests were run. ***\n") {
		t.Errorf("a timeout reads:\n%s", text)
	}
}

func TestOnlyPerfShowsItsCounters(t *testing.T) {
	const title = "What each step did"
	perf := perfRun(1, 1, 1)
	perf.Steps[0].Samples[0].Put.Operations = 1000
	if strings.Contains(render(t, "text", mixedRun(), Options{}), title) || !strings.Contains(render(t, "text", perf, Options{}), title) {
		t.Error("want the counters for perf, and not for classic")
	}
}

func TestTextFitsATerminal(t *testing.T) {
	const longest = "put/contiguous,reregister,cacheless"
	base, doc := mixedRun(), mixedRun()
	base.Steps = append(base.Steps, timedStep(longest, 0.11, 0.12, 0.13, 0.14, 0.15, 0.16))
	doc.Steps = append(doc.Steps, timedStep(longest, 21, 22, 23, 24, 25, 26))
	base.Steps[6].Result = result.OK
	doc.Nodes[0].Kernel = strings.Repeat("6.1.0 ", 12)
	long := strings.TrimSpace(strings.Repeat("many words ", 20))
	doc.Steps[6].Detail, doc.Warnings = long, []string{long}
	compared(t, base, doc)
	for _, d := range []*result.Document{doc, compared(t, perfRun(1, 8, 1), perfRun(2, 8, 2))} {
		for line := range strings.Lines(render(t, "text", d, Options{Columns: 200})) {
			if len(line) > 100+1 {
				t.Errorf("too wide: %s", line)
			}
		}
	}
	wantAll(t, render(t, "text", doc, Options{}), "cause: corrupt: "+long+"\n")
}

func TestARecordedFailureStands(t *testing.T) {
	doc := document("classic", timedStep("get/default", 1))
	doc.Verdict = result.VerdictFail
	judge.Saved(doc)
	wantAll(t, render(t, "text", doc, Options{}), "FAIL: the run was recorded as failed")
	wantAll(t, render(t, "json", doc, Options{}), `"verdict": "fail"`)
	later := document("classic", timedStep("get/default", 1))
	later.RunID = "4712"
	wantAll(t, render(t, "html", later, Options{History: []*result.Document{doc}}), `<span class="tag bad">fail</span>`)
}

func TestTheKeyTellsWhatRan(t *testing.T) {
	doc := document("mine", timedStep("get/cancel", 1), timedStep("get/near", 1), timedStep("get/wait", 1))
	doc.CancelAfter = 0
	doc.Steps[0].Work, doc.Steps[1].Work = &work.Spec{Modes: work.Cancel}, &work.Spec{Modes: work.Pinned}
	text := squeezed(render(t, "text", doc, Options{}))
	wantAll(t, text, "cancel: interrupt both programs once data", "pinned: pin the workers to processors (-p); used by get/near")
	if strings.Contains(text, "epoll") {
		t.Errorf("a mode was guessed from a name:\n%s", text)
	}
}

func TestColorChangesNothingElse(t *testing.T) {
	for _, doc := range []*result.Document{mixedRun(), providerRun()} {
		colored := render(t, "text", doc, Options{Color: true})
		wantAll(t, colored, "\x1b[32mok\x1b[0m")
		if regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored, "") != render(t, "text", doc, Options{}) {
			t.Errorf("colour moved the text:\n%s", colored)
		}
	}
}

func TestPerfTables(t *testing.T) {
	doc := perfRun(1, 3, 1)
	t.Log("\n" + render(t, "text", doc, Options{}))
	for i, rate := range []float64{2000e6, 1800e6, 2500e6} {
		doc.Steps[0].Samples[i] = result.Sample{BytesPerSecond: rate, OpsPerSecond: rate / 4096}
		doc.Steps[12].Samples[i].Latency = result.Latency{P50: 12.34e-6, P99: 20e-6, P999: 150e-6}
	}
	wantAll(t, squeezed(render(t, "text", doc, Options{})),
		"bandwidth step MB/s operations/s spread samples result\n---\nwrite/4KiB 2000 488281 -10%..+25% 3 ok\n",
		"latency step p50 (us) p99 (us) p99.9 (us) spread samples result\n---\nwrite/8B 12.3 20.0 150 -0%..+0% 3 ok\n")
}

func TestEachDeviceHasItsOwnTable(t *testing.T) {
	doc := document("classic", timedStep("get/default", 1), timedStep("get/default", 4), timedStep("get/wait", 2), timedStep("get/wait", 2))
	for i := range doc.Steps {
		doc.Steps[i].Iface = fmt.Sprint("eth", i%2)
	}
	const header = "\nget parameter set duration (s) duration/default (%) result\n---\n"
	wantAll(t, squeezed(render(t, "text", doc, Options{})),
		"iface eth0"+header+"default 1.00 - ok\nwait 2.00 200 ok\n", "iface eth1"+header+"default 4.00 - ok\nwait 2.00 50 ok\n",
		"step eth0 eth1\n---\nget/default (s) *1.00 4.00\n")
}

func TestConformanceListsOnlyWhatIsNotOK(t *testing.T) {
	var steps []result.Step
	for i := range 300 {
		s := result.Step{Name: fmt.Sprint("cq/case", i), Result: result.OK, Scenario: work.CaseScenario, Reference: "fi_cq(3)"}
		if i >= 200 {
			s.Result, s.Detail = result.Skip, "no FI_TAGGED"
		}
		steps = append(steps, s)
	}
	steps[7].Result, steps[7].Cause, steps[7].Standing = result.Fail, result.Violation, "quality"
	text := squeezed(render(t, "text", document("conformance", steps...), Options{}))
	wantAll(t, text, "cq 300 199 1 100 0 0 0\n", "cq/case7\ncause: violation\n", "manual: fi_cq(3)\nstanding: quality: the manual", "92 more:\nno FI_TAGGED")
	if strings.Contains(text, "case8") || strings.Count(text, "no FI_TAGGED") != 1 {
		t.Errorf("too much is listed:\n%s", text)
	}
}
