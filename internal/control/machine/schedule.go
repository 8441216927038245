package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"fabt/internal/result"
)

// fillQueue orders the unfinished units. Repetitions take turns, so that drift
// hits all steps alike, and a step's libraries go in the opposite order each time.
func (m *Machine) fillQueue() {
	m.queue = nil
	for _, st := range m.steps {
		for i := range st.units {
			if u := &st.units[i]; !u.done && (m.Options.Step == 0 || m.Options.Step == st.id) {
				m.queue = append(m.queue, u)
			}
		}
	}
	slices.SortStableFunc(m.queue, func(a, b *unit) int {
		first, second := m.variant(a.step).library, m.variant(b.step).library
		return cmp.Or(
			cmp.Compare(b.step.Priority, a.step.Priority),
			cmp.Compare(a.repetition, b.repetition),
			cmp.Compare(a.step.id-first, b.step.id-second),
			cmp.Compare(first, second)*(1-a.repetition%2*2))
	})
	m.changed = true
}

// schedule starts what can start, and ends the run when nothing ever can.
func (m *Machine) schedule() {
	for u, at := range m.notBefore {
		if !m.now.Before(at) {
			delete(m.notBefore, u)
			m.changed = true
		}
	}
	if !m.replaceBy.IsZero() && !m.now.Before(m.replaceBy) {
		m.replaceBy, m.changed = time.Time{}, true
	}
	for m.changed && !m.over {
		m.changed = false
		if m.scheduleTrial() {
			continue
		}
		m.scheduleQueue()
		if !m.changed && len(m.active) == 0 && len(m.notBefore) == 0 && !m.awaitsClient() {
			m.exhausted()
		}
	}
}

// scheduleQueue walks the queue. A unit whose nodes are busy reserves them, so
// that smaller steps behind it cannot keep it waiting for ever.
func (m *Machine) scheduleQueue() {
	for len(m.queue) > 0 && m.queue[0].done {
		m.queue = m.queue[1:]
	}
	free := 0
	for _, a := range m.agents {
		if n := a.node; n != nil {
			n.free = m.hasRoom(n, nil) && m.fit(n.name)
			if n.free {
				free++
			}
		}
	}
	for _, u := range m.queue {
		if free < m.Options.Topology.fewest() {
			return
		}
		if _, resting := m.notBefore[u]; u.done || u.running != nil || resting || u.waiting() {
			continue
		}
		if m.reservedWhole(u.step) {
			continue
		}
		if reason := m.whySkipped(u.step); reason != "" {
			m.skip(u, reason)
			continue
		}
		candidates := m.avoid(m.candidates(u.step), u.step, u.blamed())
		taken := candidates
		if nodes := m.pick(u.step, candidates); nodes != nil {
			m.launch(u, nodes, "")
			taken = nodes
		}
		for _, name := range taken {
			if n := m.roster[name]; n != nil && n.free {
				n.free = false
				free--
			}
		}
	}
}

// reservedWhole is a quick way past the many placed steps none of whose nodes is free.
func (m *Machine) reservedWhole(st *step) bool {
	if st.placedOn == nil {
		for _, name := range st.placed {
			st.placedOn = append(st.placedOn, m.roster[name])
		}
	}
	return st.placed != nil && !slices.ContainsFunc(st.placedOn, func(n *node) bool { return n == nil || n.free })
}

// wanted is the number of nodes that a step takes out of those it could use.
func (m *Machine) wanted(st *step, candidates int) int {
	if st.Clients == 0 || m.Options.Topology.single() {
		return candidates
	}
	return 1 + st.Clients
}

// pick chooses free nodes for a step, the server first, or returns nil.
func (m *Machine) pick(st *step, candidates []string) []string {
	var nodes []string
	wanted := m.wanted(st, len(candidates))
	for _, name := range candidates {
		if n := m.roster[name]; n != nil && n.free && m.hasRoom(n, st) {
			nodes = append(nodes, name)
			if len(nodes) == wanted {
				return nodes
			}
		}
	}
	return nil
}

// avoid leaves out the shunned nodes, as far as enough others remain.
func (m *Machine) avoid(candidates []string, st *step, shunned []string) []string {
	for _, name := range shunned {
		if len(candidates) > max(m.Options.Topology.fewest(), 1+st.Clients) {
			candidates = slices.DeleteFunc(candidates, func(c string) bool { return c == name })
		}
	}
	return candidates
}

// exhausted moves on when nothing is running and nothing queued can run.
func (m *Machine) exhausted() {
	if m.nextStage() {
		return
	}
	if done, total := m.count(); m.Options.Step != 0 && done < total {
		m.finish(result.RunPaused, "the run is waiting for another --step")
		return
	}
	m.finish(result.RunFinished, "")
}

// announce gives the line that fabtsuite prints as a step starts.
func (m *Machine) announce(a *attempt) {
	st := a.unit.step
	if st.placed != nil || a.unit.doubted != nil && len(a.unit.ended) == 0 {
		return
	}
	phase, set, grouped := strings.Cut(st.Name, "/")
	if !grouped {
		phase, set = m.Plan.Settings.Suite, st.Name
	}
	var notes []string
	under := m.under(st)
	if under.AskedProvider != "" {
		notes = append(notes, under.AskedProvider)
	}
	if under.Iface != "" {
		notes = append(notes, "on "+under.Iface)
	}
	if under.Library != "" {
		notes = append(notes, "with "+under.Library)
	}
	if len(st.units) > 1 {
		notes = append(notes, fmt.Sprintf("%d of %d", a.Repetition+1, len(st.units)))
	}
	if a.Without != "" {
		notes = append(notes, "again, without "+a.Without)
	} else if retry := len(a.unit.failures()); retry > 0 {
		notes = append(notes, fmt.Sprintf("retry %d", retry))
	}
	text := fmt.Sprintf("phase %s, testing parameter set %s", phase, set)
	if len(notes) > 0 {
		text += " (" + strings.Join(notes, ", ") + ")"
	}
	m.out.Notices = append(m.out.Notices, Notice{Text: text, Routine: true})
}
