package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"

	"fabt/internal/result"
	"fabt/internal/text"
)

func writeJSON(w *bufio.Writer, v *view) error {
	data, err := json.MarshalIndent(published(v.doc), "", "  ")
	if err != nil {
		return err
	}
	// encoding/json leaves some characters bare that a terminal would obey.
	for {
		at := bytes.IndexFunc(data, func(r rune) bool { return r != '\n' && text.Unsafe(r) })
		if at < 0 {
			break
		}
		r, size := utf8.DecodeRune(data[at:])
		fmt.Fprintf(w, `%s\u%04x`, data[:at], r)
		data = data[at+size:]
	}
	_, err = w.Write(append(data, '\n'))
	return err
}

// published copies doc as the schema promises it: lists are never null, and
// logs are cut.
func published(doc *result.Document) *result.Document {
	out := *doc
	out.Format, out.Objections = result.Format, orEmpty(doc.Objections)
	out.Nodes, out.Suspects = orEmpty(out.Nodes), orEmpty(slices.Clone(out.Suspects))
	for i := range out.Suspects {
		out.Suspects[i].Nodes = orEmpty(out.Suspects[i].Nodes)
	}
	out.Sweep = withLists(doc.Sweep)
	out.Steps = orEmpty(slices.Clone(out.Steps))
	for i := range out.Steps {
		s := &out.Steps[i]
		s.Nodes, s.Samples, s.Detail, s.Failure = orEmpty(s.Nodes), orEmpty(s.Samples), clip(s.Detail), withLogCut(s.Failure)
		s.Reproduce = ""
		if s.Failure != nil {
			s.Reproduce = reproduceStep(doc, s)
		}
		s.Failures, s.Unrepeated, s.Earlier = cutFindings(s.Failures), cutFindings(s.Unrepeated), slices.Clone(s.Earlier)
		for j := range s.Earlier {
			a := &s.Earlier[j]
			a.Nodes, a.Detail, a.Failure = orEmpty(a.Nodes), clip(a.Detail), withLogCut(a.Failure)
		}
	}
	return &out
}

func withLists(sweep *result.Sweep) *result.Sweep {
	if sweep == nil {
		return nil
	}
	out := *sweep
	out.Nodes, out.Matrices = orEmpty(out.Nodes), orEmpty(slices.Clone(out.Matrices))
	for i := range out.Matrices {
		m := &out.Matrices[i]
		m.States, m.Values = orEmpty(m.States), orEmpty(m.Values)
	}
	return &out
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func cutFindings(findings []result.Finding) []result.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Detail, f.Failure = clip(f.Detail), *withLogCut(&f.Failure)
	}
	return findings
}

func withLogCut(f *result.Failure) *result.Failure {
	if f == nil {
		return nil
	}
	short := *f
	short.LogTail, _ = cutLog(f.LogTail)
	return &short
}
