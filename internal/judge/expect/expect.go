// Package expect owns files of known failures: reading them, and marking the
// steps that they name as xfail or xpass.
package expect

import (
	"cmp"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// File lists known failures.
type File struct{ entries []entry }

// entry is one known failure. An empty list matches anything.
type entry struct {
	steps, providers []string
	versions         []versionRange
	causes           []result.Cause
	reason           string
	// intermittent means that a pass is no surprise.
	intermittent bool
}

// Apply marks the known failures in a document, in place of any earlier marks.
// The first entry that fits a step gives its reason.
func (f *File) Apply(doc *result.Document) {
	versions := libraryVersions(doc)
	for i := range doc.Steps {
		step := &doc.Steps[i]
		unmark(step)
		if step.Result != result.OK && (step.Result != result.Fail || interrupted(doc, step)) {
			continue
		}
		libfabric := cmp.Or(step.Libfabric, versions[step.Library])
		at := slices.IndexFunc(f.entries, func(e entry) bool { return e.names(step, libfabric) && e.foresees(step) })
		switch {
		case at < 0:
		case step.Result == result.Fail:
			step.Result, step.Expected = result.XFail, f.entries[at].reason
		default:
			step.Result, step.Expected = result.XPass, f.entries[at].reason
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

// interrupted reports whether a failure says nothing about the step itself.
func interrupted(doc *result.Document, step *result.Step) bool {
	if step.Cause == result.Timeout && doc.State != result.RunFinished {
		return doc.Reason == "" || step.Detail == doc.Reason
	}
	return step.Cause == result.Cancelled || step.Cause == result.NodeLost
}

// libraryVersions serves a step that crashed before it could name its version.
// It has, for each library of the run, the version on which all else agrees.
func libraryVersions(doc *result.Document) map[string]string {
	versions := map[string]string{}
	note := func(library, version string) {
		switch known, seen := versions[library]; {
		case version == "":
		case !seen:
			versions[library] = version
		case known != version:
			versions[library] = ""
		}
	}
	for i := range doc.Steps {
		note(doc.Steps[i].Library, doc.Steps[i].Libfabric)
	}
	for i := range doc.Nodes {
		note("", doc.Nodes[i].Libfabric)
	}
	return versions
}

func (e *entry) names(step *result.Step, libfabric string) bool {
	provider := strings.ToLower(step.Provider)
	return anyOf(e.steps, func(pattern string) bool { return text.Glob(pattern, step.Name) }) &&
		anyOf(e.providers, func(pattern string) bool { return text.Glob(strings.ToLower(pattern), provider) }) &&
		anyOf(e.versions, func(r versionRange) bool { return r.holds(libfabric) })
}

func (e *entry) foresees(step *result.Step) bool {
	if step.Result == result.OK {
		return !e.intermittent
	}
	return len(e.causes) == 0 || slices.Contains(e.causes, step.Cause)
}

func anyOf[T any](list []T, matches func(T) bool) bool {
	return len(list) == 0 || slices.ContainsFunc(list, matches)
}
