package conform

import (
	"fmt"
	"io"
	"slices"

	"fabt/internal/engine/conform/host"
	"fabt/internal/engine/conform/runner"
	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
)

// CheckRoutines refuses a variant that no case has. A routine would pass it, having checked nothing.
func CheckRoutines(statements []program.Statement) error {
	var known map[program.RoutineName][]string
	for _, s := range statements {
		r, isRoutine := s.(program.Routine)
		if !isRoutine {
			continue
		}
		if known == nil {
			known = routineVariants()
		}
		if !slices.Contains(known[r.Name], r.Variant) {
			return fmt.Errorf("variant of routine %s: %.40q is not one of %q", r.Name, r.Variant, known[r.Name])
		}
	}
	return nil
}

func routineVariants() map[program.RoutineName][]string {
	variants := map[program.RoutineName][]string{}
	for _, c := range catalog.Cases() {
		r := routineOf(c)
		if r.Name != "" && c.Setting == "" {
			variants[r.Name] = append(variants[r.Name], r.Variant)
		}
	}
	return variants
}

// routineOf is the routine that a case is, if any. It asks a runner whose processes are gone.
func routineOf(c catalog.Case) (routine program.Routine) {
	s, _ := scriptFor(c) // every case has one
	gone := func(request host.Request) (host.Reply, error) {
		r, _ := request.(host.Routine)
		routine = program.Routine{Name: program.RoutineName(r.Name), Variant: r.Variant}
		return host.Reply{}, io.EOF
	}
	newTrial(c, runner.New(runner.Config{Put: gone, Get: gone, Third: gone, Log: io.Discard})).run(s)
	return routine
}
