package command

import (
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"fabt/internal/cliutil"
	"fabt/internal/compare"
	"fabt/internal/expect"
	"fabt/internal/report"
	"fabt/internal/result"
)

// loadDocument reads a saved document, or judges the run in a directory.
func loadDocument(path, id string) (*result.Document, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return result.Read(path)
	}
	t, err := openTarget(path, id)
	if err != nil {
		return nil, err
	}
	doc, err := t.Document(t.dir.Path)
	if err == nil && t.own.Liveness == result.Dead && t.Unfinished() {
		doc.Reason = "its coordinator died; fabtrun resume goes on from here"
	}
	return doc, err
}

func reportCommand(c *cli.Context) error {
	args, err := cliutil.Args(c, "RUN, a run directory or JSON document")
	if err != nil {
		return err
	}
	r := &reader{Context: c}
	output := r.output()
	for _, path := range r.list("history") {
		earlier, err := loadDocument(path, "")
		r.check("history", err)
		output.history = append(output.history, earlier)
	}
	doc, err := loadDocument(args[0], r.String("run-id"))
	if err != nil {
		return err
	}
	if r.rejudge(doc); r.err != nil {
		return r.err
	}
	return output.deliver(doc)
}

// rejudge applies the flags that bear on a verdict. Without them a saved pass must
// still follow from the steps, and a saved failure stands.
func (r *reader) rejudge(doc *result.Document) {
	stands := doc.Verdict == result.Fail && !r.given("expect") && !r.given("baseline") && !r.given("threshold")
	doc.Strict = doc.Strict || r.Bool("strict")
	if r.given("expect") {
		known, err := expect.Load(r.String("expect"))
		if r.check("expect", err); err == nil {
			known.Apply(doc)
		}
	}
	if r.given("baseline") {
		base, err := loadDocument(r.String("baseline"), "")
		if err == nil {
			doc.Comparison, err = compare.Runs(base, doc, r.threshold())
		}
		r.check("baseline", err)
	} else {
		r.recompare(doc)
	}
	if doc.Judge(); stands {
		doc.Verdict = result.Fail
	}
}

// recompare lets the flags bear on an A/B run, which holds its own baseline.
func (r *reader) recompare(doc *result.Document) {
	switch {
	case len(doc.Libraries) != 2 || doc.Comparison == nil:
		if r.given("threshold") && doc.Comparison != nil && r.threshold() != doc.Comparison.Threshold {
			r.check("threshold", errors.New("to judge the run by another threshold, give its --baseline again"))
		}
	case r.given("threshold") || r.given("expect") || r.Bool("strict"):
		threshold := doc.Comparison.Threshold
		if r.given("threshold") {
			threshold = r.threshold()
		}
		var err error
		doc.Comparison, err = compare.Libraries(doc, threshold)
		r.check("libfabric", err)
	}
}

func compareCommand(c *cli.Context) error {
	args, err := cliutil.Args(c, "BASE", "NEW")
	if err != nil {
		return err
	}
	r := &reader{Context: c}
	output, threshold := r.output(), r.threshold()
	output.write = report.WriteComparison
	base, baseErr := loadDocument(args[0], "")
	doc, err := loadDocument(args[1], "")
	if err := errors.Join(r.err, baseErr, err); err != nil {
		return err
	}
	doc.Strict = doc.Strict || r.Bool("strict")
	if doc.Comparison, err = compare.Runs(base, doc, threshold); err != nil {
		return err
	}
	doc.Judge()
	if err := output.writeAll(doc); err != nil {
		return err
	}
	if doc.Comparison.Regressed() {
		return errFailed
	}
	return nil
}
