package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/work"
)

func withText(items []item) []item {
	return slices.DeleteFunc(items, func(i item) bool { return i.Text == "" })
}

// byReason gathers steps under what is said of them, in order of first mention.
type byReason struct {
	reasons []string
	steps   map[string][]*result.Step
}

func (b *byReason) add(reason string, s *result.Step) {
	if b.steps == nil {
		b.steps = map[string][]*result.Step{}
	}
	if b.steps[reason] == nil {
		b.reasons = append(b.reasons, reason)
	}
	b.steps[reason] = append(b.steps[reason], s)
}

func (b *byReason) items(v *view) []item {
	var items []item
	for _, reason := range b.reasons[:min(len(b.reasons), mostRows)] {
		items = append(items, item{v.names(b.steps[reason]), cmp.Or(reason, "no reason was recorded")})
	}
	if more := len(b.reasons) - mostRows; more > 0 {
		items = append(items, item{"other steps", text.Plural(more, "more reason")})
	}
	return items
}

// listed makes a part that gathers the steps of one result under their reasons.
func listed(title string, r result.Result, reason func(*result.Step) string) part {
	return func(v *view) section {
		var b byReason
		var failures []*result.Step
		for i := range v.doc.Steps {
			s := &v.doc.Steps[i]
			if s.Result != r {
				continue
			}
			b.add(cmp.Or(reason(s), v.doc.Reason), s)
			if r == result.XFail {
				failures = append(failures, s)
			}
		}
		return section{Title: title, Items: append(b.items(v), v.reproduceAny(failures)...)}
	}
}

var (
	skipped = listed("Skipped", result.Skip, func(s *result.Step) string { return cmp.Or(s.Detail, string(s.Cause)) })
	notRun  = listed("Not run", result.NotRun, func(s *result.Step) string {
		return cmp.Or(result.Because(s.Cause, s.Detail), "the run did not get this far")
	})
	knownFailures = listed("Known failures (xfail)", result.XFail, func(s *result.Step) string {
		causes := distinct(append([]result.Finding{{Cause: s.Cause}}, s.Failures...), func(f result.Finding) string { return string(f.Cause) })
		return fmt.Sprintf("%s (%s)", s.Expected, cmp.Or(strings.Join(causes, ", "), "no cause"))
	})
	unexpectedPasses = listed("Expected to fail, but passed (xpass)", result.XPass, func(s *result.Step) string { return s.Expected })
)

// notes has what was asked for but could not be exercised.
func notes(v *view) section {
	var b byReason
	for i := range v.doc.Steps {
		s := &v.doc.Steps[i]
		var said []string
		for j := range s.Samples {
			said = append(append(said, s.Samples[j].Get.Notes...), s.Samples[j].Put.Notes...)
		}
		slices.Sort(said)
		for _, note := range slices.Compact(said) {
			b.add(note, s)
		}
		if s.Retaken > 0 {
			b.add(retaken(s), s)
		}
		for _, f := range s.Unrepeated {
			b.add(bracketed(unrepeated(f), v.logPointer(&f.Failure, false)), s)
		}
	}
	return section{Title: "Notes", Items: b.items(v)}
}

func retaken(s *result.Step) string {
	return text.Plural(s.Retaken, "attempt") + " taken again after a pause"
}

func unrepeated(f result.Finding) string {
	return "it failed only in processes that had served other cases: " + result.Because(f.Cause, f.Detail)
}

func uncheckedSteps(v *view) section {
	var b byReason
	for i := range v.doc.Steps {
		if s := &v.doc.Steps[i]; unchecked(s) {
			for _, check := range s.Unchecked {
				b.add(check, s)
			}
		}
	}
	return section{Title: "Not checked", Items: b.items(v)}
}

const notVerified = "the payload was not verified (verify: none), so wrong bytes would pass"

func unverifiedSteps(v *view) section {
	var b byReason
	for _, s := range v.unverified {
		b.add(notVerified, s)
	}
	return section{Title: "Unverified", Items: b.items(v)}
}

// remarks are for the formats that have no sections.
func remarks(s *result.Step) []string {
	var said []string
	if unverified(s) {
		said = append(said, notVerified)
	}
	if unchecked(s) {
		said = append(said, "not checked: "+strings.Join(s.Unchecked, "; "))
	}
	if line := limitLine(s); line != "" {
		said = append(said, line)
	}
	if s.Retaken > 0 {
		said = append(said, retaken(s))
	}
	for _, f := range s.Unrepeated {
		said = append(said, unrepeated(f))
	}
	if line := flowLine(s); line != "" {
		said = append(said, line)
	}
	return said
}

// unusable gives each reason for which --provider all left providers out.
func unusable(v *view) section {
	s := section{Title: "Providers left out"}
	for _, r := range v.doc.Unusable {
		if at := slices.IndexFunc(s.Items, func(i item) bool { return i.Text == r.Reason }); at >= 0 {
			s.Items[at].Term += ", " + r.Provider
		} else {
			s.Items = append(s.Items, item{r.Provider, r.Reason})
		}
	}
	return s
}

// warnings has what concerns the run as a whole, and its nodes.
func warnings(v *view) section {
	s := section{Title: "Warnings", Paragraphs: slices.Clone(v.doc.Warnings)}
	if v.doc.Reason != "" {
		s.Paragraphs = append(s.Paragraphs, fmt.Sprintf("%s: %s", stateInWords(v.doc.State), v.doc.Reason))
	}
	for _, n := range v.doc.Nodes {
		if n.State == result.Lost || n.State == result.Suspended {
			s.Items = append(s.Items, item{"node " + n.Name, strings.TrimSuffix(string(n.State)+": "+n.Reason, ": ")})
		}
	}
	return s
}

func stateInWords(state result.State) string {
	if state == result.RunTimedOut {
		return "The run timed out"
	}
	return "The run is " + string(state)
}

func whatRan(v *view) section { return section{Title: "What ran", Items: facts(v.doc)} }

// facts lists what every format records about a run.
func facts(doc *result.Document) []item {
	var items []item
	for _, f := range doc.Environment() {
		items = append(items, item{f.Name, f.Value})
	}
	items = append(items, item{"set by fabt", doc.Changed()}, item{"workers", placements(doc)})
	if !neverStarted(doc) {
		items = append(items, item{"seed", strconv.FormatUint(doc.Seed, 10)})
	}
	items = append(items, item{"run", doc.RunID}, item{"directory", doc.Dir})
	if !doc.Started.IsZero() {
		items = append(items, item{"started", doc.Started.Format(time.RFC3339)})
	}
	if doc.Seconds > 0 {
		items = append(items, item{"took", quantity(work.Duration, doc.Seconds)})
	}
	return withText(items)
}
