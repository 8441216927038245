package machine

import (
	"slices"

	"fabt/internal/result"
)

// MaxParallel bounds the steps that share a node, and so the logs in one message.
const MaxParallel = 16

// lanes is how many steps a node may hold while it has this one.
func (m *Machine) lanes(n *node, st *step) int {
	// Cases spend much of their time waiting, for each other or in vain.
	const perProcessor, usual = 2, 8
	switch {
	case !st.Parallel:
		return 1
	case m.Options.Parallel > 0:
		return m.Options.Parallel
	case m.onHardware(st), n.agent == nil, n.agent.survey == nil: // an adapter may have few contexts
		return 1
	}
	return min(max(perProcessor*n.agent.survey.Processors, 1), usual)
}

// hasRoom reports whether a node can take the step beside those that it holds. A nil step stands for any.
func (m *Machine) hasRoom(n *node, st *step) bool {
	full := func(st *step) bool { return st != nil && len(n.holds) >= m.lanes(n, st) }
	return !full(st) && !slices.ContainsFunc(n.holds, func(x *execution) bool { return full(x.step) })
}

// needsFreshProcesses is true of a failure that an earlier case may have caused, by harm that it did unseen.
func (x *execution) needsFreshProcesses(end *End) bool {
	first := end.First()
	return x.step.Spec.Case != "" && x.attempt.Without == "" && first.Result == result.Fail && first.Cause != result.Injected && !end.Interrupted &&
		slices.ContainsFunc(x.tasks, func(t *task) bool { return t.ended() && t.status.Result.Reused })
}

// unrepeated is the failure in used processes, if fresh ones did not fail.
func (u *unit) unrepeated() []result.Finding {
	if u.doubted == nil || u.last() == nil || u.last().end.Result == result.Fail {
		return nil
	}
	finding := u.doubted.end.Finding
	finding.LogTail = ""
	return []result.Finding{finding}
}
