// Package cases owns the scripts of the conformance cases that package catalog lists.
//
// A script writes a program, a statement at a time, as a runner runs it. It knows no
// process and no connection. scripts.go names each family's script. A script works on
// a trial, with its ports, regions and transfers. Most other files hold one subject's scripts.
package cases

import (
	"math/rand/v2"

	"fabt/internal/engine/conform/runner"
	"fabt/internal/engine/lifecycle"
	"fabt/internal/result"
	"fabt/internal/work/catalog"
	"fabt/internal/work/program"
)

// Run runs a case. lacks has the classes of transfer that the provider does not offer.
func Run(c catalog.Case, r *runner.Runner, lacks program.Caps) result.Outcome {
	s, err := scriptFor(c)
	if err != nil {
		return lifecycle.Outcome(lifecycle.Failf(result.Setup, "%v", err))
	}
	t := &trial{Runner: r, name: c.Name, lacks: lacks, random: rand.NewChaCha8([32]byte{})}
	o := r.Run(func() { s(t) })
	if o.Result == result.OK {
		o.Stats.Unchecked = t.unchecked
	}
	return o
}
