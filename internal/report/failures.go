package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// mostEntries bounds the failures told in full. The rest get a line each.
const mostEntries = 40

// failed reports whether the step has a failure to tell of, which nothing excuses.
func failed(s *result.Step) bool { return toneOf(s.Result) == bad && s.Result != result.NotRun }

// difference returns what the comparison says of a step, or nothing.
func (v *view) difference(s *result.Step) result.Difference {
	d := v.differences[label(s)]
	if d == nil && !v.doc.Superseded(s) {
		// A comparison of libraries names none in its steps.
		d = v.differences[labelWithoutLibrary(s)]
	}
	if d == nil {
		return result.Difference{}
	}
	return *d
}

func (v *view) oldFailure(s *result.Step) bool {
	return failed(s) && !v.doc.Superseded(s) && v.difference(s).Change == result.StillFailing
}

func (v *view) newFailure(s *result.Step) bool {
	return failed(s) && !v.doc.Superseded(s) && !v.oldFailure(s)
}

func failures(v *view) section { return v.accounts("Failures", v.newFailure) }

// oldFailures are told in brief while there is a regression to look at.
func oldFailures(v *view) section {
	const title = "Failures that the base has too"
	if !v.doc.Comparison.Regressed() {
		return v.accounts(title, v.oldFailure)
	}
	return section{Title: title, Items: v.briefly("", v.alike(v.oldFailure)), Folded: true}
}

// earlierFailures are those of the libraries that the last is compared with.
func earlierFailures(v *view) section {
	s := v.accounts("Failures under earlier libraries", func(s *result.Step) bool { return failed(s) && v.doc.Superseded(s) })
	for i := range s.Entries {
		s.Entries[i].Tone = warning
	}
	s.Folded = true
	return s
}

func flaky(v *view) section {
	return v.accounts("Passed only on a retry", func(s *result.Step) bool { return s.Result == result.Flaky })
}

// accounts tells each kind of failure once, and names the other steps that have it.
func (v *view) accounts(title string, wanted func(*result.Step) bool) section {
	s, most := section{Title: title}, mostEntries
	if v.doc.Sweep != nil {
		most = mostSweepFailures
	}
	kinds := v.alike(wanted)
	for _, steps := range kinds[:min(len(kinds), most)] {
		e := v.account(steps[0])
		if len(steps) > 1 {
			e.Title += ", and " + text.Plural(len(steps)-1, "more step") + " that failed alike"
			e.Items = append(e.Items, item{"alike", v.allNames(steps[1:])})
		}
		s.Entries = append(s.Entries, e)
	}
	if len(kinds) > most {
		s.Entries = append(s.Entries, entry{Title: "and more, in brief (--format json has them all)", Tone: bad, Items: v.briefly("", kinds[most:])})
	}
	return s
}

// allNames lists as many as a line has room for, since a counted group's failures are named nowhere else.
func (v *view) allNames(steps []*result.Step) string {
	all := strings.Join(distinct(steps, label), ", ")
	if v.gridLeads() || v.doc.Sweep != nil || len(all) > mostLineBytes {
		return v.names(steps)
	}
	return all
}

// briefly gives each kind of failure a line, whose reason starts with lead.
func (v *view) briefly(lead string, kinds [][]*result.Step) []item {
	var b byReason
	for _, steps := range kinds {
		reason := lead + strings.Join(reasons(steps[0]), "; ")
		if slices.ContainsFunc(steps, func(s *result.Step) bool { return s.Detail != steps[0].Detail }) {
			reason += " (and alike)"
		}
		reason = bracketed(reason, string(steps[0].Standing))
		for _, s := range steps {
			b.add(reason, s)
		}
	}
	return append(b.items(v), v.reproduceAny(slices.Concat(kinds...))...)
}

// reasons words each different failure of a step, the deciding one first.
func reasons(s *result.Step) []string {
	all := append([]result.Finding{{Cause: s.Cause, Detail: s.Detail}}, s.Failures...)
	return distinct(all, func(f result.Finding) string { return result.Because(f.Cause, clip(f.Detail)) })
}

// numerals finds the offsets, bytes and times by which two reports of one fault differ.
var numerals = regexp.MustCompile(`\b(0x)?[0-9a-f]*[0-9][0-9a-f]*\b`)

// gravest lists the causes that come before all others.
var gravest = []result.Cause{result.Corrupt, result.Crash, result.Hang, result.Violation, result.Leak}

func gravity(c result.Cause) int {
	at := slices.Index(gravest, c)
	if at < 0 {
		return len(gravest)
	}
	return at
}

// alike gathers the wanted steps that failed in the same words and the same process, the gravest first.
func (v *view) alike(wanted func(*result.Step) bool) [][]*result.Step {
	var b byReason
	for i := range v.doc.Steps {
		s := &v.doc.Steps[i]
		if !wanted(s) {
			continue
		}
		words := distinct(reasons(s), func(reason string) string { return numerals.ReplaceAllString(reason, "#") })
		for _, a := range s.Earlier {
			words = append(words, string(a.Cause))
		}
		if s.Group != nil { // the fuzzer has told its findings apart
			words = append(words, s.Name)
		}
		b.add(strings.Join(append(words, process(s.Failure), string(s.Standing)), "\n"), s)
	}
	var kinds [][]*result.Step
	for _, key := range b.reasons {
		kinds = append(kinds, b.steps[key])
	}
	slices.SortStableFunc(kinds, func(a, b []*result.Step) int { return cmp.Compare(gravity(a[0].Cause), gravity(b[0].Cause)) })
	return kinds
}
