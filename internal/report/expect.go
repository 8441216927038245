package report

import (
	"bufio"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"fabt/internal/result"
	"fabt/internal/text"
)

// longestReason keeps the file within the size that --expect reads.
const longestReason = 240

// expectation is what an entry matches. An empty field matches anything.
type expectation struct {
	step, provider, libfabric string
	cause                     result.Cause
}

var majorMinor = regexp.MustCompile(`^\d{1,6}\.\d{1,6}`)

// writeExpect writes a file for --expect, with an entry for each cause of each step that failed.
func writeExpect(w *bufio.Writer, v *view) error {
	doc, versions := v.doc, v.doc.Versions()
	comment := func(s string) { fmt.Fprintln(w, "#", yamlComment(s)) }
	comment("The failures of one run, for fabtrun --expect. Put why each is known into its reason.")
	for _, fact := range doc.Environment() {
		comment(fact.Name + ": " + fact.Value)
	}
	if doc.Seed != 0 {
		comment(fmt.Sprint("seed: ", doc.Seed))
	}
	for _, objection := range doc.Objections {
		comment("objection: " + objection)
	}
	if len(v.unverified) > 0 {
		comment("in " + text.Plural(len(v.unverified), "step") + " " + notVerified)
	}
	if doc.Comparison != nil {
		for i := range doc.Comparison.Steps {
			if d := &doc.Comparison.Steps[i]; d.Change == result.Slower {
				comment("left out: " + d.Name + " is slower")
			}
		}
	}
	passed := map[expectation]bool{}
	for i := range doc.Steps {
		if s := &doc.Steps[i]; result.Passed(s.Result) || len(s.Samples) > 0 {
			for _, libfabric := range []string{majorMinor.FindString(versions[i]), ""} {
				passed[expectation{step: s.Name, provider: s.Provider, libfabric: libfabric}] = true
				passed[expectation{step: s.Name, libfabric: libfabric}] = true
			}
		}
	}
	fmt.Fprint(w, "format: 1\nfailures:\n")
	written := map[expectation]bool{}
	for i := range doc.Steps {
		s := &doc.Steps[i]
		if s.Result != result.Fail && s.Result != result.XFail && s.Result != result.Flaky {
			continue
		}
		e := expectation{step: s.Name, provider: s.Provider, libfabric: majorMinor.FindString(versions[i])}
		intermittent := passed[e]
		for _, f := range s.AllFailures() {
			e.cause = f.Cause
			switch {
			case doc.CutShort(s), s.Name == "", f.Cause != "" && !slices.Contains(result.Expectable, f.Cause):
				comment("left out: " + s.Name + ", " + result.Because(f.Cause, f.Detail))
			case !written[e]:
				written[e] = true
				e.write(w, intermittent, cmp.Or(strings.TrimSpace(s.Expected), strings.TrimSpace(f.Detail), "It failed."))
			}
		}
	}
	return nil
}

// write relies on YAML knowing every escape of %q.
func (e expectation) write(w *bufio.Writer, intermittent bool, reason string) {
	fmt.Fprintf(w, "  - step: %q\n", literalPattern(e.step))
	for _, field := range []item{{"provider", literalPattern(e.provider)}, {"libfabric", e.libfabric}, {"cause", string(e.cause)}} {
		if field.Text != "" {
			fmt.Fprintf(w, "    %s: %q\n", field.Term, field.Text)
		}
	}
	if intermittent {
		fmt.Fprintln(w, "    intermittent: true")
	}
	runes := []rune(text.Line(reason))
	if len(runes) > longestReason {
		runes = append(runes[:longestReason], '…')
	}
	fmt.Fprintf(w, "    reason: %q\n", string(runes))
}

// literalPattern is the pattern that matches name alone.
func literalPattern(name string) string {
	var pattern strings.Builder
	for _, r := range name {
		switch {
		case r == utf8.RuneError: // YAML cannot spell a byte that is not UTF-8
			pattern.WriteByte('?')
		case strings.ContainsRune(`*?[\`, r):
			pattern.WriteString(`\` + string(r))
		case unicode.IsSpace(r): // the reader trims it
			pattern.WriteString("[" + string(r) + "]")
		default:
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}

// yamlComment drops what would end a comment or make YAML refuse the file.
func yamlComment(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text.Line(s))
}
