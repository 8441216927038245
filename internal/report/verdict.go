package report

import (
	"fmt"
	"strings"

	"fabt/internal/result"
)

func verdictTone(passed bool) tone {
	if passed {
		return good
	}
	return bad
}

// verdict repeats what package judge found. A document that it has not seen is no pass.
func (v *view) verdict() (passed bool, why string) {
	if v.comparing {
		return len(v.doc.Comparison.Objections) == 0, comparisonLine(v.doc.Comparison)
	}
	return v.doc.Verdict == result.VerdictPass, strings.Join(v.doc.Objections, "; ")
}

// headline opens the Markdown and HTML reports.
type headline struct {
	Word, Subject string
	Tone          tone
	Lines         []string
}

func (v *view) headline() headline {
	passed, why := v.verdict()
	h := headline{Word: "FAIL", Subject: "fabt " + subject(v.doc), Tone: verdictTone(passed)}
	if passed {
		h.Word = "PASS"
	}
	if why != "" {
		h.Lines = append(h.Lines, strings.ToUpper(why[:1])+why[1:]+".")
	}
	if !v.comparing {
		h.Lines = append(h.Lines, countLine(result.Count(v.doc.Steps)))
		if c := v.doc.Comparison; c != nil {
			h.Lines = append(h.Lines, "Against the baseline, "+comparisonLine(c))
		}
	}
	return h
}

// subject says in a few words what ran: "classic on tcp, libfabric 2.6".
func subject(doc *result.Document) string {
	text := doc.Suite
	for _, f := range doc.Environment() {
		switch f.Name {
		case "provider":
			text += " on " + f.Value
		case "libfabric":
			text += ", libfabric " + f.Value
		}
	}
	return text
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
