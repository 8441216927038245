package result

import (
	"cmp"
	"slices"
)

// Expectable lists the causes that an expectation may name. The others say nothing of the step itself.
var Expectable = []Cause{Corrupt, Crash, Hang, Violation, Leak, PeerLost, Timeout, Limit, Unsupported, Setup, Injected, Slow}

// CutShort reports whether a step failed only because the run stopped or lost a node.
func (d *Document) CutShort(s *Step) bool {
	if s.Cause == Timeout && d.State != RunFinished {
		return d.Reason == "" || s.Detail == d.Reason
	}
	return s.Cause.interrupts()
}

func (c Cause) interrupts() bool { return c == Cancelled || c == NodeLost }

// AllFailures is Failures, with those that a document of the first release has
// only in the step's own fields and in Earlier.
func (s *Step) AllFailures() []Finding {
	all := slices.Clone(s.Failures)
	add := func(cause Cause, detail string, where *Failure) {
		at := slices.IndexFunc(all, func(f Finding) bool { return f.Cause == cause && f.Detail == detail })
		if at < 0 {
			at, all = len(all), append(all, Finding{Result: Fail, Cause: cause, Detail: detail})
		}
		if where != nil && all[at].Log == "" {
			all[at].Failure = *where
		}
	}
	// That release named no roles. Later ones list their retries, so Earlier adds only what a rerun replaced.
	if !slices.ContainsFunc(all, func(f Finding) bool { return f.Role != "" }) {
		for _, a := range s.Earlier {
			if a.Result == Fail && !a.Cause.interrupts() {
				add(a.Cause, a.Detail, a.Failure)
			}
		}
	}
	if s.Cause != "" || s.Result != Flaky {
		add(s.Cause, s.Detail, s.Failure)
	}
	return all
}

// Versions gives each step's version of libfabric. A step that crashed before it
// could name one takes the version on which all else with its library agrees.
func (d *Document) Versions() []string {
	agreed := map[string]string{}
	note := func(library, version string) {
		switch known, seen := agreed[library]; {
		case version == "":
		case !seen:
			agreed[library] = version
		case known != version:
			agreed[library] = ""
		}
	}
	for i := range d.Steps {
		note(d.Steps[i].Library, d.Steps[i].Libfabric)
	}
	for i := range d.Nodes {
		note("", d.Nodes[i].Libfabric)
	}
	versions := make([]string, len(d.Steps))
	for i := range d.Steps {
		versions[i] = cmp.Or(d.Steps[i].Libfabric, agreed[d.Steps[i].Library])
	}
	return versions
}
