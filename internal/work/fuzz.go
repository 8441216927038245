package work

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"fabt/internal/work/program"
)

// FuzzScenario runs a fuzzing campaign, or a saved program.
const FuzzScenario Scenario = "fuzz"

const (
	// FuzzDuration is a campaign's, unless it is given one.
	FuzzDuration = time.Minute
	// MaxProgram bounds a step's program, which travels as one argument.
	MaxProgram = 100 << 10
)

func (s Spec) checkFuzz() error {
	switch {
	case !s.Fuzz && s.Program+s.Avoid != "":
		return errors.New("--statements and --avoid need --fuzz")
	case s.Fuzz && (s.Sessions > 1 || s != Spec{Fuzz: true, Program: s.Program, Avoid: s.Avoid, Duration: s.Duration, Sessions: s.Sessions, Seed: s.Seed}):
		return errors.New("fuzz takes a duration or a program, and no modes or workload")
	case s.Program != "" && s.Duration > 0:
		return errors.New("a program runs once, so it takes no duration")
	}
	return nil
}

func savedProgram(s *Spec) Value {
	return Value{Get: func() []string { return when(s.Program != "", s.Program) }, Set: s.SetProgram}
}

// SetProgram checks a program's text, and keeps it without comments.
func (s *Spec) SetProgram(source string) error {
	statements, err := program.Load(source)
	if err != nil {
		return err
	}
	env, rest := program.Environment(statements)
	for _, variable := range env {
		name, _, _ := strings.Cut(variable, "=")
		if !IsFabricVariable(name) {
			return fmt.Errorf("a program may set only variables that start with %s, not %q", strings.Join(VariablePrefixes, ", "), name)
		}
	}
	s.Program = program.Text(statements)
	if program.Calls(rest) == 0 || len(s.Program) > MaxProgram {
		return fmt.Errorf("a step's program must make a call, and has at most %d bytes", MaxProgram)
	}
	return nil
}
