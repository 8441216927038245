package report

import (
	"fabt/internal/result"
)

// view is a document on its way to being written.
type view struct {
	Options
	doc      *result.Document
	groups   []*group
	variants []heading
	// comparing is set for `fabtrun compare`, which reports the comparison alone.
	comparing bool
	// differences has the comparison's entry for each step, by its label there.
	differences map[string]*result.Difference
	// unverified lists the steps that passed although nobody looked at their payload.
	unverified []*result.Step
}

// newView masks the secrets, so that no format can show one.
func newView(doc *result.Document, opts Options, comparing bool) *view {
	doc = doc.Masked()
	v := &view{Options: opts, doc: doc, groups: groupSteps(doc.Steps), variants: headings(doc), comparing: comparing}
	v.History = nil
	for _, earlier := range opts.History {
		v.History = append(v.History, earlier.Masked())
	}
	for i := range doc.Steps {
		if s := &doc.Steps[i]; unverified(s) {
			v.unverified = append(v.unverified, s)
		}
	}
	if c := doc.Comparison; c != nil {
		v.differences = map[string]*result.Difference{}
		for i := range c.Steps {
			v.differences[qualified(c.Steps[i].Name, c.Steps[i].Under)] = &c.Steps[i]
		}
	}
	return v
}

// part makes one section of a report. An empty section is left out.
type part func(*view) section

// section is a titled piece of a report. Its fields are shown in this order.
type section struct {
	Title      string
	Paragraphs []string
	Tables     []table
	Grids      []grid
	Items      []item
	Entries    []entry
	// Figures are drawn in HTML alone, before the tables.
	Figures []figure
	// Folded sections start closed, where the format can do that.
	Folded bool
}

func (s *section) empty() bool {
	return len(s.Paragraphs)+len(s.Tables)+len(s.Grids)+len(s.Items)+len(s.Entries)+len(s.Figures) == 0
}

// sections runs the parts and keeps what they have to say.
func (v *view) sections(parts []part) []section {
	var all []section
	for _, p := range parts {
		if s := p(v); !s.empty() {
			all = append(all, s)
		}
	}
	return all
}

type table struct {
	Caption string
	Columns []column
	Rows    [][]cell
	// Optional has the titles of the columns that the text report may drop for width, in that order.
	Optional []string
	// Prose marks a table of long texts, which the text report may list row by row.
	Prose bool
	// Banded lets the text report carry the columns that do not fit over to another table.
	Banded bool
}

type column struct {
	Title   string
	Numeric bool
}

// tone is how good a piece of news is. It only ever repeats what the words say.
type tone string

const (
	good    tone = "good"
	bad     tone = "bad"
	warning tone = "warn"
)

type cell struct {
	Text string
	// Short stands in for Text in a text table that is too wide.
	Short string
	Tone  tone
	// Bar, from 0 to 1, is drawn beside the text in HTML, with a line across it at Mark.
	Bar, Mark float64
}

func cells(texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

// item is a term with what there is to say about it.
type item struct{ Term, Text string }

// entry is the full account of one failure.
type entry struct {
	Title   string
	Tone    tone
	Items   []item
	LogTail string
	// Repeat and Reproduce are commands.
	Repeat, Reproduce string
}

func toneOf(r result.Result) tone {
	switch r {
	case result.OK:
		return good
	case result.Skip, result.Flaky, result.XFail, result.XPass:
		return warning
	}
	return bad
}
