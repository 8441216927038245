package report

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"

	"fabt/internal/text"
)

// markdownParts puts the worst news first, with the grid that sums it up.
var markdownParts = []part{
	warnings, ifRegressed(true, comparison), variantGrid, libraryChanges, failures, notRun, ifRegressed(false, comparison),
	oldFailures, earlierFailures, uncheckedSteps, flaky, unexpectedPasses, results, transferRates, limits, flows, movedCounters,
	knownFailures, skipped, unusable, unverifiedSteps, notes, whatRan, adapters, exercised, key,
}

// mostMarkdown keeps within GitHub's 1 MiB for a job summary, and leaves room for other tools.
const mostMarkdown = 900_000

func writeMarkdown(w *bufio.Writer, v *view) error {
	h := v.headline()
	fmt.Fprintf(w, "## %s: %s\n\n", h.Word, inline(h.Subject))
	var top markdown
	top.paragraphs(h.Sentence())
	top.items(h.News)
	top.paragraphs(h.Counts...)
	fmt.Fprint(w, top.String())
	parts, room := v.orSweep(markdownParts, sweepMatrices), mostMarkdown
	if v.comparing {
		parts = []part{comparison, unverifiedSteps, whatRan}
	}
	for _, s := range v.sections(parts) {
		var m markdown
		m.section(s)
		if m.Len() > room {
			m.Reset()
			m.section(section{Title: s.Title, Paragraphs: []string{"This is too long for a job summary. The HTML and JSON reports have it."}})
		}
		room -= m.Len()
		fmt.Fprint(w, m.String())
	}
	return nil
}

var (
	// markup is what Markdown, GitHub or GitLab would act on anywhere in a line.
	// An underscore inside a word is harmless, and the fabric's names are full of them.
	markup = regexp.MustCompile("[\\\\`*\\[\\]<>&|~$#@!{}]|\\b_+|_+\\b|:[/\\w]|(?i:www)\\.")
	// opening is what would begin a list or a rule.
	opening = regexp.MustCompile(`^([-+=])|^(\d+)([.)](?: |$))`)
	marks   = regexp.MustCompile(`[[:punct:]]`)
)

// inline makes text stay text in a line of Markdown.
func inline(text string) string {
	text = markup.ReplaceAllStringFunc(strings.TrimSpace(plain(text)), func(found string) string {
		return marks.ReplaceAllString(found, `\$0`)
	})
	// Entities, since some renderers look for tags before they read backslashes.
	return strings.NewReplacer(`\<`, "&lt;", `\>`, "&gt;").Replace(text)
}

// block is inline for the start of a line.
func block(text string) string { return opening.ReplaceAllString(inline(text), `$2\$1$3`) }

type markdown struct{ strings.Builder }

func (m *markdown) section(s section) {
	if s.Folded {
		fmt.Fprintf(m, "<details><summary>%s</summary>\n\n", inline(s.Title))
		defer fmt.Fprint(m, "</details>\n\n")
	} else {
		fmt.Fprintf(m, "### %s\n\n", inline(s.Title))
	}
	m.paragraphs(s.Paragraphs...)
	for _, t := range s.Tables {
		m.table(t)
	}
	m.grids(s.Grids)
	m.items(s.Items)
	for _, e := range s.Entries {
		fmt.Fprintf(m, "#### %s\n\n", inline(e.Title))
		m.items(e.Items)
		m.code("text", text.Lines(e.LogTail))
		if e.Repeat != "" {
			fmt.Fprint(m, "To repeat it:\n\n")
			m.code("sh", []string{plain(e.Repeat)})
		}
		if e.Reproduce != "" {
			fmt.Fprint(m, "To print it as a C program:\n\n")
			m.code("sh", []string{plain(e.Reproduce)})
		}
	}
}

func (m *markdown) paragraphs(all ...string) {
	for _, p := range all {
		if p != "" {
			fmt.Fprintf(m, "%s\n\n", block(p))
		}
	}
}

func (m *markdown) items(items []item) {
	for _, i := range items {
		fmt.Fprintf(m, "- **%s:** %s\n", inline(i.Term), inline(i.Text))
	}
	if len(items) > 0 {
		fmt.Fprintln(m)
	}
}

// code fences lines with more backticks than any of them holds in a row.
func (m *markdown) code(language string, lines []string) {
	if len(lines) == 0 {
		return
	}
	text, fence := strings.Join(lines, "\n"), "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	fmt.Fprintf(m, "%s%s\n%s\n%[1]s\n\n", fence, language, text)
}

func (m *markdown) table(t table) {
	if t.Caption != "" {
		fmt.Fprintf(m, "%s\n\n", block(t.Caption))
	}
	rule := "|"
	for _, c := range t.Columns {
		fmt.Fprintf(m, "| %s ", inline(c.Title))
		rule += "---"
		if c.Numeric {
			rule += ":"
		}
		rule += "|"
	}
	fmt.Fprintf(m, "|\n%s\n", rule)
	for _, row := range t.Rows {
		for _, c := range row {
			text := inline(c.Text)
			if c.Tone == bad {
				text = "**" + text + "**"
			}
			fmt.Fprintf(m, "| %s ", text)
		}
		fmt.Fprintln(m, "|")
	}
	fmt.Fprintln(m)
}
