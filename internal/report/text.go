package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"fabt/internal/result"
	"fabt/internal/text"
)

// textParts follow the headline. The details of bad news come last, where a terminal leaves the reader.
var textParts = []part{
	unlessGridLeads(textResults), uncheckedSteps, unlessGridLeads(transferRates), unlessGridLeads(limits),
	unlessGridLeads(key), unlessGridLeads(speedCounters),
	unlessGridLeads(flows), movedCounters, checkedAdapters, whatRan, notes, unverifiedSteps, unusable, skipped, knownFailures, unexpectedPasses, flaky,
	comparison, libraryChanges, earlierFailures, oldFailures, failures, notRun, variantGrid, warnings,
}

// unlessGridLeads is for what other formats fold away, and a terminal cannot.
func unlessGridLeads(p part) part {
	return func(v *view) section {
		if v.gridLeads() {
			return section{}
		}
		return p(v)
	}
}

const (
	timeoutLine = "*** A timeout occurred before all tests were run. ***"
	// mostTermWidth is the widest term that shares a line with its text.
	mostTermWidth = 28
	// mostFigureWidth has room for a figure with its unit.
	mostFigureWidth = 12
	// textWidth is the width that the report is laid out for.
	textWidth = 100
)

type textWriter struct {
	*bufio.Writer
	color bool
	// columns is the terminal's width, or 0 where lines stay whole for grep.
	columns int
}

func writeText(out *bufio.Writer, v *view) error {
	w := textWriter{out, v.Color, min(v.Columns, textWidth)}
	parts := v.orSweep(textParts, sweepMatrices)
	if v.comparing {
		parts = []part{comparison, unverifiedSteps}
	}
	h := v.headline()
	// A plain pass opens with its tables, as fabtsuite's report does, and a sweep with its suspects.
	if h.Tone != good && len(v.doc.Suspects) == 0 && !neverStarted(v.doc) {
		w.headline(h)
	}
	if err := w.sections(v.sections(parts)); err != nil {
		return err
	}
	if v.comparing {
		fmt.Fprintln(w, w.paint(plain(h.Why), h.Tone))
		return nil
	}
	if h.Tone != good {
		w.headline(h)
	}
	fmt.Fprintln(w, countLine(result.Count(v.doc.Steps)))
	if v.doc.State == result.RunTimedOut {
		fmt.Fprintf(w, "\n%s\n", timeoutLine)
	}
	return nil
}

func (w textWriter) headline(h headline) {
	w.prose(w.paint(h.Word+":", h.Tone)+" ", "      ", strings.TrimSuffix(h.Why, ".")+".")
	w.items("  ", h.News)
	fmt.Fprintln(w)
}

const resetColor = "\x1b[0m"

var colors = map[tone]string{good: "32", bad: "1;31", warning: "33"}

func (w textWriter) paint(text string, t tone) string {
	if !w.color || t == "" {
		return text
	}
	return "\x1b[" + colors[t] + "m" + text + resetColor
}

func (w textWriter) sections(all []section) error {
	for _, s := range all {
		if err := w.section(s); err != nil {
			return err
		}
	}
	return nil
}

// section indents whatever has a title, so that no name or log inside it can
// pass for a result row or the count line.
func (w textWriter) section(s section) error {
	indent := ""
	if s.Title != "" {
		fmt.Fprintf(w, "%s:\n", plain(s.Title))
		indent = "  "
	}
	for _, p := range s.Paragraphs {
		w.prose(indent, indent, p)
	}
	if len(s.Paragraphs) > 0 {
		fmt.Fprintln(w)
	}
	for _, t := range s.Tables {
		if err := w.table(indent, t); err != nil {
			return err
		}
	}
	w.grids(indent, s.Grids)
	if len(s.Items) > 0 {
		w.items(indent, s.Items)
		fmt.Fprintln(w)
	}
	for _, e := range s.Entries {
		fmt.Fprintln(w, indent+w.paint(plain(e.Title), e.Tone))
		w.entry(indent+"  ", e)
		fmt.Fprintln(w)
	}
	return nil
}

func (w textWriter) items(indent string, items []item) {
	width := 0
	for _, i := range items {
		width = max(width, utf8.RuneCountInString(plain(i.Term))+1)
	}
	// Long terms may stay beside texts that are all short.
	roomy := !slices.ContainsFunc(items, func(i item) bool {
		return len(i.Text) > mostFigureWidth || len(indent)+width+mostFigureWidth >= textWidth
	})
	for _, i := range items {
		if width > mostTermWidth && !roomy {
			w.wrap(indent, indent, i.Term+":", textWidth)
			w.prose(indent+"    ", indent+"    ", i.Text)
		} else {
			w.prose(fmt.Sprintf("%s%-*s ", indent, width, plain(i.Term)+":"), indent+strings.Repeat(" ", width+1), i.Text)
		}
	}
}

// prose writes text after first. On a terminal it goes on in lines that start with next, which is as wide.
func (w textWriter) prose(first, next, text string) { w.wrap(first, next, text, w.columns) }

// wrap breaks lines only at spaces, so a path or a host list can still be copied.
func (w textWriter) wrap(first, next, text string, columns int) {
	text = plain(text)
	if room := columns - len(next); room >= mostTermWidth {
		text = strings.ReplaceAll(wordwrap.WrapString(text, uint(room)), "\n", "\n"+next)
	}
	fmt.Fprintln(w, first+text)
}

func (w textWriter) entry(indent string, e entry) {
	w.items(indent, e.Items)
	for _, line := range text.Lines(e.LogTail) {
		fmt.Fprintln(w, strings.TrimRight(indent+"  | "+line, " "))
	}
	if e.Repeat != "" {
		fmt.Fprintf(w, "%srepeat: %s\n", indent, plain(e.Repeat))
	}
	if e.Reproduce != "" {
		fmt.Fprintf(w, "%sas C: %s\n", indent, plain(e.Reproduce))
	}
}
