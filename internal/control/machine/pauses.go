package machine

import (
	"fmt"
	"slices"
	"time"

	"fabt/internal/control/protocol"
	"fabt/internal/result"
)

// mostRetakes lets a step end under a scheduler that suspends its job again and again.
const mostRetakes = 10

// setClock moves the time on, unless the coordinator itself has stood still.
func (m *Machine) setClock(wall time.Time) {
	gap := wall.Sub(m.wall(m.now))
	if gap > min(m.Options.NodeTimeout/2, time.Second) {
		m.stood += gap
		return
	}
	if !m.deadline.IsZero() && (m.Phase.State == result.RunPaused || m.suspendedAgents > 0) {
		m.deadline = m.deadline.Add(gap)
	}
	m.now = m.now.Add(gap)
}

// wall is the time on the wall clock at one on the machine's own. Zero stays zero.
func (m *Machine) wall(t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	return t.Add(m.stood)
}

// Suspending tells the agents that the coordinator is about to be stopped, or goes on.
func (m *Machine) Suspending(stopping bool) {
	m.suspending = stopping
	for _, a := range m.agents {
		a.stale = true
	}
}

// WasStopped says that the coordinator's process has been. The nodes of a job are not
// stopped and continued at one instant, so each gets its whole time again.
func (m *Machine) WasStopped() {
	for _, a := range m.agents {
		a.heard, a.stale = m.now, true
	}
	for _, x := range m.active {
		x.paused = true
	}
}

// patience is the silence after which an agent is given up.
func (m *Machine) patience(a *agent) time.Duration {
	if a.suspended {
		return protocol.SuspendedPatience
	}
	return m.Options.NodeTimeout
}

// hadPause reports whether something that the attempt depends on was stopped. What
// the test itself froze, or what woke only to be ended, does not count.
func (x *execution) hadPause() bool {
	return x.paused || slices.ContainsFunc(x.tasks, func(t *task) bool {
		return t.ended() && (t.status.Result.Paused || t.status.Result.Outcome.Paused > 0 && !t.Stop)
	})
}

// retakes reports whether a pause makes the attempt worthless. Its time says nothing,
// nor does a wait that ran out. Corruption and a crash are real whenever they come.
func (m *Machine) retakes(x *execution, end *End) bool {
	switch first := end.First(); {
	case !x.hadPause() || end.Interrupted || first.Result == result.Skip || first.Result == result.OK && x.step.Measure == "":
		return false
	case slices.ContainsFunc(end.Findings, func(f result.Finding) bool {
		return f.Cause == result.Corrupt || f.Cause == result.Crash || f.Cause == result.NodeLost
	}):
		return false
	case x.attempt.unit.retaken < mostRetakes:
		return true
	}
	stats := &end.Tasks[0].Outcome.Stats
	stats.Unchecked = append(slices.Clip(stats.Unchecked), fmt.Sprintf("its speed: a pause fell into each of %d attempts", mostRetakes+1))
	return false
}
