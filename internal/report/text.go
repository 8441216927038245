package report

import (
	"bufio"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"fabt/internal/result"
	"fabt/internal/safetext"
)

// textParts puts the worst news last, where a terminal leaves the reader.
var textParts = []part{
	suspects, untitled(results), key, exercised, whatRan, notes, skipped, knownFailures, unexpectedPasses,
	flaky, failures, notRun, comparison, warnings,
}

// untitled lets the text report open with its tables, as fabtsuite's does.
func untitled(p part) part {
	return func(v *view) section {
		s := p(v)
		s.Title = ""
		return s
	}
}

const (
	timeoutLine = "*** A timeout occurred before all tests were run. ***"
	// mostTermWidth is the widest term that shares a line with its text.
	mostTermWidth = 28
)

type textWriter struct {
	*bufio.Writer
	color bool
}

func writeText(out *bufio.Writer, v *view) error {
	w := textWriter{out, v.Color}
	parts := textParts
	if v.comparing {
		parts = []part{comparison}
	}
	if err := w.sections(v.sections(parts)); err != nil {
		return err
	}
	passed, why := v.verdict()
	if v.comparing {
		fmt.Fprintln(w, w.paint(plain(why), verdictTone(passed)))
		return nil
	}
	if !passed {
		fmt.Fprintf(w, "%s %s.\n\n", w.paint("FAIL:", bad), plain(why))
	}
	fmt.Fprintln(w, countLine(result.Count(v.doc.Steps)))
	if v.doc.State == result.TimedOut {
		fmt.Fprintf(w, "\n%s\n", timeoutLine)
	}
	return nil
}

func verdictTone(passed bool) tone {
	if passed {
		return good
	}
	return bad
}

var colors = map[tone]string{good: "32", bad: "1;31", warning: "33"}

func (w textWriter) paint(text string, t tone) string {
	if !w.color || t == "" {
		return text
	}
	return "\x1b[" + colors[t] + "m" + text + "\x1b[0m"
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
		fmt.Fprintln(w, indent+plain(p))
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
	for _, i := range items {
		if width > mostTermWidth {
			fmt.Fprintf(w, "%s%s:\n%[1]s    %[3]s\n", indent, plain(i.Term), plain(i.Text))
		} else {
			fmt.Fprintf(w, "%s%-*s %s\n", indent, width, plain(i.Term)+":", plain(i.Text))
		}
	}
}

func (w textWriter) entry(indent string, e entry) {
	w.items(indent, e.Items)
	for _, line := range safetext.Lines(e.LogTail) {
		fmt.Fprintln(w, strings.TrimRight(indent+"  | "+line, " "))
	}
	if e.Repeat != "" {
		fmt.Fprintf(w, "%srepeat: %s\n", indent, plain(e.Repeat))
	}
}

func (w textWriter) table(indent string, t table) error {
	var titles []string
	var align tw.CellAlignment
	for _, c := range t.Columns {
		titles = append(titles, plain(c.Title))
		side := tw.AlignLeft
		if c.Numeric {
			side = tw.AlignRight
		}
		align.PerColumn = append(align.PerColumn, side)
	}
	var drawn strings.Builder
	grid := newGrid(&drawn, align)
	grid.Header(titles)
	for _, row := range t.Rows {
		texts := make([]string, len(row))
		for i, c := range row {
			texts[i] = plain(c.Text)
		}
		if err := grid.Append(texts); err != nil {
			return err
		}
	}
	if err := grid.Render(); err != nil {
		return err
	}
	if t.Caption != "" {
		fmt.Fprintln(w, indent+plain(t.Caption))
	}
	lines := strings.Split(strings.TrimRight(drawn.String(), "\n"), "\n")
	for i, line := range lines {
		if row := i - (len(lines) - len(t.Rows)); row >= 0 {
			line = w.paintRow(line, t.Rows[row])
		}
		fmt.Fprintln(w, indent+strings.TrimRight(line, " "))
	}
	fmt.Fprintln(w)
	return nil
}

// paintRow colours a row once it is drawn, since the grid pads coloured text badly.
func (w textWriter) paintRow(line string, row []cell) string {
	var painted strings.Builder
	for _, c := range row {
		if before, after, found := strings.Cut(line, plain(c.Text)); found {
			painted.WriteString(before + w.paint(plain(c.Text), c.Tone))
			line = after
		}
	}
	return painted.String() + line
}

// newGrid draws no borders and changes no words: parsers split on white space.
func newGrid(into *strings.Builder, align tw.CellAlignment) *tablewriter.Table {
	return tablewriter.NewTable(into,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders: tw.BorderNone,
			Symbols: tw.NewSymbols(tw.StyleASCII),
			Settings: tw.Settings{
				Separators: tw.Separators{BetweenColumns: tw.Off, BetweenRows: tw.Off},
				Lines:      tw.Lines{ShowHeaderLine: tw.On},
			},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(align),
		tablewriter.WithRowAlignmentConfig(align),
	)
}
