package cli

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"fabt/internal/judge/compare"
	"fabt/internal/judge/expect"
	"fabt/internal/report"
	"fabt/internal/result"
	"fabt/internal/text/getopt"
)

func reportCommand(c *cli.Context) error {
	args, err := getopt.Args(c, "RUN, a run directory or JSON document")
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

// rejudge applies the flags that bear on a verdict. A saved pass must still follow from
// the steps. A failure that does not, such as a comparison that could not be made,
// stands until there is a new baseline.
func (r *reader) rejudge(doc *result.Document) {
	stands := doc.Verdict == result.VerdictFail && len(doc.Objections()) == 0 && !r.given("baseline")
	threshold := r.threshold()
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
			doc.Comparison, err = compare.Runs(base, doc, threshold)
		}
		r.check("baseline", err)
	} else {
		r.recompare(doc, threshold)
	}
	if doc.Judge(); stands {
		doc.Verdict = result.VerdictFail
	}
}

// recompare lets the flags bear on an A/B run, which holds its own baseline.
func (r *reader) recompare(doc *result.Document, threshold float64) {
	switch {
	case len(doc.Libraries) != 2 || doc.Comparison == nil:
		if r.given("threshold") && doc.Comparison != nil && threshold != doc.Comparison.Threshold {
			r.check("threshold", errors.New("to judge the run by another threshold, give its --baseline again"))
		}
	case r.given("threshold") || r.given("expect") || r.Bool("strict"):
		if !r.given("threshold") {
			threshold = doc.Comparison.Threshold
		}
		var err error
		doc.Comparison, err = compare.Libraries(doc, threshold)
		r.check("libfabric", err)
	}
}

func compareCommand(c *cli.Context) error {
	args, err := getopt.Args(c, "BASE", "NEW")
	if err != nil {
		return err
	}
	r := &reader{Context: c}
	output, threshold := r.output(), r.threshold()
	output.write = report.WriteComparison
	base, baseErr := loadDocument(args[0], "")
	doc, err := loadDocument(args[1], "")
	if err := cmp.Or(r.err, baseErr, err); err != nil {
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
