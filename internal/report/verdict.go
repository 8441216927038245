package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fabt/internal/result"
	"fabt/internal/text"
)

func verdictTone(passed bool) tone {
	if passed {
		return good
	}
	return bad
}

// verdict repeats what package judge found. A document that it has not seen is no pass.
func (v *view) verdict() (passed bool, why string) {
	if c := v.doc.Comparison; v.comparing {
		why = comparisonLine(c)
		if c.Undecided != "" {
			why += "; the comparison is undecided: " + c.Undecided
		}
		return len(c.Objections) == 0, why
	}
	return v.doc.Verdict == result.VerdictPass, strings.Join(slices.Concat(v.doc.Objections, v.doc.Caveats), "; ")
}

// headline opens every report.
type headline struct {
	Word, Subject string
	Tone          tone
	// Why has the objections and the caveats.
	Why string
	// News has what is new and worst, the gravest first.
	News []item
	// Counts sum up a sweep, the steps and the comparison.
	Counts []string
}

func (v *view) headline() headline {
	passed, why := v.verdict()
	h := headline{Word: "FAIL", Subject: strings.TrimSpace("fabt " + subject(v.doc)), Tone: verdictTone(passed), Why: why, News: v.news()}
	if passed {
		h.Word = "PASS"
	}
	if passed && (v.comparing && v.doc.Comparison.Undecided != "" || !v.comparing && why != "") {
		h.Tone = warning
	}
	if !v.comparing && !neverStarted(v.doc) {
		h.Counts = append(sweepOutcome(v.doc.Sweep), countLine(result.Count(v.doc.Steps)))
		if c := v.doc.Comparison; c != nil {
			h.Counts = append(h.Counts, "Against the baseline, "+comparisonLine(c))
		}
	}
	return h
}

// Sentence is Why, for the start of a paragraph.
func (h headline) Sentence() string {
	if h.Why == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(h.Why)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(h.Why[size:], ".") + "."
}

func neverStarted(doc *result.Document) bool {
	return doc.State == result.RunPending && len(doc.Steps) == 0
}

// subject says in a few words what ran: "classic on tcp, libfabric 2.6".
func subject(doc *result.Document) string {
	words := doc.Suite
	providers := distinct(doc.Steps, func(s result.Step) string { return s.Provider })
	if providers != nil {
		words += " on " + text.Names(providers)
	}
	versions := distinct(doc.Steps, func(s result.Step) string { return s.Libfabric })
	if versions == nil {
		versions = distinct(doc.Nodes, func(n result.Node) string { return n.Libfabric })
	}
	if versions != nil {
		words += ", libfabric " + text.Names(versions)
	}
	return words
}

// countLine is the line that log parsers look for.
func countLine(c result.Counts) string {
	line := fmt.Sprintf("%d tests, %d succeeded, %d failed", c.Tests, c.OK, c.Failed+c.NotRun)
	for _, extra := range []struct {
		n    int
		word string
	}{{c.Skipped, "skipped"}, {c.Flaky, "flaky"}, {c.XFail, "xfail"}, {c.XPass, "xpass"}} {
		if extra.n > 0 {
			line += fmt.Sprintf(", %d %s", extra.n, extra.word)
		}
	}
	return line
}
