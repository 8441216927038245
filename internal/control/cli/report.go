package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"fabt/internal/judge"
	"fabt/internal/judge/compare"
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
	r.rejudge(doc)
	if r.err != nil {
		return r.err
	}
	return output.deliver(doc)
}

// rejudge applies the flags that bear on a verdict.
func (r *reader) rejudge(doc *result.Document) {
	criteria := judge.Criteria{Threshold: r.threshold()}
	doc.Strict = r.strict() || doc.Strict
	var err error
	if r.given("expect") {
		criteria.Expect, _ = r.readExpectations()
	}
	switch {
	case r.given("baseline"):
		criteria.Baseline, err = loadDocument(r.String("baseline"), "")
		if err == nil {
			_, err = compare.Runs(criteria.Baseline, doc, criteria.Threshold)
		}
		r.check("baseline", err)
		doc.Errors = nil // such as a comparison that could not be made
	case doc.Comparison == nil:
	case !r.given("threshold"):
		criteria.Threshold = doc.Comparison.Threshold
	case len(doc.Libraries) < 2 && criteria.Threshold != doc.Comparison.Threshold:
		r.check("threshold", errors.New("to judge the run by another threshold, give its --baseline again"))
	}
	if r.err == nil && (criteria.Expect != nil || r.given("baseline") || r.given("threshold") || r.Bool("strict")) {
		judge.Run(doc, criteria)
	}
}
