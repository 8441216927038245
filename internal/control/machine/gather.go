package machine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fabt/internal/result"
)

// LaunchEnded says that the launch of one host's agent has ended, or with no
// host, of all. It matters only for agents that have not joined: the others speak
// for themselves.
func (m *Machine) LaunchEnded(host, reason string) {
	if !m.gathering {
		return
	}
	for _, missing := range m.missingHosts() {
		if (host == "" || sameHost(host, missing)) && m.absent[missing] == "" {
			m.absent[missing] = reason
		}
	}
}

// missingHosts lists the launched hosts that have no agent on the roster.
func (m *Machine) missingHosts() []string {
	if len(m.roster) >= m.Options.Topology.Size() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.Options.Topology.Hosts), func(host string) bool { return m.roster[host] != nil })
}

// describeWait says, for the end of a sentence, who has not joined.
func (m *Machine) describeWait() string {
	topology := &m.Options.Topology
	if missing := m.missingHosts(); len(missing) > 0 {
		return " while waiting for " + someOf(missing)
	}
	if topology.Server && len(m.roster) < topology.Size() {
		wait := fmt.Sprintf(" with %d of %d clients joined", max(len(m.roster)-1, 0), topology.Size()-1)
		for _, a := range m.agents {
			if a.node == nil && a.standby != "" {
				return fmt.Sprintf("%s (%s was kept waiting: %s)", wait, a.hello.Name, a.standby)
			}
		}
		return wait
	}
	return ""
}

// gather starts the run once every node has answered, or has had its time.
func (m *Machine) gather() {
	topology := &m.Options.Topology
	answered := len(m.absent)
	for _, n := range m.roster {
		if n.agent.survey != nil {
			answered++
		}
	}
	if answered < topology.Size() && (m.now.Before(m.joinBy) || m.suspendedAgents > 0) {
		return
	}
	if topology.Launcher == "" && len(m.roster) < topology.Size() {
		m.refuse(fmt.Errorf("--join-timeout (%v) passed%s", m.Options.JoinTimeout, m.describeWait()))
		return
	}
	for _, host := range m.missingHosts() {
		m.absent[host] = cmp.Or(m.absent[host], fmt.Sprintf("its agent did not join within %v", m.Options.JoinTimeout))
	}
	m.enrol()
}

// Surveyed is one node's answer, or in Problem the reason for having none.
type Surveyed struct {
	Name   string
	Survey result.Survey
	host   string
}

// Surveys lists the nodes in the roster's order: the user's, or else the server
// and then its clients by name.
func (m *Machine) Surveys() []Surveyed {
	rank := map[string]int{}
	for i, host := range m.Options.Topology.Hosts {
		rank[host] = i - len(m.Options.Topology.Hosts)
	}
	var all []Surveyed
	for name, reason := range m.absent {
		all = append(all, Surveyed{Name: name, Survey: result.Survey{Problem: reason}})
	}
	for name, n := range m.roster {
		s := Surveyed{Name: name, Survey: result.Survey{Problem: "it did not say what it can run in time"}}
		if n.agent != nil && n.agent.survey != nil {
			s.Survey, s.host = *n.agent.survey, n.agent.hello.Host
		}
		if n.agent != nil && n.agent.hello.Serves {
			rank[name] = -1
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b Surveyed) int {
		return cmp.Or(cmp.Compare(rank[a.Name], rank[b.Name]), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// enrol records the roster and starts the steps, if enough nodes are fit.
func (m *Machine) enrol() {
	surveys := m.Surveys()
	ready, v := m.vet(surveys)
	var problems []string
	nodes := make([]result.Node, len(surveys))
	for i, s := range surveys {
		nodes[i] = m.standing(s, v.unfit[s.Name])
		if nodes[i].State != result.Idle {
			problems = append(problems, s.Name+": "+nodes[i].Reason)
		}
	}
	if len(surveys)-len(problems) < m.Options.Topology.fewest() {
		m.refuse(errors.New(someOf(problems)))
		return
	}
	err := cmp.Or(m.Plan.Settings.checkUnder(ready.Providers), v.missingDevice(m.Options.Topology.fewest()))
	if m.ready == nil {
		err = cmp.Or(m.Plan.Settings.Ifaces.checkHosts(ready.Nodes), err)
	}
	if err != nil {
		m.refuse(err)
		return
	}
	for i := range nodes {
		if known := m.byName[nodes[i].Name]; known == nil || !sameNode(known, &nodes[i]) {
			m.record(Record{Node: &nodes[i]})
		}
	}
	for _, problem := range problems {
		m.notify("going on without %s", problem)
	}
	for _, warning := range ready.Warnings {
		m.notify("warning: %s", warning)
	}
	m.record(Record{Ready: ready})
	if m.sweeping != nil {
		for _, name := range m.sweeping.nodes {
			if m.roster[name] == nil && m.fit(name) {
				m.mark(name, result.Lost, "it did not join when the sweep was resumed")
			}
		}
	}
	m.startSteps()
}

// standing describes a node as it joins.
func (m *Machine) standing(s Surveyed, problem string) result.Node {
	node := result.Node{Name: s.Name, State: result.Idle, Kernel: s.Survey.Kernel, Env: s.Survey.Env, Adapters: s.Survey.Adapters}
	node.Switches = s.Survey.Switches
	if probes := s.Survey.Probes; len(probes) > 0 {
		node.Libfabric, node.Library = probes[0].Libfabric, probes[0].Library
	}
	switch known := m.byName[s.Name]; {
	case m.roster[s.Name] == nil:
		node.State, node.Reason = result.Lost, problem
	case problem != "":
		node.State, node.Reason = result.Suspended, problem
	case known != nil && known.State == result.Suspended && m.ready != nil && !m.Options.Reinstate:
		node.State, node.Reason = known.State, known.Reason
	}
	return node
}

func sameNode(a, b *result.Node) bool {
	return a.State == b.State && a.Reason == b.Reason && a.Libfabric == b.Libfabric &&
		a.Library == b.Library && a.Kernel == b.Kernel && maps.Equal(a.Env, b.Env) && reflect.DeepEqual(a.Adapters, b.Adapters)
}

// refuse ends a run that could not start. It stays pending, to be tried again, or
// finished, if it was to be run again.
func (m *Machine) refuse(err error) {
	m.err = err
	if m.found.State == result.RunFinished {
		m.finish(result.RunFinished, "")
		return
	}
	m.finish(result.RunPending, "the run could not start: "+err.Error())
}

// someOf keeps a list about a thousand nodes to a readable length.
func someOf(items []string) string {
	const most = 8
	if len(items) <= most {
		return strings.Join(items, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(items[:most], "; "), len(items)-most)
}
