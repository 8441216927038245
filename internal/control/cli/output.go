package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"fabt/internal/report"
	"fabt/internal/result"
	"fabt/internal/text"
)

// output is where a report goes: to stdout, and to any number of files.
type output struct {
	format  string
	files   []outputFile
	history []*result.Document
	write   func(io.Writer, string, *result.Document, report.Options) error
}

type outputFile struct{ format, path string }

// output checks the files now, so that a typing error does not cost a run.
func (r *reader) output() output {
	o := output{format: r.format(report.Formats...), write: report.Write}
	for _, value := range r.list("output") {
		format, path, named := strings.Cut(value, "=")
		if !named || !slices.Contains(report.Formats, format) {
			byEnding, err := report.FormatOf(value)
			if err != nil && named {
				err = oneOf(format, report.Formats)
			}
			r.check("output", err)
			format, path = byEnding, value
		}
		r.check("output", writable(path))
		o.files = append(o.files, outputFile{format, path})
	}
	return o
}

func writable(path string) error {
	target := path
	if info, err := os.Stat(path); err != nil {
		target = filepath.Dir(path)
	} else if info.IsDir() {
		return fmt.Errorf("%s is a directory", path)
	}
	if err := unix.Access(target, unix.W_OK); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// decorated reports whether colour, progress bars and redrawing suit a stream.
func decorated(stream *os.File) bool {
	return term.IsTerminal(int(stream.Fd())) && os.Getenv("TERM") != "dumb" && os.Getenv("NO_COLOR") == ""
}

// deliver writes the report everywhere, and returns the verdict.
func (o *output) deliver(doc *result.Document) error {
	if err := o.writeAll(doc); err != nil {
		return err
	}
	return verdictError(doc)
}

// writeAll lets no failed file keep the others from being written.
func (o *output) writeAll(doc *result.Document) error {
	var failures []string
	note := func(err error) {
		if err != nil {
			failures = append(failures, err.Error())
		}
	}
	for _, f := range o.files {
		note(text.ReplaceFile(f.path, 0o666, func(w io.Writer) error {
			return o.write(w, f.format, doc, report.Options{History: o.history})
		}))
	}
	note(o.print(doc))
	if len(failures) > 0 {
		return errors.New("cannot write the report: " + strings.Join(failures, "; "))
	}
	return nil
}

func (o *output) print(doc *result.Document) error {
	columns, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 for what is not a terminal
	return buffered(os.Stdout, func(w io.Writer) error {
		return o.write(w, o.format, doc, report.Options{Color: decorated(os.Stdout), Columns: columns, History: o.history})
	})
}

// buffered takes a reader that has seen enough, such as head, for no error.
func buffered(file *os.File, write func(io.Writer) error) error {
	w := bufio.NewWriter(file)
	err := write(w)
	if err == nil {
		err = w.Flush()
	}
	if errors.Is(err, unix.EPIPE) {
		return nil
	}
	return err
}

// deliverRun reports on a recorded run.
func (o *output) deliverRun(path, id string) error {
	doc, err := loadDocument(path, id)
	if err != nil {
		return err
	}
	return o.deliver(doc)
}
