package runner

import (
	"fmt"

	"fabt/internal/engine/conform/host"
	"fabt/internal/result"
	"fabt/internal/work/program"
)

// growth follows a count from census to census.
type growth struct {
	// rising has the counts since the last that was no greater than the one before.
	rising []int
}

func (g *growth) add(count int) (rises int) {
	if len(g.rising) > 0 && count <= g.rising[len(g.rising)-1] {
		g.rising = nil
	}
	g.rising = append(g.rising, count)
	return len(g.rising) - 1
}

// census objects only to growth at every step, which neither a pool nor a late release explains.
func (r *Runner) census(s program.Census) {
	const want = "all to be released that was taken"
	e := r.eps[s.EP]
	held := r.must(e.side, host.Census{}).Held
	if e.descriptors.add(held.Descriptors) >= s.Times {
		r.fail(result.Leak, want, fmt.Sprintf("more descriptors each time: %v", e.descriptors.rising))
	}
	if e.mappings.add(held.Mappings) >= s.Times {
		r.fail(result.Leak, want, fmt.Sprintf("more shared mappings each time: %v", e.mappings.rising))
	}
}
