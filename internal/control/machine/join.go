package machine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/text/version"
)

// twinMark tells apart agents that give the same name: n1, n1#2.
const twinMark = "#"

// admit gives an agent a place on the roster, or tells it why not.
func (m *Machine) admit(a *agent) {
	if a.hello.Launch != "" && a.hello.Launch != m.Options.Coordinator {
		a.dismiss(protocol.Final{Exit: 1, Message: "the coordinator that launched this agent has been replaced"})
		return
	}
	name, standby := m.place(a)
	if standby != "" {
		a.stale, a.standby = a.stale || standby != a.standby, standby
		return
	}
	n := m.roster[name]
	if n == nil {
		n = &node{name: name}
		m.roster[name] = n
	}
	n.agent, a.node, a.stale = a, n, true
	delete(m.absent, name)
	if problem := a.mismatch(); problem != "" {
		a.survey = &result.Survey{Problem: problem}
	}
	a.returning = !m.gathering
}

// readmit vets an agent that has taken a lost node's place, as at the start.
func (m *Machine) readmit(a *agent) {
	a.returning = false
	_, v := m.vet(m.Surveys())
	unfit := v.unfit
	if name := a.node.name; unfit[name] != "" {
		m.mark(name, result.Suspended, unfit[name])
		m.notify("node %s is back, but unfit: %s", name, unfit[name])
	} else {
		m.mark(name, result.Idle, "")
		m.notify("node %s is back", name)
	}
}

// place finds the name that an agent goes by, or why there is no place for it.
func (m *Machine) place(a *agent) (name, standby string) {
	hello, topology := &a.hello, &m.Options.Topology
	name = hello.Name
	if i := slices.IndexFunc(topology.Hosts, func(host string) bool { return sameHost(host, name) }); i >= 0 {
		name = topology.Hosts[i]
	}
	switch {
	case hello.RunID != "" && hello.RunID != m.Plan.RunID:
		return "", fmt.Sprintf("the server's run is %q, not %q", m.Plan.RunID, hello.RunID)
	case hello.Step != m.Options.Step:
		return "", fmt.Sprintf("the server is running %s, not %s", describeStepFlag(m.Options.Step), describeStepFlag(hello.Step))
	case topology.Launcher != "" && hello.Launch == "":
		return "", "the run takes only the agents that it launched"
	case !m.gathering:
		return m.vacancy(name)
	case topology.Launcher == "" && !hello.Serves && !m.served():
		return "", "the server is starting"
	case len(m.roster) >= topology.Size():
		return "", "the run has all its clients"
	}
	for i, base := 2, name; m.roster[name] != nil; i++ {
		name = base + twinMark + strconv.Itoa(i)
	}
	return name, ""
}

// vacancy lets a restarted agent take the place that its predecessor lost.
func (m *Machine) vacancy(name string) (vacant, standby string) {
	for _, known := range m.ready.Nodes {
		host, _, _ := strings.Cut(known, twinMark)
		if n := m.roster[known]; host == name && n != nil && n.agent == nil && len(n.holds) == 0 && m.sweeping == nil {
			return known, ""
		}
	}
	return "", "the run has started, with all its clients"
}

func (m *Machine) served() bool {
	return slices.ContainsFunc(m.agents, func(a *agent) bool { return a.hello.Serves && a.node != nil })
}

func describeStepFlag(step int) string {
	if step == 0 {
		return "the whole suite"
	}
	return fmt.Sprintf("--step %d", step)
}

func (a *agent) mismatch() string {
	if a.version == protocol.Version && a.hello.Fabt == version.Number() {
		return ""
	}
	return fmt.Sprintf("it has fabt %s and the coordinator %s; install the same version on every node", a.hello.Fabt, version.Number())
}

// awaitsClient reports whether steps that cannot run now may once a client is back.
// One that is started again needs a moment, and may come before its loss is noticed.
func (m *Machine) awaitsClient() bool {
	if slices.ContainsFunc(m.agents, func(a *agent) bool { return a.returning }) {
		return true
	}
	return !m.replaceBy.IsZero() && m.sweeping == nil && slices.ContainsFunc(m.queue, func(u *unit) bool { return !u.done && !u.waiting() })
}
