package scenario

import (
	"fmt"
	"slices"

	"fabt/internal/result"
)

// rule is what is wrong with the way a task ended, or nil.
type rule func(*result.Task) *result.Finding

func failure(cause result.Cause, format string, args ...any) *result.Finding {
	return &result.Finding{Result: result.Fail, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// judge holds each task that ended by itself to the rules, of which the first
// that objects speaks. Once all have passed, the audit checks them against each other.
func judge(tasks []result.Task, audit func([]result.Task) *result.Finding, rules ...rule) []result.Finding {
	var findings []result.Finding
	note := func(t *result.Task, finding *result.Finding) bool {
		if finding != nil {
			finding.Role = t.Role.Name
			findings = append(findings, *finding)
		}
		return finding != nil
	}
	whole := true
	for i := range tasks {
		t := &tasks[i]
		if !t.Ended() || t.Stopped {
			whole = false
			continue
		}
		for _, check := range rules {
			if note(t, check(t)) {
				break
			}
		}
	}
	if whole && len(findings) == 0 && audit != nil {
		note(&tasks[max(slices.IndexFunc(tasks, func(t result.Task) bool { return t.Role.Timed }), 0)], audit(tasks))
	}
	return findings
}

// succeeded takes a process at its word when that is not ok.
func succeeded(t *result.Task) *result.Finding {
	switch own := &t.Outcome; own.Result {
	case result.OK:
		return nil
	case result.Fail, result.Skip:
		return &result.Finding{Result: own.Result, Cause: own.Cause, Detail: own.Detail}
	}
	return failure(result.Violation, "%s reported the unknown result %q", &t.Role, t.Outcome.Result)
}

func movedBytes(t *result.Task) *result.Finding {
	if t.Outcome.Bytes == 0 {
		return failure(result.Violation, "%s reported success, but no bytes had moved", &t.Role)
	}
	return nil
}

func wasSignalled(t *result.Task) *result.Finding {
	if !t.Signalled {
		return failure(result.Cancelled, "%s ended before it was signalled", &t.Role)
	}
	return nil
}

func sameProvider(tasks []result.Task) *result.Finding {
	first := &tasks[0]
	for i := range tasks {
		if t := &tasks[i]; t.Outcome.Provider != first.Outcome.Provider {
			return failure(result.Setup, "%s used %s, but %s used %s", &first.Role, first.Outcome.Provider, &t.Role, t.Outcome.Provider)
		}
	}
	return nil
}
