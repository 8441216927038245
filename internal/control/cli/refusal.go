package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"fabt/internal/judge"
	"fabt/internal/report"
	"fabt/internal/result"
	"fabt/internal/text/getopt"
	"fabt/internal/text/version"
	"fabt/internal/work/suite"
)

// reportingRefusal has an action that could not start say so in its reports.
func reportingRefusal(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		err := action(c)
		reportRefusal(err, c.StringSlice("output"), c.String)
		return err
	}
}

// reportMisuse is reportRefusal for a command line that no action ran for.
func reportMisuse(usage *getopt.UsageError) {
	if !slices.Contains([]string{"", "server", "resume", "rerun", "report", "compare"}, usage.Command) {
		return // the report is another command's
	}
	flag := func(name string) string { return cmp.Or(usage.Value(name), os.Getenv(variable(name))) }
	outputs := usage.Values("output")
	if len(outputs) == 0 {
		outputs = []string{flag("output")}
	}
	reportRefusal(usage, outputs, flag)
}

// reportRefusal keeps CI from showing last time's pass. The formats that a later
// run may be compared with are left alone.
func reportRefusal(cause error, outputs []string, flag func(string) string) {
	if exitStatus(cause) != exitUnable || errors.Is(cause, errUnwritten) {
		return
	}
	doc := &result.Document{
		Format: result.Format, Suite: cmp.Or(flag("suite"), suite.Classic), State: result.RunPending, Fabt: version.String(),
		Errors: []string{"the run could not start: " + cause.Error()},
	}
	judge.Verdict(doc)
	var failures []error
	for _, value := range outputs {
		if f, err := parseOutput(value, flag); err == nil && slices.Contains([]string{"text", "junit", "markdown", "html"}, f.format) {
			failures = append(failures, f.write(func(w io.Writer, format string) error { return report.Write(w, format, doc, report.Options{}) }))
		}
	}
	if err := errors.Join(failures...); err != nil {
		say("%v", err)
	}
}
