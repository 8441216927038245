package machine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"fabt/internal/result"
)

const (
	firstBackOff   = 250 * time.Millisecond
	longestBackOff = 30 * time.Second
	// strikeLimit is how many attempts in a row a node must fail to be suspected.
	strikeLimit = 3
)

// strikes is the case against one node. Failures alone do not convict it, since
// the step or the provider may be at fault: a step that failed with the node
// must also have passed without it.
type strikes struct {
	count int
	// tried means that a trial has been held since the node last passed.
	tried bool
	// proof names the step that passed without it.
	proof string
}

// retries reports whether an attempt that ended so is followed by another.
func (m *Machine) retries(u *unit, end *End) bool {
	first := end.First()
	return first.Result == result.Fail && !end.Interrupted && first.Cause != result.Corrupt &&
		len(u.failures()) < cmp.Or(m.Plan.Settings.Retries, u.step.Retries)
}

func (m *Machine) backOff(u *unit) {
	doublings := min(len(u.failures())-1, 10)
	m.notBefore[u] = m.now.Add(min(firstBackOff<<doublings, longestBackOff))
}

// blamed lists the nodes on which the unit has failed, the latest first.
func (u *unit) blamed() []string {
	var names []string
	for _, a := range slices.Backward(u.failures()) {
		names = append(names, a.end.Node)
	}
	return names
}

// weigh notes what an attempt says about its nodes, and suspends the convicted.
// An injected failure is nobody's fault.
func (m *Machine) weigh(x *execution) {
	end, u := x.attempt.end, x.attempt.unit
	switch {
	case x.step.placed != nil || end.interrupted || end.Cause == result.Injected:
	case end.Result == result.OK:
		for _, n := range x.nodes {
			n.strike = strikes{}
		}
		absentees := u.blamed()
		if x.attempt.Without != "" {
			absentees = []string{x.attempt.Without}
		}
		for _, name := range absentees {
			if n := m.roster[name]; n != nil && !slices.Contains(x.nodes, n) {
				n.strike.proof = u.step.Name
				m.convict(n)
			}
		}
	case end.Result == result.Fail && x.attempt.Without == "":
		for _, n := range x.nodes {
			if !x.passedOn(n) || n.name == end.Node {
				n.strike.count++
				m.convict(n)
			}
		}
		if u.done {
			m.trials = append(m.trials, u)
		}
	}
}

func (m *Machine) convict(n *node) {
	if n.strike.count < strikeLimit || n.strike.proof == "" || !m.fit(n.name) {
		return
	}
	reason := fmt.Sprintf("it failed %d times in a row, and %s passed without it", n.strike.count, n.strike.proof)
	m.mark(n.name, result.Suspended, reason)
	m.notify("node %s is suspended: %s", n.name, reason)
}

// scheduleTrial tries a failed step without the node most under suspicion. While
// it reports true, nothing else starts.
func (m *Machine) scheduleTrial() bool {
	for ; len(m.trials) > 0; m.trials = m.trials[1:] {
		u := m.trials[0]
		if u.running != nil {
			return true
		}
		suspect, others := m.suspect(u)
		if suspect == nil {
			continue
		}
		if len(m.active) == 0 {
			suspect.strike.tried = true
			m.launch(u, others[:m.wanted(u.step, len(others))], suspect.name)
		}
		return true
	}
	return false
}

// suspect finds a node of the unit's failed attempt that is due a trial, and the
// nodes that could hold it.
func (m *Machine) suspect(u *unit) (*node, []string) {
	last := u.last()
	if slices.ContainsFunc(last.Nodes, func(name string) bool { return !m.fit(name) }) {
		return nil, nil // the failure has its explanation
	}
	for _, name := range append([]string{last.end.Node}, last.Nodes...) {
		n := m.roster[name]
		if n == nil || n.strike.count < strikeLimit || n.strike.tried {
			continue
		}
		if others := m.avoid(m.candidates(u.step), u.step, []string{name}); others != nil && !slices.Contains(others, name) {
			return n, others
		}
	}
	return nil, nil
}

// reinstate takes back the nodes that were suspended for failing steps. One that
// was unfit when it joined is no fitter until it joins again.
func (m *Machine) reinstate() {
	for _, a := range m.agents {
		if n := a.node; n != nil && n.strike.count >= strikeLimit && m.byName[n.name].State == result.Suspended {
			n.strike = strikes{}
			m.mark(n.name, result.Idle, "")
			m.notify("node %s is taken back", n.name)
		}
	}
}
