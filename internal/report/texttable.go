package report

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// table makes a table fit the width where it can: it drops optional columns,
// shortens cells, splits a banded table, and lists prose row by row.
func (w textWriter) table(indent string, t table) error {
	fits := func(t table) bool { return len(indent)+t.width() <= textWidth }
	for _, title := range t.Optional {
		if !fits(t) {
			t = t.keep(func(i int) bool { return t.Columns[i].Title != title })
		}
	}
	if !fits(t) {
		t = t.shortened()
	}
	if t.Caption != "" {
		w.prose(indent, indent, t.Caption)
	}
	if t.Prose && !fits(t) {
		w.rowByRow(indent+"  ", t)
		return nil
	}
	for t.Banded && len(t.Columns) > 2 && !fits(t) {
		n := 2
		for fits(t.keep(func(i int) bool { return i <= n })) {
			n++
		}
		if err := w.draw(indent, t.keep(func(i int) bool { return i < n })); err != nil {
			return err
		}
		t = t.keep(func(i int) bool { return i == 0 || i >= n })
	}
	return w.draw(indent, t)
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

// keep returns the table with only the wanted columns.
func (t table) keep(wanted func(column int) bool) table {
	narrow := t
	narrow.Columns, narrow.Rows = nil, make([][]cell, len(t.Rows))
	for i, c := range t.Columns {
		if !wanted(i) {
			continue
		}
		narrow.Columns = append(narrow.Columns, c)
		for j, row := range t.Rows {
			narrow.Rows[j] = append(narrow.Rows[j], row[i])
		}
	}
	return narrow
}

func (t table) shortened() table {
	short := t.keep(func(int) bool { return true })
	for _, row := range short.Rows {
		for i := range row {
			row[i].Text = cmp.Or(row[i].Short, row[i].Text)
		}
	}
	return short
}

const columnGap = "  "

func (t table) width() int {
	total := -len(columnGap)
	for i, c := range t.Columns {
		width := utf8.RuneCountInString(plain(c.Title))
		for _, row := range t.Rows {
			width = max(width, utf8.RuneCountInString(plain(row[i].Text)))
		}
		total += width + len(columnGap)
	}
	return total
}

// draw writes a header, a rule, and a line for each row.
func (w textWriter) draw(indent string, t table) error {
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
			texts[i] = w.paint(plain(c.Text), c.Tone)
		}
		if err := grid.Append(texts); err != nil {
			return err
		}
	}
	if err := grid.Render(); err != nil {
		return err
	}
	for i, line := range strings.Split(strings.TrimRight(drawn.String(), "\n"), "\n") {
		if i == 1 {
			line = line[:len(line)-len(columnGap)] // the rule runs on under the last column's padding
		}
		// tablewriter ends a coloured line with a reset of its own, after the padding.
		fmt.Fprintln(w, indent+strings.TrimRight(strings.TrimSuffix(line, " "+resetColor), " "))
	}
	fmt.Fprintln(w)
	return nil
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
		tablewriter.WithPadding(tw.Padding{Right: columnGap, Overwrite: true}),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(align),
		tablewriter.WithRowAlignmentConfig(align),
	)
}
