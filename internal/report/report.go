// Package report owns every way of writing a result document down.
//
// Text, Markdown and HTML share their content: a part turns the document into
// sections, and each of the three formats has a list of parts and a renderer.
// Sections hold raw text. Only renderers escape, so a new part cannot forget to.
package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"fabt/internal/result"
	"fabt/internal/text"
)

// Options tune a report.
type Options struct {
	// Color lets the text report use terminal colours.
	Color bool
	// Columns is the width of the terminal that the text report goes to, or 0.
	Columns int
	// History holds earlier runs, oldest first, for the HTML page's trend.
	History []*result.Document
}

// format is one way to write a view. Writers leave I/O errors to the buffer.
type format struct {
	name       string
	extensions []string
	write      func(*bufio.Writer, *view) error
}

var formats = []format{
	{"text", []string{".txt", ".text", ".log"}, writeText},
	{"json", []string{".json"}, writeJSON},
	{"junit", []string{".xml"}, writeJUnit},
	{"markdown", []string{".md", ".markdown"}, writeMarkdown},
	{"html", []string{".html", ".htm"}, writeHTML},
	{"csv", []string{".csv"}, writeCSV},
	{"bench", []string{".bench"}, writeBench},
	{"prometheus", []string{".prom"}, writePrometheus},
	{"expect", nil, writeExpect}, // .yaml may as well be a suite
}

// Formats lists the names that Write takes.
var Formats = func() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}()

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (string, error) {
	var known []string
	for _, f := range formats {
		if slices.Contains(f.extensions, strings.ToLower(filepath.Ext(path))) {
			return f.name, nil
		}
		known = append(known, f.extensions[:min(len(f.extensions), 1)]...)
	}
	return "", fmt.Errorf("cannot tell the format of %q: end it in one of %s, or write FORMAT=FILE", path, strings.Join(known, " "))
}

// Write writes the report on a run, finished or not.
func Write(w io.Writer, format string, doc *result.Document, opts Options) error {
	return write(w, format, newView(doc, opts, false))
}

// WriteComparison writes only doc's comparison, and takes its verdict from that
// alone. JSON holds the whole document, as it does from Write.
func WriteComparison(w io.Writer, format string, doc *result.Document, opts Options) error {
	if doc.Comparison == nil {
		return fmt.Errorf("the run has not been compared with another")
	}
	return write(w, format, newView(doc, opts, true))
}

func write(w io.Writer, name string, v *view) error {
	i := slices.Index(Formats, name)
	if i < 0 {
		return fmt.Errorf("unknown format %q (there are %s)%s", name, strings.Join(Formats, ", "), text.Suggest(name, Formats))
	}
	buffer := bufio.NewWriter(w)
	if err := formats[i].write(buffer, v); err != nil {
		return err
	}
	return buffer.Flush()
}
