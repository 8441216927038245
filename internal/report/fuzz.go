package report

import (
	"fmt"
	"strconv"

	"fabt/internal/result"
	"fabt/internal/text"
)

var fuzzKey = []item{
	{"programs", "drawn and run by a campaign; for a finding, those that raised it"},
	{"calls", "of those programs, reads of a queue apart"},
	{"cut short", "programs that ended early, because the provider took another way that the manual allows"},
	{"unconfirmed", "programs that failed, but not when run again or with more patience; fabtput's log has them"},
	{"repeats", "how often a finding's shrunk program failed again in new processes"},
}

func (g *group) fuzzTable() table {
	t := table{Caption: variant(g.Under), Columns: append(columns(g.name+" step", "programs", "calls", "cut short", "unconfirmed", "repeats"), column{Title: "result"})}
	for _, s := range g.steps {
		_, rest := splitName(s.Name)
		row := cells(rest, none, none, none, none, none)
		switch f := s.Fuzz; {
		case f != nil:
			row = cells(rest, fmt.Sprint(f.Programs), fmt.Sprint(f.Calls), fmt.Sprint(f.Skipped), fmt.Sprint(f.Unconfirmed), none)
		case s.Group != nil:
			row = cells(rest, strconv.Itoa(s.Group.Count), none, none, none, fmt.Sprintf("%d/%d", s.Group.Repeated, s.Group.Runs))
		}
		t.Rows = append(t.Rows, append(row, marked(cell{Text: string(s.Result), Tone: toneOf(s.Result)}, s)))
	}
	return t
}

// found tells how a campaign came upon a step.
func found(s *result.Step) string {
	g := s.Group
	if g == nil {
		return ""
	}
	return fmt.Sprintf("by %s; shrunk from number %d, it failed in %d of %d runs", text.Plural(g.Count, "program"), g.First, g.Repeated, g.Runs)
}
