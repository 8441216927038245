package scenario

import (
	"strings"

	"fabt/internal/work"
)

// fuzzing is a case whose programs fabtput draws, or has been given.
type fuzzing struct{ conformanceCase }

func (s fuzzing) Roles(nodes []string) []work.Role {
	roles := s.conformanceCase.Roles(nodes)
	put := &roles[1].Spec
	// The run's own seed draws the programs, whatever the step is called.
	put.Seed = s.Seed
	if put.Program == "" {
		put.Avoid = strings.Join(s.Known(), ",")
	}
	return roles
}
