package machine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/control/scenario"
	"fabt/internal/result"
)

// task is one process of an execution.
type task struct {
	protocol.Task
	node *node
	// peer is the task whose address it needs, if any.
	peer *task
	// due means that it may start. sentIn is the first Orders that carried it.
	due    bool
	sentIn uint64
	status protocol.TaskStatus
}

func (t *task) ended() bool { return t.status.Result != nil }

func (t *task) running() bool { return t.due && !t.ended() }

func (t *task) String() string { return t.Params.Role.String() }

// launch has the step's scenario place its roles on the given nodes.
func (m *Machine) launch(u *unit, names []string, without string) {
	m.record(Record{Start: &Start{
		Attempt: m.attempts + 1, Step: u.step.id, Repetition: u.repetition, Nodes: names, Without: without,
	}})
	st := u.step
	x := m.takeEarly(u, m.roster[names[0]])
	x.attempt, x.step, x.search, x.limit = u.running, st, m.newSearch(st), cmp.Or(st.Timeout, m.Plan.Settings.StepTimeout)
	x.began, x.progressed, x.changed = m.now, m.now, true
	for _, name := range names {
		n := m.roster[name]
		n.holds, x.nodes = append(n.holds, x), append(x.nodes, n)
	}
	if x.tasks == nil {
		m.assignTasks(x)
	} else if len(x.ended) == 0 {
		x.proceed(m.now)
	}
	m.active = append(m.active, x)
	m.announce(u.running)
	m.changed = m.changed || st.Parallel // its nodes may have room for more
}

// assignTasks gives an execution its tasks, in place of those of an earlier trial.
func (m *Machine) assignTasks(x *execution) {
	st, settings := x.step, &m.Plan.Settings
	stall := cmp.Or(st.StallTimeout, settings.StallTimeout, defaultStallTimeout)
	// Clients are started at once, but loading a provider can be slow.
	join := cmp.Or(st.joinTimeout, max(30*time.Second, 3*stall))
	x.tasks, x.ended, x.found, x.judged, x.stopBy = nil, nil, nil, 0, time.Time{}
	x.progressed, x.idleLimit, x.changed = m.now, 2*join, true
	x.scenario = scenario.New(scenario.Setting{
		Step: x.current(), LocalClients: m.Options.Topology.Clients, Seed: m.seed(x.attempt), Rails: m.railsAtOnce(st),
		CancelAfter: settings.CancelAfter, Stall: stall, Join: join, Known: func() []string { return m.knownFindings(x) },
	})
	for _, role := range x.scenario.Roles(x.attempt.Nodes) {
		t := &task{node: m.roster[role.Node]}
		t.ID = fmt.Sprintf("%d.%d", x.attempt.Attempt, x.placed)
		t.Params = protocol.Params{Role: role, Variant: m.variantOf(st, &role), CPUs: settings.CPUs, StallTimeout: stall, JoinTimeout: join}
		t.Params.JobKey, t.Params.Batch = m.jobKey(t.Params.Variant.Provider), x.batch()
		t.Params.Fresh = x.attempt.unit.doubted != nil || st.Parallel && !st.Reuse
		x.tasks, x.placed = append(x.tasks, t), x.placed+1
	}
	for _, t := range x.tasks {
		t.peer = x.task(t.Params.Role.Peer)
	}
	x.proceed(m.now)
}

// seed is the --seed with which a run's first repetition would do as this one did.
func (s *State) seed(a *attempt) uint64 { return s.Plan.Seed + uint64(a.Repetition) }

// batch names the tasks that may share processes. Repetitions never do, so that their samples are independent.
func (x *execution) batch() string {
	switch {
	case x.step.Reuse:
		return fmt.Sprint("repetition ", x.attempt.Repetition)
	case x.search != nil:
		return fmt.Sprint("attempt ", x.attempt.Attempt)
	}
	return ""
}

// jobKey is the same for all of a run's processes, whichever job holds them. Only opx needs one.
func (s *State) jobKey(provider string) string {
	if !strings.EqualFold(provider, "opx") {
		return ""
	}
	return fmt.Sprintf("%016x%016x", s.Plan.Seed, ^s.Plan.Seed)
}

func (t *task) view() scenario.TaskView {
	return scenario.TaskView{
		Role: &t.Params.Role, CanStart: t.peer == nil || t.peer.status.Address != "", Started: t.due,
		Ready: t.status.Ready, Flowing: t.status.Flowing, Signalled: t.status.Interrupted, Ended: t.ended(),
	}
}

// record is the task as the journal keeps it.
func (t *task) record() result.Task {
	r := result.Task{Role: t.Params.Role, Signalled: t.status.Interrupted}
	if t.Interrupt != nil {
		r.Signal = t.Interrupt.Signal
	}
	if own := t.status.Result; own != nil {
		r.Outcome, r.Seconds, r.Stopped, r.Env = own.Outcome, own.Seconds, own.Stopped, own.Env
		r.Adapter, r.Counters = own.Adapter, own.Counters
		r.Outcome.Result = cmp.Or(r.Outcome.Result, "none") // so that it counts as ended
	}
	return r
}

// take carries out a scenario's action, unless that has been done.
func (t *task) take(action scenario.Action) {
	switch {
	case action.Verb == scenario.Start && !t.due:
		t.due = true
		if t.peer != nil {
			t.Params.Address = t.peer.status.Address
		}
	case action.Verb == scenario.Release && !t.Release:
		t.Release = true
	case action.Verb == scenario.Signal && t.Interrupt == nil:
		t.Interrupt = &protocol.Interrupt{Signal: action.Signal, After: action.After}
	case action.Verb == scenario.Stop && t.running() && !t.Stop:
		t.Stop = true
	default:
		return
	}
	if t.node.agent != nil {
		t.node.agent.stale = true
	}
}
