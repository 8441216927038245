package scenario

import (
	"slices"
	"time"

	"fabt/internal/work"
)

// bystanderNodes are two for the round trips and two for the flows.
const bystanderNodes = 4

// The places of a victim's roles: a pair for each timing, and then the flows.
const (
	quietServer = iota
	quietClient
	victimServer
	victimClient
	firstFlow
)

// victim times round trips from the last node to the first: on a quiet fabric,
// and then while the flows of its pattern stream.
type victim struct{ load }

// intoVictim has the others send to the victim's first node, so that it shares their port.
func intoVictim(nodes int) []flow { return incast(max(nodes-1, 2)) }

// besideVictim leaves the victim's nodes idle, so that it shares only switches with the flows.
func besideVictim(nodes int) []flow {
	if nodes < bystanderNodes { // a retry that leaves a node out
		return allToAll(nodes)
	}
	flows := allToAll(nodes - 2)
	for i := range flows {
		flows[i].from++
		flows[i].to++
	}
	return flows
}

func (s victim) Roles(nodes []string) []work.Role {
	nodes = s.standIns(nodes)
	trips, step := s.Setting, *s.Step
	step.Spec = work.Spec{Op: s.Spec.Op, Latency: true, Duration: s.Spec.Duration, Modes: s.Spec.Modes, Unverified: s.Spec.Unverified}
	trips.Step = &step
	var roles []work.Role
	for _, part := range []work.Part{work.QuietPart, work.VictimPart} {
		roles = s.join(roles, trips.star(nodes[0], nodes[len(nodes)-1:]), part, "")
	}
	return s.addFlows(roles, nodes, s.pattern(len(nodes)))
}

func (victim) Advance(_ time.Time, tasks []TaskView) []Action {
	switch {
	case !tasks[quietServer].Ended || !tasks[quietClient].Ended:
		return startAll(tasks[:victimServer])
	case !flowing(tasks[firstFlow:]):
		return slices.DeleteFunc(startAll(tasks), func(a Action) bool { return a.Verb == Release && a.Task == victimClient })
	case !tasks[victimServer].Ended || !tasks[victimClient].Ended:
		return []Action{{Verb: Release, Task: victimClient}}
	}
	return interruptAll(tasks, 0)[firstFlow:]
}
