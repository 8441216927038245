package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"fabt/internal/report"
	"fabt/internal/text"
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
	ending := strings.ToLower(filepath.Ext(path))
	switch {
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
