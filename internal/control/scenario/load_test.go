package scenario

import (
	"fmt"
	"testing"

	"fabt/internal/work"
	"fabt/internal/work/suite"
)

func TestNoPatternFavoursANode(t *testing.T) {
	for _, nodes := range []int{2, 3, 7, 8, 64, 65, 1024, 5000} {
		for name, flows := range map[string][]flow{"bisection": bisection(nodes), "all-to-all": allToAll(nodes)} {
			seen, sends, receives := map[flow]bool{}, make([]int, nodes), make([]int, nodes)
			for _, f := range flows {
				if seen[f] || f.from == f.to {
					t.Fatalf("%s of %d has the flow %+v", name, nodes, f)
				}
				seen[f] = true
				sends[f.from]++
				receives[f.to]++
			}
			for node := range nodes {
				if sends[node] == 0 || sends[node] != sends[0] || receives[node] != sends[0] {
					t.Fatalf("in %s of %d, node %d sends %d flows and receives %d", name, nodes, node, sends[node], receives[node])
				}
			}
		}
		got := len(allToAll(nodes))
		if nodes <= 64 && got != nodes*(nodes-1) || got > max(mostFlows, nodes) {
			t.Errorf("all-to-all of %d has %d flows", nodes, got)
		}
	}
}

func TestEveryReceiverExpectsItsSenders(t *testing.T) {
	var nodes []string
	for i := range 9 {
		nodes = append(nodes, fmt.Sprint("n", i))
	}
	for _, name := range work.LoadScenarios {
		for _, sessions := range []int{0, 3, 400} {
			step := &suite.Step{Name: "load", Scenario: name, Spec: work.Spec{Sessions: sessions}}
			open, seeds := map[string]int{}, map[uint64]bool{}
			for _, role := range New(Setting{Step: step, Rails: []string{"eth0", "eth1"}}).Roles(nodes) {
				if role.Program == work.Get {
					open[role.Name] = role.Total
					if role.Part == work.FlowPart && role.Together != (role.Total > 1) {
						t.Errorf("%s has the receiver %+v", name, role)
					}
					continue
				}
				open[role.Peer] -= max(role.Spec.Sessions, 1)
				if !role.Barrier || seeds[role.Spec.Seed] || role.Total > work.MaxSessions {
					t.Errorf("%s has the sender %+v", name, role)
				}
				seeds[role.Spec.Seed] = true
			}
			for server, n := range open {
				if n != 0 {
					t.Errorf("%s with %d sessions: %s waits for %d more", name, sessions, server, n)
				}
			}
		}
	}
}
