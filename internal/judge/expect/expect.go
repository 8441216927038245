// Package expect owns files of known failures: reading them, and marking the
// steps that they name as xfail or xpass.
package expect

import (
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// File lists known failures.
type File struct{ entries []entry }

// entry is one known failure. An empty list matches anything but a grave cause.
type entry struct {
	steps, providers []string
	versions         []versionRange
	causes           []result.Cause
	reason           string
	// intermittent means that a pass is no surprise.
	intermittent bool
}

// grave causes are excused only by an entry that names them. The gravest is first.
var grave = []result.Cause{result.Corrupt, result.Crash}

// Apply marks the known failures in a document, in place of any earlier marks.
func (f *File) Apply(doc *result.Document) {
	for i, libfabric := range doc.Versions() {
		step := &doc.Steps[i]
		unmark(step)
		var own []entry
		for _, e := range f.entries {
			if e.names(step, libfabric) {
				own = append(own, e)
			}
		}
		switch {
		case len(own) == 0:
		case step.Result == result.OK:
			at := slices.IndexFunc(own, func(e entry) bool { return !e.intermittent })
			if at >= 0 {
				step.Result, step.Expected = result.XPass, own[at].reason
			}
		case step.Result == result.Flaky, step.Result == result.Fail && !doc.CutShort(step):
			excuse(step, own)
		}
	}
}

func unmark(step *result.Step) {
	step.Expected = ""
	switch step.Result {
	case result.XFail:
		step.Result = result.Fail
	case result.XPass:
		step.Result = result.OK
	}
}

// excuse makes a failed step xfail if each of its failures has an entry. Otherwise the
// step leads with one that has none. A flaky step stays so, for --strict to judge.
func excuse(step *result.Step, entries []entry) {
	all := step.AllFailures()
	var reasons []string
	var unknown []result.Finding
	for _, failure := range all {
		at := slices.IndexFunc(entries, func(e entry) bool { return e.excuses(failure.Cause) })
		if at < 0 {
			unknown = append(unknown, failure)
		} else {
			reasons = append(reasons, entries[at].reason)
		}
	}
	if len(unknown) == 0 {
		if step.Result == result.Fail {
			slices.Sort(reasons)
			step.Result, step.Expected = result.XFail, strings.Join(slices.Compact(reasons), "; ")
		}
		return
	}
	first := gravest(unknown, step.Cause)
	if first.Cause != step.Cause {
		// Failures keeps the one that led, for the next file that is applied.
		step.Cause, step.Detail, step.Failure, step.Failures = first.Cause, first.Detail, &first.Failure, all
	}
}

// gravest takes the first of its cause, which is the one that quotes its log.
func gravest(failures []result.Finding, leading result.Cause) result.Finding {
	for _, cause := range append(slices.Clip(grave), leading) {
		at := slices.IndexFunc(failures, func(f result.Finding) bool { return f.Cause == cause })
		if at >= 0 {
			return failures[at]
		}
	}
	return failures[0]
}

// Patterns lists those for steps that start with a prefix, and hold for a provider and a release.
func (f *File) Patterns(prefix, provider, libfabric string) (all []string) {
	for _, e := range f.entries {
		for _, pattern := range e.steps {
			if strings.HasPrefix(pattern, prefix) && e.holdsFor(provider, libfabric) && !slices.Contains(all, pattern) {
				all = append(all, pattern)
			}
		}
	}
	return all
}

func (e *entry) names(step *result.Step, libfabric string) bool {
	return anyOf(e.steps, func(pattern string) bool { return text.Glob(pattern, step.Name) }) && e.holdsFor(step.Provider, libfabric)
}

func (e *entry) holdsFor(provider, libfabric string) bool {
	provider = strings.ToLower(provider)
	return anyOf(e.providers, func(pattern string) bool { return text.Glob(strings.ToLower(pattern), provider) }) &&
		anyOf(e.versions, func(r versionRange) bool { return r.holds(libfabric) })
}

func (e *entry) excuses(cause result.Cause) bool {
	if len(e.causes) > 0 {
		return slices.Contains(e.causes, cause)
	}
	// A document that was cut down to its required fields may have no cause.
	return cause == "" || slices.Contains(result.Expectable, cause) && !slices.Contains(grave, cause)
}

func anyOf[T any](list []T, matches func(T) bool) bool {
	return len(list) == 0 || slices.ContainsFunc(list, matches)
}
