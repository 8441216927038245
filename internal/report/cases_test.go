package report

import (
	"strings"
	"testing"

	"fabt/internal/result"
	"fabt/internal/work"
)

func failedCase(name, detail string) result.Step {
	s := failedStep(name)
	s.Scenario, s.Work, s.Measure, s.Detail = work.CaseScenario, &work.Spec{Case: name}, "", detail
	return s
}

func TestAFailedCaseNamesItsCommand(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html", "junit", "json"} {
		got := render(t, format, document("conformance", failedCase("cancel/msg/once", "lost"), failedStep("put/default")), Options{})
		if !strings.Contains(got, "fabtrun reproduce /runs/4711 cancel/msg/once --run-id 4711") || strings.Count(got, "fabtrun reproduce") != 1 {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestListedFailuresShareACommand(t *testing.T) {
	var many []result.Step
	for i := range mostEntries + 1 {
		many = append(many, failedCase("case/"+strings.Repeat("x", i+1), strings.Repeat("y", i+1)))
	}
	known := failedCase("cancel/msg/once", "lost")
	known.Result, known.Expected = result.XFail, "cancels are lost"
	for _, steps := range [][]result.Step{many, {known}} {
		got := render(t, "text", document("conformance", steps...), Options{})
		if !strings.Contains(got, "fabtrun reproduce /runs/4711 STEP --run-id 4711") {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestAFailureInSharedProcessesStaysInSight(t *testing.T) {
	step := result.Step{Name: "cancel/msg/once", Result: result.OK, Scenario: work.CaseScenario}
	step.Unrepeated = []result.Finding{{Result: result.Fail, Cause: result.Crash, Detail: "a wild pointer"}}
	for _, format := range []string{"text", "markdown", "html", "junit", "json"} {
		got := render(t, format, document("conformance", step), Options{})
		if !strings.Contains(got, "a wild pointer") || !strings.Contains(got, "1 case failed only in shared processes") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}
