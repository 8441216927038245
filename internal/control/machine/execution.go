package machine

import (
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

// execution is an attempt in progress. It holds its nodes until every task that
// was started has ended, so a failed step is wound back before they are reused.
type execution struct {
	attempt *attempt
	step    *step
	nodes   []*node
	// tasks holds the server and then the clients; ended, the order they ended in.
	tasks, ended []*task

	stall, cancelAfter, limit time.Duration
	// progressed is when a task last showed life. The zero deadline, noticeBy and
	// stopBy mean no limit, no fault yet, and not stopping.
	progressed, deadline, noticeBy, stopBy time.Time
	// verdict is the coordinator's own reason for stopping it.
	verdict *result.Outcome
}

const (
	// windBackLimit is far more than an agent needs to kill and reap a process.
	windBackLimit = 30 * time.Second
	signalSkew    = time.Second
	// faultDelay lets the window fill before a fault strikes.
	faultDelay = 100 * time.Millisecond
)

func (x *execution) server() *task { return x.tasks[0] }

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
	for _, t := range x.tasks {
		if t.node != n || t.sentIn == 0 || t.ended() {
			continue
		}
		i := slices.IndexFunc(status.Tasks, func(s protocol.TaskStatus) bool { return s.ID == t.ID })
		if i < 0 {
			if status.Seen >= t.sentIn {
				x.fail(t, "its agent came back without the task")
			}
			continue
		}
		reported := status.Tasks[i]
		if reported.Bytes > t.status.Bytes || reported.Address != t.status.Address || reported.Result != nil {
			x.progressed = now
		}
		if t.status = reported; t.ended() {
			x.ended = append(x.ended, t)
		}
	}
}

// abandon ends the tasks of a lost node, including those not yet started.
func (x *execution) abandon(n *node, reason string) {
	for _, t := range x.tasks {
		if t.node == n && !t.ended() {
			x.fail(t, reason)
		}
	}
}

func (x *execution) fail(t *task, reason string) {
	x.end(t, failure(result.NodeLost, "node %s was lost: %s", t.node.name, reason))
}

// end gives a task the result that its agent did not.
func (x *execution) end(t *task, o *result.Outcome) {
	t.status.Result = &protocol.TaskResult{Outcome: *o}
	x.ended = append(x.ended, t)
}

func (x *execution) postpone(by time.Duration) {
	for _, at := range []*time.Time{&x.progressed, &x.deadline, &x.noticeBy, &x.stopBy} {
		if !at.IsZero() {
			*at = at.Add(by)
		}
	}
}

// driveSteps moves every execution on, and records those that have ended.
func (m *Machine) driveSteps() {
	m.active = slices.DeleteFunc(m.active, func(x *execution) bool {
		m.drive(x)
		if slices.ContainsFunc(x.tasks, func(t *task) bool { return t.due && !t.ended() }) || m.awaitsSignal(x) {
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
	finding, _ := x.firstCause()
	return finding != nil && finding.Cause == result.Cancelled
}

func (m *Machine) drive(x *execution) {
	switch {
	case m.ending != "" && m.now.After(m.endBy) && !x.stopBy.IsZero():
		for _, t := range x.tasks {
			if t.due && !t.ended() {
				x.end(t, m.endingOutcome())
			}
		}
		return
	case !x.stopBy.IsZero():
		for _, t := range x.tasks {
			if m.now.After(x.stopBy) && t.due && !t.ended() && t.node.agent != nil {
				m.lose(t.node.agent, fmt.Sprintf("it could not end %s within %v", t.program(), windBackLimit))
			}
		}
		return
	case slices.ContainsFunc(x.ended, func(t *task) bool { return x.complaint(t) != nil }):
	case m.ending != "":
		x.verdict = m.endingOutcome()
	default:
		if x.verdict = x.overdue(m.now); x.verdict == nil {
			x.proceed(m.now)
			return
		}
	}
	x.stopBy = m.now.Add(windBackLimit)
	for _, t := range x.tasks {
		t.stop()
	}
}

// endingOutcome is the failure of a step that the end of the run cuts short.
func (m *Machine) endingOutcome() *result.Outcome {
	if m.ending == result.RunTimedOut {
		return failure(result.Timeout, "%s", m.Phase.Reason)
	}
	return failure(result.Cancelled, "%s", m.Phase.Reason)
}

func failure(cause result.Cause, format string, args ...any) *result.Outcome {
	return &result.Outcome{Result: result.Fail, Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// overdue finds a deadline that has passed. The programs watch for stalls
// themselves, so these catch a program that cannot.
func (x *execution) overdue(now time.Time) *result.Outcome {
	idle := 2 * x.joinTimeout()
	switch {
	case !x.deadline.IsZero() && !now.Before(x.deadline):
		return failure(result.Timeout, "the step's time limit of %v passed", x.limit)
	case !x.noticeBy.IsZero() && now.After(x.noticeBy):
		return failure(result.Hang, "a survivor had not ended %v after the fault", x.noticeLimit())
	case now.Sub(x.progressed) > idle:
		return failure(result.Hang, "the step made no progress for %v", idle)
	}
	return nil
}

// proceed starts the clients once there is an address, and arms the signals that
// are part of the test once data flows.
func (x *execution) proceed(now time.Time) {
	address := x.server().status.Address
	if address == "" {
		return
	}
	for _, t := range x.tasks {
		if !t.successor {
			t.start(address)
		}
	}
	switch {
	case x.step.Fault != "":
		x.proceedWithFault(now)
	case x.step.Streams() && flowing(x.tasks):
		for _, t := range x.tasks {
			t.interrupt(protocol.Cancel, x.cancelAfter)
		}
	}
}

// flowing reports whether every started task has moved payload.
func flowing(tasks []*task) bool {
	return !slices.ContainsFunc(tasks, func(t *task) bool { return t.due && !t.status.Flowing })
}

// noticeLimit is how long the survivors of a fault have to end.
func (x *execution) noticeLimit() time.Duration { return 4*x.stall + 5*time.Second }

func (x *execution) proceedWithFault(now time.Time) {
	victim := x.tasks[slices.IndexFunc(x.tasks, func(t *task) bool { return t.victim })]
	last := x.tasks[len(x.tasks)-1]
	if last.successor && victim.ended() {
		last.start(x.server().status.Address)
	}
	if !flowing(x.tasks[1:]) {
		return
	}
	if x.step.Fault.Freezes() {
		victim.interrupt(protocol.Freeze, faultDelay)
	} else {
		victim.interrupt(protocol.Kill, faultDelay)
	}
	if !victim.status.Interrupted || !last.due {
		return
	}
	if x.noticeBy.IsZero() {
		x.noticeBy = now.Add(x.noticeLimit())
	}
	survivors := 0
	for _, t := range x.tasks {
		if t == victim || t.ended() {
			continue
		}
		// The other sessions stream on until fabtget must have noticed the loss.
		if survivors++; !x.step.Fault.HitsServer() {
			t.interrupt(protocol.Cancel, x.stall*3/2)
		}
	}
	if survivors == 0 {
		victim.stop()
	}
}

// passedOn reports whether the node's own tasks all ended well.
func (x *execution) passedOn(n *node) bool {
	return !slices.ContainsFunc(x.tasks, func(t *task) bool { return t.node == n && (!t.ended() || x.complaint(t) != nil) })
}
