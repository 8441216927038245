package machine

import (
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/control/scenario"
	"fabt/internal/result"
)

// execution is an attempt in progress. It holds its nodes until every task that
// was started has ended, so a failed step is wound back before they are reused.
type execution struct {
	attempt  *attempt
	step     *step
	scenario scenario.Scenario
	nodes    []*node
	// search, if set, puts trials before the tasks that count. placed counts the tasks of them all.
	search *scenario.Search
	placed int
	// tasks is in the order of the roles, and ended in the order that they ended in.
	tasks, ended []*task
	// changed means that the scenario has yet to see some news, which it last did at advanced.
	changed  bool
	advanced time.Time
	// bothDue is when a step that has a follower started its client, and followed that it has seen to that.
	bothDue  time.Time
	followed bool
	// paused means that the coordinator or an agent was stopped under it.
	paused bool
	// found is the scenario's judgement of the first judged tasks that ended.
	found  []result.Finding
	judged int

	// limit, if set, bounds the attempt, and idleLimit the time since a task showed life.
	limit, idleLimit  time.Duration
	began, progressed time.Time
	// stopBy is zero until the attempt is being stopped, and reason is the
	// coordinator's own for that, if it had one.
	stopBy time.Time
	reason *result.Finding
}

const (
	// windBackLimit is far more than an agent needs to kill and reap a process.
	windBackLimit = 30 * time.Second
	signalSkew    = time.Second
)

// task finds a role's task, or returns nil.
func (x *execution) task(role string) *task {
	if role == "" {
		return nil
	}
	return x.tasks[slices.IndexFunc(x.tasks, func(t *task) bool { return t.Params.Role.Name == role })]
}

// orders lists a node's tasks. One that has ended is left out, which acknowledges
// its result, only when the whole attempt has been recorded.
func (x *execution) orders(n *node, seq uint64) []protocol.Task {
	var tasks []protocol.Task
	for _, t := range x.tasks {
		if t.node == n && t.due {
			if t.sentIn == 0 {
				t.sentIn = seq
			}
			tasks = append(tasks, t.Task)
		}
	}
	return tasks
}

// update takes a node's word on its tasks. A result counts once, whenever it comes.
func (x *execution) update(n *node, status *protocol.Status, now time.Time) {
	x.changed = true
	for _, t := range x.tasks {
		if t.node != n || t.sentIn == 0 || t.ended() {
			continue
		}
		i := slices.IndexFunc(status.Tasks, func(s protocol.TaskStatus) bool { return s.ID == t.ID })
		if i < 0 {
			if status.Seen >= t.sentIn {
				x.lose(t, "its agent came back without the task")
			}
			continue
		}
		reported := status.Tasks[i]
		further := reported.Bytes > t.status.Bytes || reported.Advances > t.status.Advances || reported.Tally != t.status.Tally
		if further || reported.Address != t.status.Address || reported.Result != nil {
			x.progressed = now
		}
		t.status = reported
		if t.ended() {
			x.ended = append(x.ended, t)
		}
	}
}

// abandon ends the tasks of a lost node, including those not yet started.
func (x *execution) abandon(n *node, reason string) {
	for _, t := range x.tasks {
		if t.node == n && !t.ended() {
			x.lose(t, reason)
		}
	}
}

func (x *execution) lose(t *task, reason string) {
	x.end(t, failure(result.NodeLost, "node %s was lost: %s", t.node.name, reason))
}

// end gives a task the result that its agent did not.
func (x *execution) end(t *task, f *result.Finding) {
	t.status.Result = &protocol.TaskResult{Outcome: result.Outcome{Result: f.Result, Cause: f.Cause, Detail: f.Detail}}
	x.ended = append(x.ended, t)
}

func failure(cause result.Cause, format string, args ...any) *result.Finding {
	return &result.Finding{Result: result.Fail, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// driveSteps moves every execution on, and records those that have ended.
func (m *Machine) driveSteps() {
	m.active = slices.DeleteFunc(m.active, func(x *execution) bool {
		m.drive(x)
		if slices.ContainsFunc(x.tasks, (*task).running) || m.awaitsSignal(x) || m.nextTrial(x) {
			return false
		}
		m.conclude(x)
		return true
	})
}

// awaitsSignal holds back a step that was signalled from outside. A scheduler's
// TERM may reach it just before the coordinator, and then it has not failed.
func (m *Machine) awaitsSignal(x *execution) bool {
	if m.ending != "" || m.now.Sub(x.progressed) > signalSkew {
		return false
	}
	findings := x.findings()
	return len(findings) > 0 && findings[0].Cause == result.Cancelled
}

func (m *Machine) drive(x *execution) {
	if !x.stopBy.IsZero() {
		m.windBack(x)
		return
	}
	switch {
	case len(x.judge()) > 0:
	case m.ending != "":
		x.reason = m.endingReason()
	default:
		x.reason = x.overdue(m.now)
		if x.reason == nil {
			x.proceed(m.now)
		}
		if x.reason == nil {
			m.startFollower(x)
			return
		}
	}
	x.stopBy = m.now.Add(windBackLimit)
	for _, t := range x.tasks {
		t.take(scenario.Action{Verb: scenario.Stop})
	}
}

// windBack gives up on the tasks that were told to stop and have not.
func (m *Machine) windBack(x *execution) {
	for _, t := range x.tasks {
		switch {
		case !t.running():
		case m.ending != "" && m.now.After(m.endBy):
			x.end(t, m.endingReason())
		case t.node.agent != nil && t.node.agent.suspended:
			x.stopBy = m.now.Add(windBackLimit)
		case m.now.After(x.stopBy) && t.node.agent != nil:
			m.lose(t.node.agent, fmt.Sprintf("it could not end %s within %v", t.Params.Role.Program.Command(), windBackLimit))
		}
	}
}

// endingReason is the failure of a step that the end of the run cuts short.
func (m *Machine) endingReason() *result.Finding {
	if m.ending == result.RunTimedOut {
		return failure(result.Timeout, "%s", m.Phase.Reason)
	}
	return failure(result.Cancelled, "%s", m.Phase.Reason)
}

// overdue finds a deadline that has passed. The programs watch for stalls
// themselves, so these catch a program that cannot.
func (x *execution) overdue(now time.Time) *result.Finding {
	switch {
	case x.limit > 0 && now.Sub(x.began) >= x.limit:
		return failure(result.Timeout, "the step's time limit of %v passed", x.limit)
	case now.Sub(x.progressed) > x.idleLimit:
		return failure(result.Hang, "the step made no progress for %v", x.idleLimit)
	}
	return nil
}

// proceed does what the scenario asks. Hundreds may be active, so one without
// news is asked only once a tick.
func (x *execution) proceed(now time.Time) {
	if !x.changed && now.Sub(x.advanced) < Tick {
		return
	}
	x.changed, x.advanced = false, now
	views := make([]scenario.TaskView, len(x.tasks))
	for i, t := range x.tasks {
		views[i] = t.view()
	}
	for _, action := range x.scenario.Advance(now, views) {
		if action.Verb == scenario.Fail {
			x.reason = action.Finding
			return
		}
		x.tasks[action.Task].take(action)
	}
}
