package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"fabt/internal/engine/conform/fuzz"
	"fabt/internal/judge/expect"
	"fabt/internal/text"
	"fabt/internal/work/catalog"
	"fabt/internal/work/suite"
)

const knownBugs = "../../expect/known-provider-bugs.yaml"

// reproducerName finds the reproducer that a known bug's reason names.
var reproducerName = regexp.MustCompile(`\(reproducer ([a-z_]+)\)$`)

func readAll(t *testing.T, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern) // the patterns are well formed
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	var all strings.Builder
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(text)
	}
	return all.String()
}

func TestEachKnownBugHasACaseACauseAReproducerAndARow(t *testing.T) {
	if _, err := expect.Parse(knownBugs, []byte(readAll(t, knownBugs))); err != nil {
		t.Fatal(err)
	}
	var file struct {
		Failures []struct {
			Step, Cause []string
			Reason      string
		}
	}
	if err := yaml.Unmarshal([]byte(readAll(t, knownBugs)), &file); err != nil || len(file.Failures) == 0 {
		t.Fatalf("%d entries, %v", len(file.Failures), err)
	}
	sources, page := readAll(t, "../reproducers/*.c"), readAll(t, "../../docs/bugs.md")+readAll(t, "../../docs/fuzzing.md")
	steps := finders(t)
	for _, f := range file.Failures {
		if len(f.Cause) == 0 {
			t.Errorf("%q names no cause", f.Reason)
		}
		for _, pattern := range f.Step {
			if fuzz.Avoided(pattern) == 0 && !slices.ContainsFunc(steps, func(s suite.Step) bool { return text.Glob(pattern, s.Name) }) {
				t.Errorf("%q matches no step, and names no features of a finding", pattern)
			}
		}
		shipped := strings.HasPrefix(f.Step[0], "findings/")
		if !shipped && !slices.ContainsFunc(catalog.Cases(), func(c catalog.Case) bool { return text.Glob(f.Step[0], c.Name) }) {
			m := reproducerName.FindStringSubmatch(f.Reason)
			if m == nil || !strings.Contains(sources, "REPRODUCER("+m[1]+")") || !strings.Contains(page, "`"+m[1]+"`") {
				t.Errorf("%q needs a reproducer, and a row in the manual", f.Reason)
			}
		} else if !strings.Contains(strings.ReplaceAll(page, "`", ""), "| "+f.Reason+" |") {
			t.Errorf("%q needs a row in the manual", f.Reason)
		}
	}
}

// finders lists the steps that find the known bugs.
func finders(t *testing.T) []suite.Step {
	t.Helper()
	s, err := suite.Load([]string{"conformance", "sessions", "soak", "service", "perf", "faults", "../providers/testdata/tagged.yaml", "../../expect/findings/suite.yaml"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s.Steps
}
