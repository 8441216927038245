package machine

import (
	"fmt"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
	"fabt/internal/work/suite"
)

// Machine is one coordinator's logic. Feed it with Receive and the operator's
// commands, call Advance at least every Tick, and carry out what that returns.
type Machine struct {
	*State
	// now runs only while the coordinator does. It lags the wall clock by stood.
	now   time.Time
	stood time.Duration
	out   Output
	// suspending means that the coordinator is about to be stopped, and
	// suspendedAgents counts the nodes that said the same of themselves.
	suspending      bool
	suspendedAgents int

	agents []*agent
	byPeer map[string]*agent
	// roster holds the nodes of this coordinator, and absent the reason for each
	// host that will not join.
	roster    map[string]*node
	absent    map[string]string
	gathering bool
	joinBy    time.Time
	// found is how a continued run stood, and rerun the steps to repeat in it.
	found Phase
	rerun []int

	queue  []*unit
	active []*execution
	trials []*unit
	// notBefore holds back the units that wait for a retry.
	notBefore map[*unit]time.Time
	// changed means that something happened which may let a step start.
	changed bool

	deadline time.Time
	limit    time.Duration
	// replaceBy ends the wait for a lost client to be started again.
	replaceBy time.Time
	// ending is the state that the run takes once the active steps are wound back.
	ending result.State
	endBy  time.Time
	over   bool
	err    error
}

// Tick is the longest that a Machine should be left without an Advance.
const Tick = 50 * time.Millisecond

// endLimit bounds the wait for the agents when a run is stopped. A scheduler
// that sends TERM may have killed them already, and KILL follows soon.
const endLimit = 2 * time.Second

// Output is the work that Advance asks for. Logs and Records must be on disk
// before any of the Orders is sent, since orders acknowledge results.
type Output struct {
	Logs    []Log
	Records []Record
	Orders  []Dispatch
	Notices []Notice
}

// Log is a file to write, named relative to the run directory.
type Log struct {
	Path string
	Text []byte
}

// Dispatch is a message for one agent.
type Dispatch struct {
	Peer   string
	Orders protocol.Orders
}

// Notice is a line for the operator.
type Notice struct {
	Text string
	// Routine lines say only what a progress bar would.
	Routine bool
}

// Begin starts a new run.
func Begin(plan *Plan, options Options, now time.Time) *Machine {
	m := &Machine{State: &State{}, now: now}
	m.record(Record{Plan: plan})
	m.takeOver(options)
	return m
}

// Continue takes over a run. Once its nodes have joined, it queues the given steps
// and their dependants again.
func Continue(state *State, options Options, rerun []int, now time.Time) *Machine {
	m := &Machine{State: state, now: now, rerun: rerun, found: state.Phase}
	m.takeOver(options)
	return m
}

func (m *Machine) takeOver(options Options) {
	m.byPeer, m.roster, m.absent = map[string]*agent{}, map[string]*node{}, map[string]string{}
	m.notBefore = map[*unit]time.Time{}
	m.gathering, m.joinBy = true, m.now.Add(options.JoinTimeout)
	m.record(Record{Options: &options})
	if options.Timeout > 0 {
		m.setLimit(options.Timeout)
	}
}

func (m *Machine) setLimit(limit time.Duration) {
	m.limit, m.deadline = limit, m.now.Add(limit)
}

// record is the only way in which a Machine changes its State.
func (m *Machine) record(r Record) {
	r.At = ToMillis(m.wall(m.now))
	if err := m.Apply(&r); err != nil {
		panic(fmt.Sprintf("the coordinator made a record that its own state refuses: %v", err))
	}
	m.out.Records = append(m.out.Records, r)
}

func (m *Machine) enter(state result.State, reason string) {
	m.record(Record{Phase: &Phase{State: state, Reason: reason, Deadline: ToMillis(m.wall(m.deadline))}})
	m.changed = true
}

func (m *Machine) notify(format string, args ...any) {
	m.out.Notices = append(m.out.Notices, Notice{Text: fmt.Sprintf(format, args...)})
}

// Advance acts on the time and on all that was received since the last call.
func (m *Machine) Advance(now time.Time) Output {
	m.setClock(now)
	if !m.over {
		m.watchAgents()
		if !m.deadline.IsZero() && !m.now.Before(m.deadline) {
			m.stop(result.RunTimedOut, fmt.Sprintf("the run's time limit of %v passed", m.limit))
		}
		if m.gathering && m.ending == "" {
			m.gather()
		}
		m.driveSteps()
		m.settle()
	}
	m.dispatch()
	out := m.out
	m.out = Output{}
	return out
}

// settle starts what can start, and moves the run on when nothing is active.
func (m *Machine) settle() {
	if m.over {
		return
	}
	if m.Phase.State == result.RunRunning && !m.gathering {
		m.schedule()
	}
	switch {
	case len(m.active) > 0:
	case m.ending != "":
		m.finish(m.ending, m.Phase.Reason)
	case m.Phase.State == result.RunPausing:
		m.enter(result.RunPaused, "the run is paused")
		m.notify("paused; fabtrun resume goes on")
	}
}

func (m *Machine) finish(state result.State, reason string) {
	m.enter(state, reason)
	m.over = true
}

// Pause lets the running steps end and starts no more.
func (m *Machine) Pause() {
	if !m.over && (m.Phase.State == result.RunRunning || m.Phase.State == result.RunPending) {
		m.enter(result.RunPausing, "")
	}
}

// Resume undoes Pause, and takes back the suspended nodes.
func (m *Machine) Resume() {
	if m.over || m.ending != "" {
		return
	}
	m.reinstate()
	switch {
	case m.Phase.State != result.RunPaused && m.Phase.State != result.RunPausing:
	case m.gathering:
		m.enter(result.RunPending, "")
	default:
		m.enter(result.RunRunning, "")
	}
}

// Cancel winds the running steps back and ends the run.
func (m *Machine) Cancel(reason string) { m.stop(result.RunCancelled, reason) }

// Close cancels a run that was taken over for no other purpose.
func (m *Machine) Close(reason string) {
	m.gathering = false
	m.Cancel(reason)
}

func (m *Machine) stop(ending result.State, reason string) {
	if m.over || m.ending != "" {
		return
	}
	if m.gathering {
		reason += m.describeWait()
	}
	m.ending, m.endBy = ending, m.now.Add(endLimit)
	m.enter(result.RunCancelling, reason)
	m.notify("stopping: %s", reason)
}

// Over reports whether this coordinator has nothing more to record.
func (m *Machine) Over() bool { return m.over }

// Err says why the run could not start, once it is over.
func (m *Machine) Err() error { return m.err }

// startSteps is called once the nodes are ready.
func (m *Machine) startSteps() {
	m.gathering = false
	if len(m.rerun) > 0 {
		m.record(Record{Rerun: &Rerun{Steps: m.withDependants(m.rerun)}})
	}
	m.fillQueue()
	settings := &m.Plan.Settings
	onePass := settings.Suite == suite.Classic && len(m.steps) == len(settings.Steps) && settings.Repeat <= 1
	if m.deadline.IsZero() && onePass && m.Options.Timeout == 0 {
		m.setLimit(classicTimeout)
	}
	if m.Phase.State == result.RunPending {
		m.enter(result.RunRunning, "")
	}
}
