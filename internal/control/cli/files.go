package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"fabt/internal/judge"
	"fabt/internal/report"
	"fabt/internal/result"
	"fabt/internal/text"
	"fabt/internal/text/getopt"
	"fabt/internal/text/version"
	"fabt/internal/work/suite"
)

// outputFile is one value of --output.
type outputFile struct{ format, path string }

// parseOutput reads FILE or FORMAT=FILE. flag gives the values of the other flags,
// whose files it must not be.
func parseOutput(value string, flag func(string) string) (outputFile, error) {
	format, path, named := strings.Cut(value, "=")
	if !named || !slices.Contains(report.Formats, format) {
		byEnding, err := report.FormatOf(value)
		if err != nil && named {
			err = oneOf(format, report.Formats)
		}
		if err != nil {
			return outputFile{}, err
		}
		format, path = byEnding, value
	}
	inputs := append(suite.Split(flag("suite")), flag("expect"), flag("hostfile"), flag("secret-file"))
	if format != "json" { // a run may be the next one's baseline
		inputs = append(inputs, flag("baseline"))
	}
	return outputFile{format, path}, replaceable(path, format, inputs)
}

func replaceable(path, format string, inputs []string) error {
	needed := []string{filepath.Dir(path)}
	info, err := os.Stat(path)
	switch ending := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
	case info.IsDir():
		return fmt.Errorf("%s is a directory", path)
	case !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/"):
		needed = []string{path}
	case slices.ContainsFunc(inputs, func(input string) bool { other, err := os.Stat(input); return err == nil && os.SameFile(info, other) }):
		return fmt.Errorf("%s is one of the run's own inputs, so it is not overwritten", path)
	case info.Size() > 0 && (ending == ".yaml" || ending == ".yml"):
		return fmt.Errorf("%s may be a suite or expectation file, so it is not overwritten; remove it first", path)
	case info.Size() > 0 && ending == ".json" && format != "json", filepath.Base(path) == "journal.jsonl":
		return fmt.Errorf("%s may be the record of a run, so it is not overwritten with %s; remove it first", path, format)
	default:
		target, _ := filepath.EvalSymlinks(path)
		needed = []string{path, filepath.Dir(target)} // where its replacement is made
	}
	for _, target := range needed {
		if err := unix.Access(target, unix.W_OK); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	return nil
}

func (f outputFile) write(write func(io.Writer, string) error) error {
	return text.ReplaceFile(f.path, 0o666, func(w io.Writer) error { return write(w, f.format) })
}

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
