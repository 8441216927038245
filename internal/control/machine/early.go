package machine

import (
	"cmp"
	"time"

	"fabt/internal/result"
	"fabt/internal/work"
)

// A sweep's tests are short, so the server of a pair's next one gets ready while the present one runs.
// Nothing is recorded of it until its step starts, and it can be dropped at any time before.

// earlyBy is how long before the end of a test that happens.
const earlyBy = 200 * time.Millisecond

// chainSteps has each test of bandwidth name the one that follows it with the parts exchanged.
// One of latency is left undisturbed.
func chainSteps(steps []*step) {
	latest := map[string]*step{}
	for _, st := range steps {
		before := latest[st.placed[0]]
		if before != nil && before.Measure == work.Bandwidth && len(st.placed) == 2 && len(before.placed) == 2 &&
			before == latest[st.placed[1]] && before.placed[1] == st.placed[0] {
			before.follower = st
		}
		for _, name := range st.placed {
			latest[name] = st
		}
	}
}

// startFollower starts that step's server, once it is time.
func (m *Machine) startFollower(x *execution) {
	next, duration := x.step.follower, x.step.Spec.Duration
	if next == nil || x.followed || !x.tasks[1].due {
		return
	}
	x.bothDue = cmp.Or(x.bothDue, m.now)
	if m.now.Sub(x.bothDue) < max(duration-earlyBy, duration/3) {
		return
	}
	x.followed = true
	u := &next.units[0]
	if duration == 0 || u.done || len(u.ended) > 0 || m.searches(x.step) || m.searches(next) {
		return
	}
	// Its tasks are numbered on from those of the present attempt.
	early := &execution{attempt: &attempt{Start: Start{Attempt: x.attempt.Attempt, Nodes: next.placed}, unit: u}, step: next, placed: x.placed, began: m.now}
	m.assignTasks(early)
	early.tasks[0].Params.Early, early.tasks[0].node.early = true, early
}

// dropLateServer ends one that has waited so long that its client might find it gone.
func (m *Machine) dropLateServer(n *node) {
	x := n.early
	if x != nil && (m.now.Sub(x.began) > x.tasks[0].Params.JoinTimeout/4 || m.Phase.State != result.RunRunning) {
		n.early, n.agent.stale = nil, true
	}
}

// takeEarly gives the execution that was begun for the unit, or else an empty one.
func (m *Machine) takeEarly(u *unit, server *node) *execution {
	x := server.early
	if x == nil {
		return &execution{}
	}
	server.early = nil
	if x.attempt.unit != u {
		server.agent.stale = true
		return &execution{}
	}
	return x
}
