package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"fabt/internal/report"
	"fabt/internal/result"
)

// output is where a report goes: to stdout, and to any number of files.
type output struct {
	format  string
	files   []outputFile
	history []*result.Document
	write   func(io.Writer, string, *result.Document, report.Options) error
}

// output checks the files now, so that a typing error does not cost a run.
func (r *reader) output() output {
	o := output{format: r.format(report.Formats...), write: report.Write}
	for _, value := range r.list("output") {
		file, err := parseOutput(value, r.String)
		r.check("output", err)
		o.files = append(o.files, file)
	}
	return o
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

var errUnwritten = errors.New("cannot write the report")

// writeAll lets no failed file keep the others from being written.
func (o *output) writeAll(doc *result.Document) error {
	var failures []string
	note := func(err error) {
		if err != nil {
			failures = append(failures, err.Error())
		}
	}
	for _, f := range o.files {
		note(f.write(func(w io.Writer, format string) error {
			return o.write(w, format, doc, report.Options{History: o.history})
		}))
	}
	note(o.print(doc))
	if len(failures) > 0 {
		return fmt.Errorf("%w: %s", errUnwritten, strings.Join(failures, "; "))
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
