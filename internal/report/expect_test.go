package report

import (
	"slices"
	"strings"
	"testing"

	"fabt/internal/judge/expect"
	"fabt/internal/result"
)

// excusedBy applies the file that from gives to the steps, and lists their results.
func excusedBy(t *testing.T, from *result.Document, steps ...result.Step) string {
	t.Helper()
	source := written(t, "expect", from, Options{})
	file, err := expect.Parse("written", []byte(source))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	doc := &result.Document{State: result.RunFinished, Steps: slices.Clone(steps)}
	file.Apply(doc)
	var results []string
	for i := range doc.Steps {
		results = append(results, string(doc.Steps[i].Result))
	}
	return strings.Join(results, " ")
}

func endedStep(name, provider, libfabric string, causes ...result.Cause) result.Step {
	s := result.Step{Name: name, Provider: provider, Libfabric: libfabric, Result: result.OK}
	for _, cause := range causes {
		s.Result, s.Cause = result.Fail, cause
		s.Failures = append(s.Failures, result.Finding{Result: result.Fail, Cause: cause, Role: "put"})
	}
	return s
}

func TestExpectExcusesExactlyTheFailuresOfItsRun(t *testing.T) {
	run := &result.Document{State: result.RunFinished, Steps: []result.Step{
		endedStep("put/a,b", "tcp", "1.20", result.Crash, result.Hang), endedStep("put/a,b", "shm", "1.20"),
		endedStep("get/*", "tcp", "1.20", result.Corrupt), endedStep("lost", "tcp", "1.20", result.NodeLost),
		endedStep("one-device", "tcp", "1.20", result.Hang), endedStep("one-device", "tcp", "1.20"),
	}}
	if got := excusedBy(t, run, run.Steps...); got != "xfail ok xfail fail xfail ok" {
		t.Errorf("its own run is %s", got)
	}
	got := excusedBy(t, run, endedStep("put/a,b", "tcp", "1.20", result.Leak), endedStep("put/a,b", "tcp", "1.2", result.Hang),
		endedStep("put/a,b", "tcp;ofi_rxm", "1.20", result.Hang), endedStep("get/b", "tcp", "1.20", result.Corrupt), endedStep("get/*", "tcp", "1.20"))
	if got != "fail fail fail fail xpass" {
		t.Errorf("another run is %s", got)
	}
	if got := excusedBy(t, &result.Document{}, run.Steps[0]); got != "fail" {
		t.Errorf("a run without failures makes one %s", got)
	}
}

func TestExpectKeepsTextAsText(t *testing.T) {
	for _, name := range []string{hostile, " a ", `[a-\`, "a\u2028- step: '*'\u0085\uffff\U0001f600", "!x # y: \"", "null"} {
		run := runWithText(name)
		run.Steps = []result.Step{endedStep(name, name, name, result.Hang), endedStep("other", "tcp", "2.6", result.Cancelled)}
		run.Steps[0].Failures[0].Detail, run.Steps[1].Detail = name, name
		if got := excusedBy(t, run, run.Steps[0], endedStep("other", name, name, result.Hang)); got != "xfail fail" {
			t.Errorf("%q gives %s", name, got)
		}
	}
}
