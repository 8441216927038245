package machine

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/work/suite"
)

// task is one process of an execution.
type task struct {
	protocol.Task
	node *node
	// due means that it may start. sentIn is the first Orders that carried it.
	due    bool
	sentIn uint64
	status protocol.TaskStatus
	// victim is the process that a fault befalls, and successor its restart.
	victim, successor bool
}

func (t *task) ended() bool { return t.status.Result != nil }

func (t *task) program() string { return "fabt" + string(t.Params.Program) }

func (t *task) String() string { return t.program() + " on " + t.node.name }

// launch fans a unit out into tasks on the given nodes, the server first.
func (m *Machine) launch(u *unit, names []string, without string) {
	m.record(Record{Start: &Start{
		Attempt: m.attempts + 1, Step: u.step.id, Repetition: u.repetition, Nodes: names, Without: without,
	}})
	st, settings := u.step, &m.Plan.Settings
	x := &execution{
		attempt: u.running, step: st, cancelAfter: settings.CancelAfter, progressed: m.now,
		stall: cmp.Or(st.StallTimeout, settings.StallTimeout, defaultStallTimeout),
	}
	if x.limit = cmp.Or(st.Timeout, settings.StepTimeout); x.limit > 0 {
		x.deadline = m.now.Add(x.limit)
	}
	for _, name := range names {
		n := m.roster[name]
		n.holds, x.nodes = x, append(x.nodes, n)
	}
	m.fanOut(x)
	x.server().start("")
	m.active = append(m.active, x)
	m.announce(u.running)
}

func (m *Machine) fanOut(x *execution) {
	st := x.step
	clients, processes := x.nodes[1:], cmp.Or(st.Processes, 1)
	if len(clients) == 0 {
		clients = x.nodes
		processes *= cmp.Or(st.Clients, m.Terms.Topology.Clients, 1)
	}
	if st.Fault != "" && !st.Fault.HitsServer() && len(clients)*processes == 1 {
		processes = 2 // a bystander, to show that other sessions go on
	}
	m.addTask(x, x.nodes[0], suite.Get)
	for _, n := range clients {
		for range processes {
			m.addTask(x, n, suite.Put)
		}
	}
	switch {
	case st.Fault.HitsServer():
		x.tasks[0].victim = true
	case st.Fault != "":
		x.tasks[1].victim = true
	}
	if st.Fault == suite.RestartClient {
		m.addTask(x, clients[0], suite.Put).successor = true
	}
	for _, t := range x.tasks {
		t.Params.Total = (len(x.tasks) - 1) * cmp.Or(st.Sessions, 1)
	}
}

func (m *Machine) addTask(x *execution, n *node, side suite.Side) *task {
	st, settings := x.step, &m.Plan.Settings
	params := protocol.Params{
		Program: side, Case: st.Case, Soak: st.Soak, CPUs: settings.CPUs,
		Provider: cmp.Or(st.Provider, m.ready.Provider), Library: settings.libraries()[st.library],
		Iface:        settings.Ifaces.device(n.name, st.rail, m.rails()),
		StallTimeout: x.stall, JoinTimeout: x.joinTimeout(),
	}
	if params.Iface == "" && m.Terms.Topology.single() && overIP(params.Provider) {
		params.Iface = "lo"
	}
	if st.Applies(side) {
		params.Modes, params.Env = slices.Clone(st.Modes), st.Env
	}
	if st.Streams() && !slices.Contains(params.Modes, suite.Cancel) {
		params.Modes = append(params.Modes, suite.Cancel)
	}
	if side == suite.Put {
		params.Workload, params.Own, params.Seed = st.Workload, cmp.Or(st.Sessions, 1), m.payloadSeed(x)
		if st.Streams() {
			// Left alone, fabtput would give up before a late signal.
			params.Workload.Duration = x.cancelAfter + x.noticeLimit() + 2*x.joinTimeout()
		}
	}
	t := &task{node: n}
	t.ID, t.Params = fmt.Sprintf("%d.%d", x.attempt.Attempt, len(x.tasks)), params
	x.tasks = append(x.tasks, t)
	return t
}

// seed is the --seed with which a run's first repetition would do as this one did.
func (s *State) seed(a *attempt) uint64 { return s.Plan.Seed + uint64(a.Repetition) }

// payloadSeed differs for every step and process, so that bytes from another cannot
// verify. A soak takes the seed itself, which it prints.
func (m *Machine) payloadSeed(x *execution) uint64 {
	if x.step.Soak {
		return m.seed(x.attempt)
	}
	digest := sha256.Sum256(fmt.Append(nil, m.seed(x.attempt), " ", x.step.Name, " ", len(x.tasks)))
	return binary.LittleEndian.Uint64(digest[:])
}

// joinTimeout is how long fabtget waits for its clients. They are started at
// once, but loading a provider can be slow. A sweep expects dead links, and pays
// this for each test of one.
func (x *execution) joinTimeout() time.Duration {
	if x.step.test != nil {
		return x.stall
	}
	return max(30*time.Second, 3*x.stall)
}

func (t *task) start(address string) {
	if !t.due {
		t.due, t.Params.Address = true, address
		t.changed()
	}
}

func (t *task) interrupt(action protocol.Action, after time.Duration) {
	if t.Interrupt == nil {
		t.Interrupt = &protocol.Interrupt{Action: action, After: after}
		t.changed()
	}
}

func (t *task) stop() {
	if t.due && !t.ended() && !t.Stop {
		t.Stop = true
		t.changed()
	}
}

func (t *task) changed() {
	if t.node.agent != nil {
		t.node.agent.stale = true
	}
}
