package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// flow is one stream, from and to a place in the list of nodes. rail is empty for the step's own.
type flow struct {
	from, to int
	rail     string
}

// load streams a pattern of flows. They leave one barrier, and are interrupted together once
// all have flowed for the step's duration. A flow that timed itself would, after a late
// start, go on alone, and the total would be more than the fabric ever carried.
type load struct {
	Setting
	pattern func(nodes int) []flow
}

func (s load) Roles(nodes []string) []work.Role {
	nodes = s.standIns(nodes)
	return s.addFlows(nil, nodes, s.pattern(len(nodes)))
}

func (s load) Advance(_ time.Time, tasks []TaskView) []Action {
	if !flowing(tasks) {
		return startAll(tasks)
	}
	return interruptAll(tasks, s.Spec.Duration)
}

func (load) Judge(tasks []result.Task) []result.Finding {
	return judge(tasks, func(tasks []result.Task) *result.Finding {
		return cmp.Or(sameProvider(tasks), allArrived(tasks), railsApart(tasks))
	}, succeeded, flowWasSignalled, movedBytes)
}

// standIns lets a node that is alone play enough parts for every pattern.
func (s Setting) standIns(nodes []string) []string {
	if len(nodes) > 1 {
		return nodes
	}
	return slices.Repeat(nodes, max(1+s.LocalClients, bystanderNodes))
}

// addFlows gives each flow a fabtput, and each receiving adapter as few fabtgets as can serve them.
func (s Setting) addFlows(roles []work.Role, nodes []string, flows []flow) []work.Role {
	var ends []flow
	senders := map[flow][]string{}
	for _, f := range flows {
		end := flow{to: f.to, rail: f.rail}
		if senders[end] == nil {
			ends = append(ends, end)
		}
		senders[end] = append(senders[end], slices.Repeat(nodes[f.from:f.from+1], cmp.Or(s.Processes, 1))...)
	}
	s.CancelAfter = s.Spec.Duration
	for _, end := range ends {
		for clients := range slices.Chunk(senders[end], work.MaxSessions/cmp.Or(s.Spec.Sessions, 1)) {
			star := s.streaming(s.star(nodes[end.to], clients))
			star[0].Together = star[0].Total > 1
			roles = s.join(roles, star, work.FlowPart, end.rail)
		}
	}
	return roles
}

// join adds a star to the roles, under names and seeds of its own.
func (s Setting) join(roles, star []work.Role, part work.Part, rail string) []work.Role {
	server := fmt.Sprint("server", len(roles)+1)
	for _, role := range star {
		role.Name, role.Part, role.Rail = server, part, rail
		if role.Peer != "" {
			role.Name, role.Peer, role.Barrier = fmt.Sprint("client", len(roles)+1), server, true
			role.Spec.Seed = s.payloadSeed(len(roles))
		}
		roles = append(roles, role)
	}
	return roles
}

func flowWasSignalled(t *result.Task) *result.Finding {
	if t.Role.Part != work.FlowPart {
		return nil
	}
	return wasSignalled(t)
}

// railsApart catches a node whose own --iface put every rail on one device.
func railsApart(tasks []result.Task) *result.Finding {
	rails := map[[2]string]string{}
	for i := range tasks {
		t := &tasks[i]
		device := [2]string{t.Role.Node, t.Outcome.Device}
		rails[device] = cmp.Or(rails[device], t.Role.Rail)
		if rails[device] != t.Role.Rail {
			return failure(result.Setup, "%s used %s both as %s and as %s", t.Role.Node, t.Outcome.Device, rails[device], t.Role.Rail)
		}
	}
	return nil
}

// Lacks says why a step cannot run on so many nodes with those rails, or is empty.
func Lacks(scenario work.Scenario, nodes int, rails []string) string {
	switch {
	case scenario == work.AllAdaptersScenario && len(rails) < 2:
		return "it needs several adapters in each node"
	case scenario == work.BystanderScenario && nodes > 1 && nodes < bystanderNodes:
		return fmt.Sprintf("it needs %d nodes", bystanderNodes)
	}
	return ""
}
