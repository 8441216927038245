package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// table makes a table fit the width where it can: it drops optional columns, and lists prose row by row.
func (w textWriter) table(indent string, t table) error {
	lines, err := gridLines(t)
	for err == nil && len(indent)+widest(lines) > textWidth && len(t.Optional) > 0 {
		t = t.without(t.Optional[0])
		lines, err = gridLines(t)
	}
	if err != nil {
		return err
	}
	if t.Caption != "" {
		w.prose(indent, indent, t.Caption)
	}
	if t.Prose && len(indent)+widest(lines) > textWidth {
		w.rowByRow(indent+"  ", t)
		return nil
	}
	for i, line := range lines {
		if row := i - (len(lines) - len(t.Rows)); row >= 0 {
			line = w.paintRow(line, t.Rows[row])
		}
		fmt.Fprintln(w, indent+line)
	}
	fmt.Fprintln(w)
	return nil
}

func (w textWriter) rowByRow(indent string, t table) {
	for _, row := range t.Rows {
		fmt.Fprintln(w, indent+plain(row[0].Text))
		var items []item
		for i := 1; i < len(row); i++ {
			items = append(items, item{t.Columns[i].Title, row[i].Text})
		}
		w.items(indent+"  ", items)
	}
	fmt.Fprintln(w)
}

// without returns the table less its columns of one title.
func (t table) without(title string) table {
	narrow := t
	narrow.Optional = slices.DeleteFunc(slices.Clone(t.Optional), func(s string) bool { return s == title })
	narrow.Columns, narrow.Rows = nil, make([][]cell, len(t.Rows))
	for i, c := range t.Columns {
		if c.Title == title {
			continue
		}
		narrow.Columns = append(narrow.Columns, c)
		for j, row := range t.Rows {
			narrow.Rows[j] = append(narrow.Rows[j], row[i])
		}
	}
	return narrow
}

func widest(lines []string) int {
	width := 0
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(line))
	}
	return width
}

// gridLines lays a table out: its header, a rule, and a line for each row.
func gridLines(t table) ([]string, error) {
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
			return nil, err
		}
	}
	if err := grid.Render(); err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimRight(drawn.String(), "\n"), "\n")
	for i, line := range lines {
		if lines[i] = strings.TrimRight(line, " "); i == 1 {
			lines[i] = strings.TrimSuffix(line, "--") // the last column's padding
		}
	}
	return lines, nil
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
