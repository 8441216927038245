package machine

import (
	"cmp"
	"slices"

	"fabt/internal/result"
	"fabt/internal/work"
)

func (x *execution) records() []result.Task {
	tasks := make([]result.Task, len(x.tasks))
	for i, t := range x.tasks {
		tasks[i] = t.record()
	}
	return tasks
}

// judge asks the scenario about the tasks that have ended.
func (x *execution) judge() []result.Finding {
	if x.judged < len(x.ended) {
		x.found, x.judged = x.scenario.Judge(x.records()), len(x.ended)
	}
	return x.found
}

// findings lists what went wrong, leaving out what only followed from it. Messages
// from different nodes may overtake each other, so what a failure is counts for
// more than when it came.
func (x *execution) findings() []result.Finding {
	found := slices.DeleteFunc(slices.Clone(x.judge()), x.copiesVerdict)
	slices.SortStableFunc(found, func(a, b result.Finding) int {
		return cmp.Or(cmp.Compare(gravity(b), gravity(a)), slices.Index(x.ended, x.task(a.Role))-slices.Index(x.ended, x.task(b.Role)))
	})
	if x.reason != nil {
		// Once the coordinator has stopped a step, only corruption and a crash of its own are news.
		found = slices.DeleteFunc(found, func(f result.Finding) bool {
			return f.Cause != result.Corrupt && (f.Cause != result.Crash || x.task(f.Role).Stop)
		})
		reason := *x.reason
		reason.Role = x.tasks[max(slices.IndexFunc(x.tasks, func(t *task) bool { return t.Stop }), 0)].Params.Role.Name
		found = append(found, reason)
	}
	if len(found) == 0 {
		return x.unfinished()
	}
	x.blame(&found[0])
	return append(found[:1], slices.DeleteFunc(found[1:], func(f result.Finding) bool {
		return f.Result == result.Skip || f.Cause == result.PeerLost || f.Cause == result.Cancelled
	})...)
}

// copiesVerdict is true of what the fabtget of a case or a program only repeats. fabtput's finding has the program in its log.
func (x *execution) copiesVerdict(f result.Finding) bool {
	original := func(o result.Finding) bool { return o.Role != f.Role && o.Cause == f.Cause && o.Detail == f.Detail }
	return (x.step.Spec.Case != "" || x.step.Spec.Fuzz) && x.task(f.Role).Params.Role.Program == work.Get && slices.ContainsFunc(x.judge(), original)
}

func gravity(f result.Finding) int {
	switch {
	case f.Cause == result.Corrupt:
		return 4
	case f.Cause == result.Crash: // the others' errors and hangs most likely follow from it
		return 3
	case f.Cause == result.PeerLost:
		return 0
	case f.Result == result.Skip:
		return 1
	}
	return 2
}

// unfinished keeps an attempt from passing with a role that was never played out.
func (x *execution) unfinished() []result.Finding {
	for _, t := range x.tasks {
		if !t.ended() || t.status.Result.Stopped && !t.status.Interrupted {
			finding := failure(result.Setup, "%s did not run to its end", t)
			finding.Role = t.Params.Role.Name
			return []result.Finding{*finding}
		}
	}
	return nil
}

// passedOn reports whether the node's own tasks all ended well.
func (x *execution) passedOn(n *node) bool {
	return !slices.ContainsFunc(x.tasks, func(t *task) bool {
		return t.node == n && (!t.ended() || t.status.Result.Stopped ||
			slices.ContainsFunc(x.found, func(f result.Finding) bool { return f.Role == t.Params.Role.Name }))
	})
}
