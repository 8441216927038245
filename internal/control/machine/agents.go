package machine

import (
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

// agent is one process that has written to this coordinator.
type agent struct {
	peer    string
	hello   protocol.Hello
	version int
	heard   time.Time
	// heardSeq is the newest Status taken, and sentSeq the last Orders sent.
	heardSeq, sentSeq uint64
	sent              time.Time
	// stale means that its orders have changed since.
	stale bool

	// node is nil while it stands by, for the reason in standby.
	node    *node
	standby string
	survey  *result.Survey
	final   *protocol.Final
	gone    bool
	// suspended means that it said that it was about to be stopped.
	suspended bool
	// returning means that it has taken a lost node's place, and is yet to be vetted.
	returning bool
}

// node is a place on the roster. A lost node has no agent.
type node struct {
	name  string
	agent *agent
	// holds is the steps that have the node: one, or several that run side by side.
	holds []*execution
	// early is the next step, of which only the server has started.
	early *execution
	// free is scratch for a walk of the queue: the node has room, and no step has reserved it.
	free   bool
	strike strikes
}

// Receive takes a message from an agent.
func (m *Machine) Receive(now time.Time, peer string, status *protocol.Status) {
	m.setClock(now)
	a := m.byPeer[peer]
	if a == nil {
		a = &agent{peer: peer, hello: status.Hello, version: status.Version, stale: true}
		m.agents, m.byPeer[peer] = append(m.agents, a), a
	} else if status.Seq <= a.heardSeq {
		return
	}
	a.heard, a.heardSeq, a.gone, a.suspended = m.now, status.Seq, status.Gone, status.Suspended
	if a.node == nil || status.Coordinator != m.Options.Coordinator || m.over {
		return
	}
	if status.Survey != nil && a.survey == nil {
		a.survey, a.stale = status.Survey, true
	}
	if status.Cancel != "" {
		m.Cancel(fmt.Sprintf("%s on %s", status.Cancel, a.node.name))
	}
	for _, x := range a.node.holds {
		x.update(a.node, status, m.now)
	}
	if x := a.node.early; x != nil {
		x.update(a.node, status, m.now)
	}
}

// watchAgents gives up the silent agents and finds places for the new ones.
func (m *Machine) watchAgents() {
	m.suspendedAgents = 0
	for _, a := range m.agents {
		if a.suspended && a.node != nil {
			m.suspendedAgents++
			for _, x := range a.node.holds {
				x.paused = true
			}
		}
		switch {
		case a.node == nil:
		case a.gone:
			m.lose(a, "its agent left")
		case m.now.Sub(a.heard) > m.patience(a):
			m.lose(a, fmt.Sprintf("nothing was heard from it for %v", m.patience(a)))
		case a.returning && a.survey != nil:
			m.readmit(a)
		default:
			m.dropLateServer(a.node)
		}
	}
	for _, a := range m.agents {
		if a.node == nil && a.final == nil && !m.silent(a) {
			m.admit(a)
		}
	}
}

func (m *Machine) silent(a *agent) bool {
	return a.gone || m.now.Sub(a.heard) > m.patience(a)
}

// lose gives an agent up for good. Only a new one can take its place.
func (m *Machine) lose(a *agent, reason string) {
	n := a.node
	a.node, n.agent, n.early, n.free, a.returning = nil, nil, nil, false, false
	a.dismiss(protocol.Final{Exit: 1, Message: "the coordinator gave this node up: " + reason})
	m.notify("node %s is lost: %s", n.name, reason)
	if m.gathering {
		delete(m.roster, n.name)
		if m.Options.Topology.Launcher != "" {
			m.absent[n.name] = reason
		}
		return
	}
	m.mark(n.name, result.Lost, reason)
	if m.Options.Topology.Server {
		m.replaceBy = m.now.Add(m.Options.NodeTimeout)
	}
	for _, x := range n.holds {
		x.abandon(n, reason)
	}
}

// mark records a change in a node's standing.
func (m *Machine) mark(name string, state result.NodeState, reason string) {
	node := result.Node{Name: name}
	if known := m.byName[name]; known != nil {
		node = *known
	}
	node.State, node.Reason = state, reason
	m.record(Record{Node: &node})
	m.changed = true
}

func (a *agent) dismiss(final protocol.Final) {
	a.final, a.stale = &final, true
}

// Dismiss tells every node how the run ended. Nothing is recorded after it.
func (m *Machine) Dismiss(final protocol.Final) {
	m.over = true
	for _, a := range m.agents {
		if a.node != nil || a.hello.Launch != "" && a.final == nil {
			a.dismiss(final)
		}
	}
}

// Dismissed reports whether every node has said that it is leaving.
func (m *Machine) Dismissed() bool {
	return !slices.ContainsFunc(m.agents, func(a *agent) bool { return a.node != nil && !a.suspended && !m.silent(a) })
}

// dispatch sends the orders that have changed, and the others as a heartbeat.
func (m *Machine) dispatch() {
	heartbeat := protocol.Heartbeat(m.Options.NodeTimeout)
	for _, a := range m.agents {
		if a.stale || !m.silent(a) && m.now.Sub(a.sent) >= heartbeat {
			a.stale, a.sent = false, m.now
			a.sentSeq++
			m.out.Orders = append(m.out.Orders, Dispatch{a.peer, m.orders(a)})
		}
	}
}

func (m *Machine) orders(a *agent) protocol.Orders {
	orders := protocol.Orders{
		Version: protocol.Version, Coordinator: m.Options.Coordinator, Seq: a.sentSeq, Patience: m.Options.NodeTimeout, Suspended: m.suspending,
	}
	switch {
	case a.final != nil:
		orders.Final = a.final
	case a.node == nil:
		orders.Standby = a.standby
		if orders.Standby == "" {
			orders.Standby = "its run has ended"
		}
	case a.survey == nil && (m.gathering || a.returning):
		orders.Survey = m.surveyRequest(a.node.name)
	default:
		for _, x := range a.node.holds {
			orders.Tasks = append(orders.Tasks, x.orders(a.node, a.sentSeq)...)
		}
		if x := a.node.early; x != nil {
			orders.Tasks = append(orders.Tasks, x.orders(a.node, a.sentSeq)...)
		}
	}
	return orders
}
