package cli

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"fabt/internal/judge"
	"fabt/internal/judge/compare"
	"fabt/internal/report"
	"fabt/internal/result"
	"fabt/internal/text/getopt"
)

// compareCommand fails only for what got worse, so it can gate a provider that has old bugs.
func compareCommand(c *cli.Context) error {
	r := &reader{Context: c}
	output := r.output()
	output.write = report.WriteComparison
	load := r.compareRuns
	if c.NArg() == 1 {
		load = r.compareLibraries
	}
	doc, err := load()
	if err := cmp.Or(r.err, err); err != nil {
		return err
	}
	judge.Verdict(doc)
	if err := output.writeAll(doc); err != nil {
		return err
	}
	if len(doc.Comparison.Objections) > 0 {
		return errFailed
	}
	return nil
}

// compareRuns returns the second run, compared with the first.
func (r *reader) compareRuns() (*result.Document, error) {
	args, err := getopt.Args(r.Context, "BASE", "NEW")
	if err != nil {
		return nil, err
	}
	base, baseErr := loadDocument(args[0], "")
	doc, err := loadDocument(args[1], "")
	if err := cmp.Or(baseErr, err); err != nil {
		return nil, err
	}
	doc.Strict = doc.Strict || r.Bool("strict")
	doc.Comparison, err = compare.Runs(base, doc, r.threshold())
	return doc, err
}

// compareLibraries returns a run of several libraries, with the last compared with the first.
func (r *reader) compareLibraries() (*result.Document, error) {
	path := r.Args().First()
	doc, err := loadDocument(path, "")
	switch {
	case err != nil:
		return nil, err
	case len(doc.Libraries) < 2:
		return nil, fmt.Errorf("missing NEW, since %s is not a run with two --libfabric (see --help)", path)
	case doc.State != result.RunFinished || result.Count(doc.Steps).NotRun > 0:
		return nil, fmt.Errorf("%s did not finish, so a step that it left out could hide a regression", path)
	}
	threshold := r.threshold()
	if doc.Comparison != nil && !r.given("threshold") {
		threshold = doc.Comparison.Threshold
	}
	doc.Strict = doc.Strict || r.Bool("strict")
	doc.Comparison, err = compare.Libraries(doc, threshold)
	return doc, err
}
