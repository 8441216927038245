package suite

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"fabt/internal/text"
	"fabt/internal/work"
)

// IsBuiltin reports whether a name means a built-in suite, and so not a file.
func IsBuiltin(name string) bool {
	return slices.ContainsFunc(builtins, func(b builtin) bool { return b.name == name })
}

// Names lists the built-in suites, the default first.
func Names() []string {
	names := make([]string, len(builtins))
	for i, b := range builtins {
		names[i] = b.name
	}
	return names
}

// Question returns what a built-in suite answers, or "" for any other name.
func Question(name string) string {
	at := slices.Index(Names(), name)
	if at < 0 {
		return ""
	}
	return builtins[at].question
}

// Split reads the value of --suite: names or files, with commas between them. A
// file whose own name has a comma is taken whole.
func Split(list string) []string {
	if _, err := os.Stat(list); err == nil {
		return []string{list}
	}
	names := strings.Split(list, ",")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names
}

// Load returns the steps of each named suite in turn: a built-in one, or else the
// file of that name, whose variables vars overrides.
func Load(names []string, vars map[string]string) (*Suite, error) {
	all, owners := &Suite{}, map[string]string{}
	var titles, known []string
	for _, name := range names {
		if name == Sweep && len(names) > 1 {
			return nil, errors.New("a sweep chooses its own steps, so it cannot be in a list of suites")
		}
		s, err := loadOne(name, vars)
		if err != nil {
			return nil, err
		}
		for _, step := range s.Steps {
			if owner, taken := owners[step.Name]; taken {
				return nil, fmt.Errorf("the suites %s and %s both have a step %q", owner, name, step.Name)
			}
			owners[step.Name] = name
		}
		titles, known, all.Steps = append(titles, s.Name), append(known, s.vars...), append(all.Steps, s.Steps...)
	}
	all.Name = strings.Join(titles, ",")
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if !slices.Contains(known, name) {
			slices.Sort(known)
			return nil, fmt.Errorf("--var: %s has no variable %q%s", strings.Join(names, ","), name, text.Suggest(name, known))
		}
	}
	return all, nil
}

func loadOne(name string, vars map[string]string) (*Suite, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return &Suite{Name: name, Steps: builtins[i].steps()}, nil
	}
	if _, err := os.Stat(name); err != nil {
		return nil, fmt.Errorf("%q is neither a file nor a built-in suite (%s)%s", name, strings.Join(Names(), ", "), text.Suggest(name, Names()))
	}
	return readFile(name, vars)
}

// Only keeps the steps that match a pattern, and those that they need.
func (s *Suite) Only(patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	keep := make([]bool, len(s.Steps))
	needs := Prerequisites(s.Steps)
	var mark func(int)
	mark = func(i int) {
		if keep[i] {
			return
		}
		keep[i] = true
		if needs != nil {
			for _, need := range needs[i] {
				mark(need)
			}
		}
	}
	for _, pattern := range patterns {
		matches := s.matching(pattern)
		if len(matches) == 0 {
			return fmt.Errorf("no step of %s matches %q%s", s.Name, pattern, s.suggest(pattern))
		}
		for _, i := range matches {
			mark(i)
		}
	}
	var kept []Step
	for i, step := range s.Steps {
		if keep[i] {
			kept = append(kept, step)
		}
	}
	s.Steps = kept
	return nil
}

func (s *Suite) matching(pattern string) []int {
	var matches []int
	for i := range s.Steps {
		if text.Glob(pattern, s.Steps[i].Name) {
			matches = append(matches, i)
		}
	}
	return matches
}

func (s *Suite) suggest(pattern string) string {
	for _, wider := range []string{pattern + "/*", "*/" + pattern} {
		if len(s.matching(wider)) > 0 {
			return fmt.Sprintf("; did you mean %q?", wider)
		}
	}
	names := make([]string, len(s.Steps))
	for i := range s.Steps {
		names[i] = s.Steps[i].Name
	}
	return text.Suggest(pattern, names)
}

// Resize gives the steps another length, in bytes or in time. Steps that stream
// until they are signalled have none, and that of a soak or a load is always a time.
func (s *Suite) Resize(bytes int64, duration time.Duration) {
	for i := range s.Steps {
		switch step := &s.Steps[i]; {
		case step.streams() || step.Spec.Case != "" || step.Spec.Program != "":
		case duration > 0:
			step.Spec.Bytes, step.Spec.Duration, step.Spec.CutAfter = 0, duration, 0
			if step.Measure == work.Duration {
				step.Measure = work.Bandwidth // a set time says nothing about speed
			}
		case bytes > 0 && !step.Spec.Soak && !step.Spec.Fuzz && !step.Scenario.IsLoad():
			step.Spec.Bytes, step.Spec.Duration, step.Spec.CutAfter = bytes, 0, 0
		}
	}
}

// AllowStall raises the short stall timeout of the built-in faults, for a system that is slow to connect.
func (s *Suite) AllowStall(timeout time.Duration) {
	for i := range s.Steps {
		if step := &s.Steps[i]; step.Fault != "" && step.StallTimeout == faultStall {
			step.StallTimeout = max(faultStall, timeout)
		}
	}
}
